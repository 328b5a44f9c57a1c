from smriti.git import drift
from smriti.git.drift import Drift, commits_since, watch_drift
from tests.fixtures.repos import replace_git


def test_drift_counts_commits_and_names_changed_and_untracked_files(app):
    since = app.commit({})
    now = app.commit({"db.py": "2"}, "Use Postgres")
    app.worktree("nested", app.path / "nested")
    app.write({"api.py": "", "docs/Zoë 1.md": ""})

    assert watch_drift(app.repo, since)() == Drift("main", now, ("api.py", "docs/Zoë 1.md"), 1, 0)
    assert commits_since(app.repo, since, 5) == [(now[:7], "Use Postgres")]


def test_a_commit_from_another_clone_is_reported_as_missing(app):
    assert watch_drift(app.repo, "f" * 40)().since_missing
    assert watch_drift(app.repo, "--all")().since_missing


def test_a_hung_git_gives_no_drift(app, tmp_path, monkeypatch):
    replace_git(monkeypatch, tmp_path / "bin", "sleep 60")
    monkeypatch.setattr(drift, "QUICK", 0.05)
    assert watch_drift(app.repo, None)() is None
