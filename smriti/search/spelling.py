"""What a word that occurs nowhere may have been meant as."""

from smriti.store.postings import Postings

_SHORTEST = 4
_TWO_SLIPS_FROM = 9
_MOST_STEMS = 8
_LARGE = 50_000
"""Listing an index's terms reads all of their rows, so a large one is asked for fewer."""


def corrected(word: str, postings: Postings) -> str | None:
    """The indexed word one slip of the fingers away, or two for a long word."""
    if len(word) < _SHORTEST or not word.isalpha():
        return None
    start = 1 if postings.size < _LARGE else 3
    stems = [stem for stem in postings.stems(word[:start]) if _could_be(word, stem)]
    stems.sort(key=lambda stem: (len(set(stem) ^ set(word)), abs(len(stem) - len(word))))
    spellings = {s for stem in stems[:_MOST_STEMS] for s in postings.spellings(stem)}
    near = sorted(spelling for spelling in spellings if _is_slip(word, spelling))
    return _nearest(word, near) if near else None


def _could_be(word: str, stem: str) -> bool:
    return -2 <= len(word) - len(stem) <= 6 and len(stem) > 2 and len(set(stem) - set(word)) <= 1


def _is_slip(word: str, spelling: str) -> bool:
    """A cheap test that spares most searches the import of rapidfuzz.

    Changing a letter of a short word mostly makes another real word, so there only a swap counts.
    """
    if len(word) < 6:
        return sorted(word) == sorted(spelling) or (
            len(word) == 5 and set(word) <= set(spelling) and len(spelling) == 6
        )
    return abs(len(word) - len(spelling)) <= 1 and len(set(word) ^ set(spelling)) <= 2


def _nearest(word: str, spellings: list[str]) -> str | None:
    from rapidfuzz.distance import OSA

    slips, nearest = min((OSA.distance(word, spelling), spelling) for spelling in spellings)
    return nearest if slips <= 1 + (len(word) >= _TWO_SLIPS_FROM) else None
