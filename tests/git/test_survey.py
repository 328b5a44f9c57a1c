import pytest

from smriti.git import survey as surveys
from smriti.git import trial
from smriti.git.inquiry import Inquiry
from smriti.git.survey import Survey
from tests.fixtures.repos import edited, replace_git


def overlaps(checkout):
    with Inquiry(checkout.repo, 30) as inquiry:
        found = Survey(inquiry).overlaps()
    return [(*(side.branch for side in o.sides), o.paths, o.conflicts) for o in found]


@pytest.fixture
def pair(app):
    return app.worktree("a"), app.worktree("b")


@pytest.fixture(params=["new git", "git before 2.38"])
def any_git(request, monkeypatch):
    if request.param != "new git":
        monkeypatch.setattr(trial.Scratch, "_conflicts", trial.Scratch._conflicts_file_by_file)


def test_each_edit_shows_at_once_whether_committed_or_not(app, pair, any_git):
    a, b = pair
    a.commit({"api.py": edited(2, "a")})
    assert overlaps(app) == []
    b.write({"api.py": edited(20, "b")})
    assert overlaps(app) == [("a", "b", ("api.py",), ())]
    b.write({"api.py": edited(2, "b")})
    assert overlaps(app) == [("a", "b", ("api.py",), ("api.py",))]
    b.write({"api.py": edited(2, "a")})
    assert overlaps(app) == []


def test_new_and_deleted_files_conflict(app, pair, any_git):
    a, b = pair
    a.write({"new.py": "a\n", "db.py": "a\n"})
    b.write({"new.py": "b\n"})
    (b.path / "db.py").unlink()
    assert overlaps(app) == [("a", "b", ("db.py", "new.py"), ("db.py", "new.py"))]


def test_an_edit_merges_with_an_uncommitted_rename(app, pair):
    a, b = pair
    (a.path / "api.py").rename(a.path / "routes.py")
    b.write({"api.py": edited(2, "b")})
    assert overlaps(app) == [("a", "b", ("api.py",), ())]


def test_a_trial_merge_changes_no_file(app, pair, tmp_path):
    for checkout in pair:
        checkout.write({"api.py": edited(2, checkout.path.name)})

    def files():
        paths = [path for c in (app, *pair) for path in c.path.rglob("*") if path.is_file()]
        return {path: path.read_bytes() for path in paths}

    before = files()
    assert overlaps(app)[0][-1] == ("api.py",)
    assert files() == before


def test_what_main_gained_collides_with_main_and_not_with_those_who_have_it(app):
    a = app.worktree("a")
    a.write({"api.py": edited(2, "a")})
    app.commit({"api.py": edited(2, "main")})
    app.worktree("later")
    assert overlaps(app) == [("main", "a", ("api.py",), ("api.py",))]


def test_a_worktree_stacked_on_another_does_not_collide_with_it(app):
    a = app.worktree("a")
    a.commit({"api.py": edited(2, "a")})
    a.worktree("b").commit({"api.py": edited(2, "b")})
    assert overlaps(app) == []


def test_a_squashed_worktree_stops_colliding(app):
    app.worktree("a").commit({"api.py": edited(2, "a")})
    app.git("merge", "--squash", "a")
    app.commit({})
    app.commit({"api.py": edited(2, "later")})
    assert overlaps(app) == []


def test_drift_is_against_the_main_checkout_and_needs_no_remote(app):
    a = app.worktree("a")
    a.commit({"db.py": "a"}, "Pool connections")
    a.write({"new.py": ""})
    app.commit({})
    app.commit({})
    found = Survey(Inquiry(app.repo, 30)).checkouts[1]
    assert (found.ahead, found.behind, found.subject) == (1, 2, "Pool connections")
    assert (found.dirty, found.committed) == (("new.py",), ("db.py",))


def test_a_large_checkout_is_asked_again_once_its_own_agent_or_git_has_been_there(
    app, pair, monkeypatch
):
    monkeypatch.setattr(surveys, "LARGE_INDEX_BYTES", 0)
    monkeypatch.setattr(surveys, "STATUS_LIFE", 3600)
    a, b = pair
    a.write({"api.py": edited(2, "a")})
    assert overlaps(a) == []
    b.write({"api.py": edited(2, "b")})
    assert overlaps(a) == []
    assert overlaps(b) == overlaps(a) != []
    b.git("checkout", "api.py")
    assert overlaps(a) == []


def test_a_hung_git_gives_an_empty_survey(app, pair, tmp_path, monkeypatch):
    replace_git(monkeypatch, tmp_path / "bin", "sleep 600")
    assert Survey(Inquiry(app.repo, 0.05)).checkouts == []


def test_a_commit_of_other_files_repeats_no_trial_and_a_change_of_the_shared_one_does(
    app, pair, monkeypatch
):
    a, b = pair
    a.commit({"api.py": edited(2, "a")})
    b.write({"api.py": edited(2, "b")})
    expected = overlaps(app)
    a.commit({"other.py": "x\n"})
    with monkeypatch.context() as patch:
        patch.delattr(trial.Scratch, "merge")
        assert overlaps(app) == expected == [("a", "b", ("api.py",), ("api.py",))]
    a.commit({"api.py": edited(20, "a")})
    assert overlaps(app) == [("a", "b", ("api.py",), ())]
