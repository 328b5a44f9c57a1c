"""Whether an idea was already tried, rejected or decided otherwise, judged by its words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from smriti.model.records import Record
from smriti.model.terms import is_unspaced, words
from smriti.search import english
from smriti.search.matching import Matching
from smriti.search.query import parse
from smriti.store.ledger import Ledger
from smriti.store.written import Entry, Written, record_at

VERDICTS = ("tried", "rejected", "replaced", "decided", "related")
"""From the gravest. Only `related` is no objection."""

_LOOKED_AT = 40
_SETTLING = ("failure", "decision", "preference")
_REVERSIBLE = ("decision", "preference", "procedure", "fact", "assumption", "hypothesis")

_CLAUSES = r"[,;:()，。；]|\.\s| - | — "
_AGAINST = frozenset(
    ["no", "not", "never", "dont", "avoid", "without", "instead", "rather", "stop"]
)
_UNDOING = frozenset(["remove", "drop", "replace", "from"])
_RESUMING = frozenset(["but", "because", "since", "so", "with", "to", "for", "in", "on", "as"])
_CHOOSING = frozenset(["use", "using", "choose", "adopt", "switch", "prefer", "pick", "move"])
_LINKING = frozenset(["is", "are", "on", "in", "as", "with", "via", "through", "to", "uses", "use"])


class Precedent(NamedTuple):
    record: Record
    verdict: str
    current: Record | None = None
    """What replaced it."""


class Stance(NamedTuple):
    """The roots of a statement's telling words."""

    favours: frozenset[str]
    rules_out: frozenset[str]
    subject: frozenset[str]
    choice: frozenset[str]
    """In `use Redis for caching` and `the cache is Redis`, the choice for the subject."""

    @property
    def about(self) -> frozenset[str]:
        return self.favours | self.rules_out


def precedents(ledger: Ledger, text: str, *, quick: bool) -> list[Precedent]:
    """The gravest first. `quick` is for the guard on writes, which every writer waits for."""
    idea, written = stance_of(text), Written.of([ledger])
    matching = Matching(written.postings(), parse(text, ledger.now), quick=quick)
    found = []
    for seq in matching.best(lambda seqs: _settling(written, seqs), _LOOKED_AT, depth=3_000):
        if (coverage := matching.coverage(seq)) < 0.15:
            continue
        record = record_at(ledger, seq)
        current = ledger.records.current(record) if record.superseded_by else None
        if verdict := _objection(idea, record, current):
            found.append(Precedent(record, verdict, current))
        elif coverage >= 0.3 and record.in_force:
            found.append(Precedent(record, "related"))
    return sorted(found, key=lambda precedent: VERDICTS.index(precedent.verdict))


def resembles(one: frozenset[str], other: frozenset[str]) -> bool:
    """One says most of what the other says, and they share more than a word by chance."""
    shared, fewer = len(one & other), min(len(one), len(other))
    return shared > 0 and (shared == fewer == 1 or (shared >= 2 and shared / fewer >= 0.6))


def stance_of(text: str) -> Stance:
    clauses = [list(_wholes(clause)) for clause in re.split(_CLAUSES, text[:2_000])]
    sides: tuple[list[str], list[str]] = [], []
    for clause in clauses:
        choosing, against = not _CHOOSING.isdisjoint(clause), False
        for at, word in enumerate(clause):
            turns = word in _AGAINST or (word in _UNDOING and (at == 0 or choosing))
            against = turns or (word == "over" and choosing) or (against and word not in _RESUMING)
            sides[against].append(word)
    favours, rules_out = map(_telling, sides)
    subject, choice = (_telling(part) - rules_out for part in _subject_and_choice(clauses[0]))
    return Stance(favours, rules_out - favours, subject, choice)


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


def _objection(idea: Stance, record: Record, current: Record | None) -> str | None:
    past = stance_of(record.text)
    if record.kind == "failure":
        return "tried" if record.in_force and _proposes(idea, past.about) else None
    if record.status == "rejected":
        return "rejected" if _proposes(idea, past.favours) else None
    if current:
        now = stance_of(current.text).favours
        dropped, gained = past.favours - now, now - past.favours
        goes_back = len(idea.favours & dropped) > len(idea.favours & gained)
        return "replaced" if goes_back and resembles(idea.favours, past.favours) else None
    return "decided" if record.in_force and _clashes(idea, past) else None


def _proposes(idea: Stance, approach: frozenset[str]) -> bool:
    return resembles(idea.favours, approach) and not idea.rules_out & approach


def _clashes(idea: Stance, decided: Stance) -> bool:
    for one, other in ((idea, decided), (decided, idea)):
        if one.rules_out and len(one.rules_out & other.favours) * 2 >= len(one.rules_out):
            setting = one.favours - one.choice
            if not setting or setting & other.favours or other.favours <= one.rules_out:
                return True
    same_subject = bool(idea.subject and decided.subject) and (
        idea.subject <= decided.subject or decided.subject <= idea.subject
    )
    if not (same_subject and idea.choice - decided.about and decided.choice - idea.about):
        return False
    # `port 3000` and `port 8080` differ, but `Redis 7` and `a Redis cluster` may well agree.
    numbers = all(word.isdigit() for word in idea.choice ^ decided.choice)
    return numbers or not idea.choice & decided.choice


def _subject_and_choice(clause: list[str]) -> tuple[list[str], list[str]]:
    for at, word in enumerate(clause):
        if word in ("for", "as") and not _CHOOSING.isdisjoint(clause[:at]):
            return clause[at:], clause[:at]
    for at, word in enumerate(clause):
        if word in _LINKING and _telling(clause[:at]):
            return clause[:at], clause[at:]
    return [], clause if not _CHOOSING.isdisjoint(clause) else []


def _wholes(text: str) -> Iterator[str]:
    for word in words(text.replace("-", " ")):
        if len(word.whole) > 1 or not is_unspaced(word.whole):
            yield word.whole


def _telling(wholes: list[str]) -> frozenset[str]:
    return frozenset(
        english.root(english.usual(word))
        for word in wholes
        if not any(word in idle for idle in _IDLE)
    )


_IDLE = (
    english.STOP_WORDS,
    english.FRAME_WORDS,
    english.DOING_WORDS,
    _AGAINST,
    _CHOOSING,
    _UNDOING,
)
