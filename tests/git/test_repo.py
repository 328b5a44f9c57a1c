import shutil

from smriti.git.repo import Head, checkouts, find_repo, head, is_tracked
from tests.fixtures.repos import Checkout


def test_sibling_nested_and_symlinked_worktrees_share_one_repository(app, tmp_path):
    sibling, nested = app.worktree("sibling"), app.worktree("nested", app.path / "trees/nested")
    (tmp_path / "link").symlink_to(sibling.path)
    (nested.path / "deep").mkdir()

    found = [find_repo(str(p)) for p in (tmp_path / "link", nested.path / "deep", app.path)]

    assert [repo.top for repo in found] == [str(c.path) for c in (sibling, nested, app)]
    assert {repo.main_top for repo in found} == {str(app.path)}
    assert checkouts(found[0]) == [str(c.path) for c in (app, nested, sibling)]


def test_a_worktree_that_was_deleted_by_hand_is_not_listed(app):
    shutil.rmtree(app.worktree("gone").path)
    assert checkouts(app.repo) == [str(app.path)]


def test_a_submodule_is_a_repository_of_its_own(app, tmp_path):
    library = Checkout.create(tmp_path / "library", {"a": "a"})
    app.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "lib")
    module = Checkout(app.path / "lib")
    assert module.worktree("fix", tmp_path / "fix").repo.main_top == str(module.path)
    assert head(module.repo) == head(library.repo)


def test_a_bare_repository_has_no_main_checkout(app, tmp_path):
    app.git("clone", "-q", "--bare", ".", str(tmp_path / "bare/.git"))
    linked = Checkout(tmp_path / "bare/.git").worktree("work", tmp_path / "work")
    assert linked.repo.main_top is None
    assert checkouts(linked.repo) == [str(linked.path)]


def test_head_is_read_when_unborn_packed_or_detached(tmp_path):
    app = Checkout.create(tmp_path / "app")
    assert head(app.repo) == Head(None, "main")
    commit = app.commit({"a": "a"})
    app.git("pack-refs", "--all")
    assert head(app.repo) == Head(commit, "main")
    app.git("checkout", "-q", "--detach")
    assert head(app.repo) == Head(commit, None)


def test_a_folder_outside_git_has_no_repository(tmp_path):
    (tmp_path / ".git").mkdir()
    assert find_repo(str(tmp_path)) is None


def test_tracked_files_are_known_with_or_without_git(app, monkeypatch):
    app.write({"new.py": ""})
    for _ in ("with", "without"):
        assert is_tracked(app.repo, str(app.path / "api.py"))
        assert not is_tracked(app.repo, "new.py")
        assert not is_tracked(app.repo, "*.py")
        monkeypatch.setenv("PATH", "")
