"""Whether an idea was already tried, rejected or decided otherwise, judged by its words."""

from typing import NamedTuple

from smriti.model.records import Record
from smriti.model.statements import relate
from smriti.search.matching import Matching
from smriti.search.query import parse
from smriti.search.stances import Stance, overlap, specific, stance_of
from smriti.store.ledger import Ledger
from smriti.store.written import Entry, Written, record_at

VERDICTS = ("tried", "rejected", "replaced", "decided", "related")
"""From the gravest. Only `related` is no objection."""

_LOOKED_AT = 20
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
    for seq in matching.best(lambda seqs: _settling(written, seqs), _LOOKED_AT, depth=3_000):
        if (coverage := matching.coverage(seq)) < _FAINT:
            continue
        record = record_at(ledger, seq)
        current = ledger.records.current(record) if record.superseded_by else None
        if verdict := _objection(text, record, current, quick=quick):
            found.append(Precedent(record, verdict, current))
        elif record.in_force and (coverage >= _RELATED or _names_it(idea, record)):
            found.append(Precedent(record, "related"))
    return sorted(found, key=lambda precedent: VERDICTS.index(precedent.verdict))


def _settling(written: Written, seqs: list[int]) -> dict[int, Entry]:
    return {
        seq: entry
        for seq, entries in written._replace(history=True).admit(seqs).items()
        for entry in entries
        if entry.seq == seq
        and (
            entry.standing == "rejected"
            or (entry.standing == "superseded" and entry.kind in _REVERSIBLE)
            or (entry.standing == "active" and entry.kind in _SETTLING)
        )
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
    opposes = relation.kind == "opposes" if relation else not quick and idea.may_clash(past)
    return "decided" if record.in_force and opposes else None


def _names_it(idea: Stance, record: Record) -> bool:
    return bool(specific(idea.about & stance_of(record.text).names))
