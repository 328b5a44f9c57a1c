"""Whether an idea was already tried, rejected or decided otherwise, judged by its words."""

from typing import NamedTuple

from smriti.model.records import Record
from smriti.model.statements import relate
from smriti.search.matching import Matching
from smriti.search.query import parse
from smriti.search.stances import Stance, overlap, specific, stance_of
from smriti.store.ledger import Ledger
from smriti.store.written import Written, record_at

VERDICTS = ("tried", "rejected", "replaced", "decided", "related")
"""From the gravest. Only `related` is no objection."""

_FAINT = 0.15
_RELATED = 0.45
_SETTLING = ("failure", "decision", "preference")
_REVERSIBLE = ("decision", "preference", "procedure", "fact", "assumption", "hypothesis")


class Precedent(NamedTuple):
    record: Record
    verdict: str
    current: Record | None = None
    """What replaced it."""


def precedents(ledger: Ledger, text: str, *, quick: bool) -> list[Precedent]:
    """The gravest first. `quick` is for the guard on writes, which must not delay or cry wolf."""
    idea, written = stance_of(text), Written.of([ledger])
    matching = Matching(written.postings(), parse(text, ledger.now), quick=quick)
    found = []
    most, depth = (8, 1_000) if quick else (30, 10_000)
    for seq in matching.best(lambda seqs: _settling(written, seqs), most, depth):
        if (coverage := matching.coverage(seq)) < _FAINT:
            continue
        record = record_at(ledger, seq)
        current = ledger.records.current(record) if record.superseded_by else None
        if verdict := _objection(text, record, current, quick=quick):
            found.append(Precedent(record, verdict, current))
        elif not quick and record.in_force and (coverage >= _RELATED or _names_it(idea, record)):
            found.append(Precedent(record, "related"))
    return sorted(found, key=lambda precedent: VERDICTS.index(precedent.verdict))


def _settling(written: Written, seqs: list[int]) -> dict[int, str]:
    return {
        seq: kind
        for seq, (kind, standing) in written.standings(seqs).items()
        if standing == "rejected"
        or (standing == "superseded" and kind in _REVERSIBLE)
        or (standing == "active" and kind in _SETTLING)
    }


def _objection(text: str, record: Record, current: Record | None, *, quick: bool) -> str | None:
    idea, past = stance_of(text), stance_of(record.text)
    if record.kind == "failure":
        return "tried" if record.in_force and idea.proposes(past) else None
    if record.status == "rejected":
        return "rejected" if idea.proposes(past) else None
    if current:
        now = stance_of(current.text).favours
        dropped, gained = past.favours - now, now - past.favours
        goes_back = len(idea.favours & dropped) > len(idea.favours & gained)
        return "replaced" if goes_back and overlap(idea.favours, past.favours) else None
    relation = relate(text, record.text)
    opposes = relation.kind == "opposes" if relation else not quick and _may_clash(idea, record)
    return "decided" if record.in_force and opposes else None


def _may_clash(idea: Stance, record: Record) -> bool:
    """A reason that names what the idea chooses, where the decision does not, argues against it."""
    decided = stance_of(record.text)
    named = stance_of(record.why).names
    argued = decided.choice and specific(idea.choice & named) - decided.about
    return bool(argued and idea.favours.isdisjoint(decided.choice)) or idea.may_clash(decided)


def _names_it(idea: Stance, record: Record) -> bool:
    return bool(specific(idea.about & stance_of(record.text).names))
