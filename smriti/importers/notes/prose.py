"""The records that running text states in so many words."""

import re
from collections.abc import Iterator

from smriti.importers.notes import wording
from smriti.importers.notes.labels import TASK, Meaning
from smriti.model.records import Draft

_CUES = ("tried", "attempted", "decided", "chose", "agreed", "settled", "went with", "going with",
         "next step", "still need")  # fmt: skip
"""Prose with none of these is passed over quickly."""
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) (?=[A-Z])(?!It |That |But )")
_WE = r"(?:we|i)(?:['’](?:ve|re|m)| have| are| am)? (?:also )?"
_NOT_VAGUE = r"(?!\w++ (?:it|that|this|them|so)\W*+$)"
# What follows an opening is the statement, so one that only looks ahead keeps the whole sentence.
_OPENINGS = [
    (meaning, re.compile(rf"(?i){opening}(?P<what>.{{6,}}[^?:])$"))
    for meaning, opening in (
        (Meaning("decision"), rf"(?:{_WE})?(?:decided (?:to|on|that)|agreed (?:to|that)) "),
        (Meaning("decision"), rf"{_WE}agreed on "),
        (Meaning("decision"), rf"(?={_WE}(?:chose|settled on|went with) )"),
        (Meaning("decision"), rf"(?=(?:{_WE})?(?:decided against|(?:decided|agreed) not) )"),
        (
            Meaning("decision"),
            rf"(?=(?:{_WE})?going with .{{1,200}} (?:instead of|rather than) )"
            r"(?!.*\b(?:would|could|might|means)\b)",
        ),
        (TASK, rf"(?:(?:the|our|my) )?next step is to {_NOT_VAGUE}"),
        (TASK, rf"(?:{_WE})?still need to {_NOT_VAGUE}"),
    )
]


def told_in(prose: str) -> Iterator[Draft]:
    low = prose.lower()
    if not any(cue in low for cue in _CUES):
        return
    text = wording.title(prose) if len(prose) < 1000 else wording.plain(prose)
    yield from filter(None, map(_stated, _SENTENCE_END.split(text)))


def _stated(sentence: str) -> Draft | None:
    if tried := wording.tried(sentence):
        return Draft("failure", tried[0], why=tried[1] or None)
    for meaning, opening in _OPENINGS:
        if found := opening.match(sentence):
            return wording.statement(meaning, found["what"])
    return None
