import json

import pytest

from tests.fixtures.project import Project


def test_an_export_makes_the_same_space_elsewhere_and_turns_travel_apart(project, tmp_path):
    project.checkpoint(decisions=["Use\u2028SQLite"], tasks=["Build"])
    turn = {"id": "t1", "session": "s", "speaker": "user", "text": "Hello", "at": "2026-01-01"}
    project.write("turns.jsonl", json.dumps(turn))
    project("import", "turns.jsonl", "--format", "turns")
    assert "Hello" not in project("export").out
    project("export", "-o", tmp_path / "events")
    project("export", "--turns", "-o", tmp_path / "turns")
    other = Project(tmp_path, {"SMRITI_DB": str(tmp_path / "other.db")})
    other("import", "events")
    other("import", "turns", "--space", "app")
    digests = {
        one.json("doctor", "--verify", "--space", "app")["digest"] for one in (project, other)
    }
    assert len(digests) == 1
    assert other.json("recall", "hello", "--space", "app")["results"][0]["source_id"] == "t1"


@pytest.mark.parametrize("command", [["export", "-o"], ["report", "-o"], ["backup", "create"]])
@pytest.mark.parametrize("file", ["~/.smriti/store.db", "~/.smriti/store.db-wal"])
def test_no_output_is_written_over_the_store(project, command, file):
    project.add("fact", "Still here")
    assert "is the store itself" in project(*command, file, code=1).err
    assert project.texts() == ["Still here"]
