"""One odd event from a teammate harms nothing else."""

import json

import pytest

from smriti.model import limits
from smriti.model.checkpoints import Disposition
from smriti.model.events import from_line, to_line


@pytest.fixture
def receive(project, space):
    project.add("task", "Build the API")

    def odd_copy(body=None, text=None, **envelope):
        event = json.loads(project("export").out.splitlines()[-1])
        event |= {"id": "a" * 32, "subject": "a" * 32, **envelope}
        event["body"] |= body or {}
        event["text"] = {"text": "Something else", **(text or {})}
        with space.writing() as ledger:
            ledger.receive([from_line(json.dumps(event))])

    return odd_copy


def test_a_number_that_json_lacks_does_not_stop_the_fold(project, receive):
    receive({"novel": float("nan")}, {"other": float("inf")})
    assert "Something else" in project.texts()
    assert project("record", "list", "--tag", "any").code == 0


def test_nor_does_one_from_a_newer_version_stop_a_search(project, receive):
    receive({"novel": float("nan")}, v=2)
    project.add("fact", "It serves pages", "--path", "api.py")
    project.write("api.py", "port = 80")
    project("evidence", "add", project.add("fact", "It uses port 80")["id"], "api.py")
    assert "It serves pages" in project("why", "api.py").out


def test_what_is_written_after_the_last_clock_can_still_be_sent(project, space, receive):
    receive(clock=limits.LAST_CLOCK)
    project.add("fact", "Later")
    with space.reading() as ledger:
        assert all(from_line(to_line(event)) == event for _, event in ledger.events())


def test_an_unknown_status_cannot_start_a_line(project, space):
    project("fork", project.checkpoint()["id"], "--branch", "other")
    with space.writing() as ledger:
        branch = ledger.branches.find("other")
        ledger.append(Disposition(branch_id=branch.id, disposition="x\n## Forged"))
    assert "(x ## Forged;" in project("branch", "list").out
