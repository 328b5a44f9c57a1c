import json

from tests.fixtures.project import Project, new_repo


def test_init_is_repeatable(project):
    before = (project.path / ".smriti.json").read_text()
    assert not project.json("init", "--no-hosts")["created"]
    assert (project.path / ".smriti.json").read_text() == before


def test_a_dry_run_of_init_writes_nothing(tmp_path, home):
    project = new_repo(tmp_path / "app")
    project("init", "--no-hosts", "--dry-run")
    assert project.git("status", "--porcelain") == ""
    assert not (home / ".smriti").exists()


def test_every_kind_of_worktree_finds_the_one_space(project, tmp_path):
    project.add("fact", "shared")
    project.git("worktree", "add", "-q", project.path / "nested" / "one")
    sibling = project.worktree("sibling")
    (tmp_path / "link").symlink_to(sibling.path)
    (project.path / ".smriti.json").unlink()  # As `git clean` would.
    for folder in (sibling.path, project.path / "nested" / "one", tmp_path / "link"):
        assert Project(folder).texts() == ["shared"]


def test_two_repositories_with_one_name_get_two_spaces(project, tmp_path):
    project.add("fact", "private")
    other = new_repo(tmp_path / "elsewhere" / "app")
    assert other.json("init", "--no-hosts")["space"] == "app-2"
    assert other.texts() == []


def test_a_strangers_file_cannot_open_a_space_by_name(project, tmp_path):
    project.add("fact", "private")
    stranger = new_repo(tmp_path / "stranger")
    for claim in ({"space": "app"}, {"space": "app", "space_id": "global"}):
        stranger.write(".smriti.json", json.dumps(claim))
        assert "not attached" in stranger("state", code=1).err
    stranger("init", "--no-hosts")
    assert stranger.texts() == []


def test_init_in_a_clone_takes_the_teams_id(project, tmp_path):
    clone = new_repo(tmp_path / "clone", {"SMRITI_DB": str(tmp_path / "other.db")})
    clone.write(".smriti.json", (project.path / ".smriti.json").read_text())
    assert clone.json("init", "--no-hosts")["space_id"] == project.json("attach")["space_id"]


def test_everything_works_without_git_or_commits(tmp_path):
    for name in ("plain", "unborn"):
        (tmp_path / name).mkdir()
        project = Project(tmp_path / name)
        if name == "unborn":
            project.git("init", "-q")
        project("init", "--no-hosts")
        project.checkpoint(tasks=["Begin"])
        project("claim", "next")
        assert "Begin" in project("state").out


def test_an_id_finds_its_space_from_anywhere(project, home):
    made = project.checkpoint(message="Found")
    assert Project(home).json("checkpoint", "show", made["id"])["message"] == "Found"


def test_deleting_a_space_needs_confirmation_and_force_and_erases_it(project, home):
    project.checkpoint(decisions=["Partner with Zanzibarco"])
    assert "--force" in project("space", "delete", "app", "-y", code=1).err
    assert "-y" in project("space", "delete", "app", "--force", code=1).err
    assert project.json("space", "delete", "app", "-y", "--force")["commits_deleted"] == 1
    assert b"zanzibar" not in (home / ".smriti" / "store.db").read_bytes().lower()
    project("record", "add", "fact", "x", code=1)
    assert project.json("space", "list")["spaces"] == []


def test_a_space_can_be_made_and_moved_without_attaching(project, tmp_path):
    project("space", "create", "other", "--no-project-root")
    project("space", "create", "Other", code=1)
    moved = project.json("space", "set-project-root", "other", tmp_path)
    assert moved["project_root"] == str(tmp_path.resolve())
    project("space", "delete", "other", "-y")
