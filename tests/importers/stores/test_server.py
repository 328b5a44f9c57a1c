import hashlib
import json
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smriti.importers.format import kept_id
from tests.fixtures.project import new_repo

KILN, GLAZE = "a1" * 16, "b2" * 16
SPACES = [{"id": KILN, "name": "kiln", "description": "Firings"}, {"id": GLAZE, "name": "glaze"}]
OLD_UUID = "6743735f-84f5-42c9-9f7b-b6bee108b234"


def commit(number, parent=None, branch="main", repo=KILN, **fields):
    return {
        "id": f"c{number}",
        "repo_id": repo,
        "parent_commit_id": None if parent is None else f"c{parent}",
        "branch_name": branch,
        "author_agent": "codex",
        "message": f"Step {number}",
        "created_at": f"2026-03-02 09:{number:02}:00.000000",
    } | fields


def shown(project, row):
    records = project.json("checkpoint", "show", kept_id("smriti-server", row["id"]), "--all")
    return sorted((record["text"], record["status"]) for record in records["records"])


@st.composite
def histories(draw):
    """Snapshots on three branches, whose parents may be stale, as parallel writers left them."""
    rows = []
    for number in range(draw(st.integers(1, 6))):
        slugs = draw(st.lists(st.sampled_from("pq"), unique=True))
        state = st.sampled_from(["open", "done"])
        rows.append(
            commit(
                number,
                draw(st.integers(0, number - 1)) if number else None,
                draw(st.sampled_from(["main", "x", "y"])) if number else "main",
                decisions=draw(st.lists(st.sampled_from(["C", "C++", "缓存"]), unique=True)),
                tasks=[
                    {"id": slug, "text": slug + draw(st.sampled_from("12")), "status": draw(state)}
                    for slug in slugs
                ],
            )
        )
    return rows


@settings(max_examples=15)
@given(histories())
def test_each_checkpoint_shows_what_its_snapshot_held(project, sqlite_file, rows):
    project.env["SMRITI_SPACE"] = name = uuid.uuid4().hex
    project("space", "create", name, "--no-project-root")
    project("import", sqlite_file(repos=SPACES[:1], commits=rows))
    for row in rows:
        tasks = [(t["text"], t["status"].replace("open", "active")) for t in row["tasks"]]
        assert shown(project, row) == sorted(
            [(text, "active") for text in row["decisions"]] + tasks
        )
    newest = [row for row in rows if row["branch_name"] == "main"][-1]
    assert project.texts("--kind", "decision") == sorted(newest["decisions"])


def test_a_checkpoint_keeps_its_uuid_its_hash_its_author_and_its_notes(project, sqlite_file):
    note = {"author": "founder", "text": "It ran", "kind": "milestone"}
    row = commit(1, id=OLD_UUID.replace("-", ""), commit_hash="b805028" + "0" * 57)
    project(
        "import", sqlite_file(repos=SPACES[:1], commits=[row | {"metadata": {"notes": [note]}}])
    )
    for reference in (OLD_UUID, "b805028"):
        found = project.json("checkpoint", "show", reference)
        assert (found["author_agent"], found["created_at"][:16]) == ("codex", "2026-03-02T09:01")
        assert [(n["author"], n["kind"]) for n in found["notes"]] == [("founder", "milestone")]


def test_importing_again_adds_what_the_server_has_gained(project, sqlite_file):
    rows = [commit(1, decisions=["Old", "Kept"]), commit(2, 1, decisions=["Kept", "New"])]
    project("import", sqlite_file(repos=SPACES[:1], commits=rows[:1]))
    assert project.json("import", sqlite_file(repos=SPACES[:1], commits=rows))["imported"] == 3
    assert (project.texts(), project.texts("--status", "archived")) == (["Kept", "New"], ["Old"])


@pytest.fixture
def two_spaces(sqlite_file):
    rows = [commit(1, decisions=["Of kiln"]), commit(2, repo=GLAZE, decisions=["Of glaze"])]
    return sqlite_file(repos=SPACES, commits=rows)


def test_a_source_with_several_projects_asks_which(project, two_spaces):
    assert "kiln, glaze" in project("import", two_spaces, code=1).err
    assert "no such project" in project("import", two_spaces, "--project", "clay", code=1).err
    assert project.texts() == []
    assert project.json("import", two_spaces, "--project", "Glaze")["other_projects"] == ["kiln"]
    assert project.texts() == ["Of glaze"]


def test_all_projects_become_a_space_each(project, two_spaces):
    project("import", two_spaces, "--all-projects")
    assert project.texts("--space", "kiln") == ["Of kiln"]
    assert project.texts("--space", "glaze") == ["Of glaze"]


def test_an_old_attachment_keeps_working(tmp_path, two_spaces):
    repo = new_repo(tmp_path / "checkout")
    repo.write(".smriti.json", json.dumps({"space": "was-kiln", "space_id": str(uuid.UUID(KILN))}))
    repo("import", two_spaces)
    assert repo.texts() == ["Of kiln"]


def test_the_database_that_the_server_wrote(project, samples):
    path = samples / "peers" / "smriti-server.db"
    before = hashlib.sha256(path.read_bytes()).digest()
    project("import", path)
    assert project.texts("--kind", "decision") == [
        "Keep the queue in SQLite",
        "Retry with exponential backoff",
    ]
    assert ("Retry three times", "active") in shown(project, {"id": OLD_UUID})
    assert len(project.texts("--branch", "redis-queue")) == 2
    claims = project.json("claim", "list", "--all")["claims"]
    assert [claim["agent"] for claim in claims if claim["status"] == "done"] == ["codex"]
    assert hashlib.sha256(path.read_bytes()).digest() == before
