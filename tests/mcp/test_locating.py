"""Which space a call reaches."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from mcp import types

from smriti.mcp import clients
from tests.fixtures.project import Project, new_repo

FACT = {"kind": "fact", "text": "The sky is blue"}


@pytest.fixture
def other(tmp_path):
    return new_repo(tmp_path / "other repo")


def names(folder):
    return [space["name"] for space in Project(folder).json("space", "list")["spaces"]]


def test_the_first_write_to_an_empty_store_starts_the_repositorys_space(connect, other, home):
    agent = connect(other)
    assert "Nothing is recorded" in agent("state")
    assert not (home / ".smriti").exists()
    assert "Started the space `other repo`" in agent("record", **FACT)
    assert other.git("status", "--porcelain") == ""
    other("init", "--no-hosts")
    assert other.texts() == [FACT["text"]] and names(home) == ["other repo"]


def test_first_writes_at_once_start_one_space(connect, other, home):
    agents = [connect(other) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: agents[n]("record", kind="fact", text=f"Fact {n}"), range(4)))
    assert len(other.texts()) == 4 and len(names(home)) == 1


def test_in_the_home_folder_it_asks_even_if_that_is_attached(connect, project, home):
    Project(home)("attach", "dotfiles")
    agent = connect(home)
    for tool, arguments in (("state", {}), ("record", FACT)):
        assert "Pass `space`" in (reply := agent(tool, **arguments, fails=True)) and "app" in reply
    agent("record", **FACT, space="app")
    assert project.texts() == [FACT["text"]] and project.texts("--space", "dotfiles") == []


def test_with_no_project_and_no_store_a_name_starts_a_space(connect, home):
    agent = connect(home)
    assert "Pass `space`" in agent("record", **FACT, fails=True)
    agent("record", **FACT, space="notes")
    assert "no space `ntoes`" in agent("record", **FACT, space="ntoes", fails=True)
    assert names(home) == ["notes"]


def test_in_another_repository_it_asks_and_offers_a_new_space(connect, project, other):
    agent = connect(other)
    assert "`other repo` starts a new one" in agent("record", **FACT, fails=True)
    agent("record", **FACT, space="ap", fails=True)
    agent("record", **FACT, space="other repo")
    assert FACT["text"] in agent("state") and project.texts() == []


def test_a_new_repository_in_an_old_ones_place_does_not_get_its_space(connect, project):
    shutil.move(project.path, project.path.with_name("old"))
    stranger = new_repo(project.path)
    assert "Pass `space`" in connect(stranger, roots=[stranger.path])("state", fails=True)


def test_a_clone_whose_space_is_not_here_is_told_to_sync(connect, project, other):
    other.write(".smriti.json", '{"space": "app", "space_id": "%s"}' % ("1" * 32))
    assert "smriti sync" in connect(other, roots=[other.path])("record", **FACT, fails=True)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_roots_beat_the_folder_and_may_change(connect, project, other, mode):
    roots = [other.path]
    agent = connect(project, roots=roots, mode=mode)
    assert "Started" in agent("record", **FACT)
    roots[:] = [project.path]
    agent("record", kind="fact", text="Grass is green")
    assert (other.texts(), project.texts()) == ([FACT["text"]], ["Grass is green"])


def test_among_several_projects_it_takes_its_own_or_asks(connect, project, other, home, tmp_path):
    both = [other.path, project.path]
    assert "Pass `space`" in connect(home, roots=both)("record", **FACT, fails=True)
    connect(project, roots=both)("record", **FACT)
    (notes := tmp_path / "notes").mkdir()
    one = [notes, project.worktree("side").path, project.path]
    assert FACT["text"] in connect(home, roots=one)("state")


def test_a_client_that_refuses_roots_leaves_the_folder(connect, project):
    async def refuse(_context):
        return types.ErrorData(code=types.METHOD_NOT_FOUND, message="No")

    assert connect(project, roots=refuse)("state").startswith("# app")


def test_a_client_that_never_gives_its_roots_is_asked_for_the_space(connect, project, monkeypatch):
    monkeypatch.setattr(clients, "ROOTS_SECONDS", 0.05)
    agent = connect(project, roots=lambda _context: anyio.sleep_forever())
    assert "Pass `space`" in agent("record", **FACT, fails=True)


def test_a_space_named_from_elsewhere_uses_its_own_checkout(connect, project, other):
    record = connect(other).json("record", **FACT, space="app")
    assert record["commit"] == project.git("rev-parse", "HEAD")


def test_an_id_finds_its_space_unless_one_is_named(connect, project, other):
    other("init", "--no-hosts")
    agent, record = connect(other), project.add("fact", FACT["text"])
    assert FACT["text"] in agent("show", id=record["id"][:7])
    agent("show", id=record["id"], space="other repo", fails=True)


def test_project_root_moves_a_call_into_a_worktree(agent, project):
    side = project.worktree("side")
    assert agent.json("record", **FACT, project_root=str(side.path))["git_branch"] == "side"
