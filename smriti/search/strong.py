"""Matches that are good enough to bring up when nobody searched."""

from smriti.model.records import Record
from smriti.search.matching import Matching
from smriti.search.precedents import resembles, stance_of
from smriti.search.query import parse
from smriti.store.ledger import Ledger
from smriti.store.written import Written, record_at

_LOOKED_AT = 12
_MOST_OF_IT = 0.55
_SOME_OF_IT = 0.3


def strong_matches(ledger: Ledger, text: str, kinds: tuple[str, ...]) -> list[Record]:
    """Records in force that hold most of what a text says, or most of whose own words it holds."""
    written = Written.of([ledger])._replace(kinds=kinds)
    matching = Matching(written.postings(), parse(text, ledger.now), quick=True)
    said, found = stance_of(text).about, {}
    for seq, entries in matching.best(written.admit, _LOOKED_AT, 2_000).items():
        for entry in (entry for entry in entries if entry.standing == "active"):
            title, detail, _ = written.columns(seq)
            own, coverage = stance_of(title).about, matching.coverage(seq)
            shared = said & (own | stance_of(detail).about)
            needed = _MOST_OF_IT if len(shared) == 2 else _SOME_OF_IT
            if len(shared) >= 2 and said & own and (coverage >= needed or resembles(said, own)):
                found[entry.seq] = record_at(ledger, entry.seq)
    return list(found.values())
