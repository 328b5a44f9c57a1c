import pytest

from smriti.model.times import EPOCH
from smriti.search.hits import Hit
from smriti.search.query import parse
from smriti.search.totals import total


@pytest.mark.parametrize(
    ("operation", "texts", "expected"),
    [
        ("sum", ["GPU cost $1,200.10 on 2026-01-05", "CI cost 0.2 dollars"], "1200.30 usd"),
        ("sum", ["A cost $2k for v1.2.3", "a cost $2k for v1.2.3.", "B cost -$5"], "1995 usd"),
        ("sum", ["Run 7 took 5min", "Run 8 took two minutes"], "7 minutes"),
        ("sum", ["Run 7 bugs cost $5", "Run 8 bugs cost $6"], "11 usd"),
        ("sum", ["On 3 May it cost $4", "In 2025 it cost $6"], "10 usd"),
        ("sum", ["Moved 12 bugs in 3 days", "Closed 1 bug in 2 days"], "13 bugs"),
        ("sum", ["A cost $5", "B cost €5"], "unresolved"),
        ("sum", ["A cost $5 or $6"], "unresolved"),
        ("sum", ["A cost $10-20", "B cost $5"], "unresolved"),
        ("sum", ["A cost 1.200,50 €", "B cost 300 €"], "unresolved"),
        ("sum", ["A cost $100 per night for 3 nights", "B cost $40"], "unresolved"),
        ("sum", ["A was fixed at 10:30 today", "B cost $5"], "5 usd"),
        ("sum", ["Hosting cost $5", "Hosting cost $6"], "conflicting"),
        ("sum", ["Fixed in 3f2a1b9 at 10:30, see #12"], "insufficient"),
        ("count", ["Fixed three bugs", "Found 2 small bugs", "A bug took 4 hours"], "6"),
        ("count", [], "insufficient"),
    ],
)
def test_numbers_are_totalled_unless_they_disagree(operation, texts, expected):
    hits = [Hit(text, "turn", text, 1.0, EPOCH, 1, "s", coverage=1.0) for text in texts]
    found = total(operation, parse("bugs", EPOCH), hits)
    assert (f"{found.value} {found.unit}".strip() if found.value else found.status) == expected


def test_a_sum_lists_its_sources_and_leaves_out_the_replaced_and_the_unrelated(project):
    project.add("fact", "GPU rental for training cost $100", "--key", "training")
    project.add("fact", "GPU rental for training cost $120", "--key", "training")
    project.add("fact", "GPU rental for evaluation cost $30.50")
    project.add("fact", "Lunch cost $9")
    found = project.json("recall", "total GPU rental cost", "--sum", "--limit", 1)["total"]
    assert (found["value"], found["unit"], len(found["sources"])) == (150.5, "usd", 2)
    assert project("recall", "GPU cost", "--sum").out.startswith("Sum: 150.50 usd, from 2 sources.")
