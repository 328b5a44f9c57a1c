"""One odd event from a teammate harms nothing else."""

import json

import pytest

from smriti.model import limits
from smriti.model.events import from_line, to_line

FORGED = "x\n## Forged\x1b[2J"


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


def test_a_name_from_elsewhere_cannot_start_a_line(project, receive):
    body = {"agent": FORGED, "git_branch": FORGED, "trust": FORGED}
    receive(body, {"key": FORGED, "tags": [FORGED], "why": "Two\nlines"}, agent=FORGED)
    for command in ("state", "record list", "agent list", "changes --since 1d", "show aaaaaaa"):
        said = project(*command.split()).out
        assert "x ## Forged" in said and "\n## Forged" not in said
    assert project.json("show", "aaaaaaa")["why"] == "Two\nlines"


def test_a_number_that_json_lacks_does_not_stop_the_fold(project, receive):
    receive({"novel": float("nan")}, {"other": float("inf")})
    assert "Something else" in project.texts()
    assert project("record", "list", "--tag", "any").code == 0


def test_what_is_written_after_the_last_clock_can_still_be_sent(project, space, receive):
    receive(clock=limits.LAST_CLOCK)
    project.add("fact", "Later")
    with space.reading() as ledger:
        assert all(from_line(to_line(event)) == event for _, event in ledger.events())
