"""Finding a record's words where they were copied: in notes, handoffs and turns."""

import re
from collections.abc import Iterable

from smriti.model.records import Record
from smriti.model.text import MASK

_WORDS_A_PHRASE = 60


class Copies:
    """Matches the words in any letter case, and through any markup or punctuation between them."""

    def __init__(self, revisions: Iterable[Record]) -> None:
        phrases = {
            tuple(words[start : start + _WORDS_A_PHRASE])
            for record in revisions
            if not record.purged
            for text in _wordings(record)
            if (words := re.findall(r"[^\W_]+", text))
            for start in _starts(len(words))
        }
        self._patterns = [
            re.compile(r"(?<![a-z0-9])" + r"[\W_]{0,40}".join(words) + r"(?![a-z0-9])", re.I)
            for words in phrases
        ]
        self.clues = sorted({max(words, key=len) for words in phrases})
        """Every copy holds one of these."""

    def spans(self, text: str) -> list[tuple[int, int]]:
        return sorted({found.span() for p in self._patterns for found in p.finditer(text)})

    def masked(self, text: str) -> str:
        for start, end in self.spans(text):
            text = text[:start] + MASK * (end - start) + text[end:]
        return text


def _wordings(record: Record) -> list[str]:
    """A short line of a body, such as `else:`, is too common to count as a copy by itself."""
    lines = [line for line in (*record.body.split("\n"), *record.steps) if len(line.strip()) >= 12]
    generated = [record.key] if record.kind == "task" and record.key else []
    return [record.text, record.why, record.body, *lines, *generated]


def _starts(length: int) -> set[int]:
    """Where to cut a long text into phrases. The last overlaps, so that none is short."""
    return {*range(0, length - _WORDS_A_PHRASE, _WORDS_A_PHRASE), max(0, length - _WORDS_A_PHRASE)}
