"""How alike in meaning each row is to a query, from embeddings, in plain Python."""

import heapq
import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import mul

from smriti.search.engine import Alike
from smriti.search.matching import Likeness
from smriti.store.vectors import Packed, Vectors

WEIGHT = 0.5
MARGIN = 0.05
"""How far above chance a row must be, as a share of the way from there to a perfect match."""
CLEAR, CLEAR_GROWTH = 0.22, 0.06
"""How far the best row must be for meaning alone to answer, and how much further for ten times
as many rows, since the best of many is nearer by luck."""

# Models disagree on the cosine of unrelated texts: near 0.1 for some, 0.75 for others. These
# texts are about nothing that anyone records, so a query's cosine with them shows what chance is.
UNRELATED = (
    "The tide went out a little after noon.",
    "Basalt forms when lava cools quickly.",
    "A sonnet has fourteen lines.",
    "Saturn's rings are mostly ice.",
    "The treaty was signed in the old town hall.",
)

_NEAREST = 300
_LEAST_SPREAD = 0.3
_MULTIPLICATIONS = 1_000_000
"""What exact comparison may cost. Beyond it, signs choose the rows that are worth comparing."""


def packed(vector: Sequence[float]) -> Packed:
    """A byte for each dimension. Scale is dropped, since a cosine does not depend on it."""
    scale = 127 / (max(map(abs, vector)) or 1)
    bits = int("".join("1" if value > 0 else "0" for value in vector), 2)
    values = array("b", [round(value * scale) for value in vector])
    return Packed(bits.to_bytes((len(vector) + 7) // 8), values.tobytes())


class Probe:
    """A query's vector."""

    def __init__(self, vector: Sequence[float], unrelated: Iterable[Sequence[float]]) -> None:
        length = math.hypot(*vector) or 1
        self._unit = [value / length for value in vector]
        self._signs = int.from_bytes(packed(vector).signs)
        chance = sorted(map(self._cosine, unrelated))
        self._chance = min(chance[len(chance) // 2], 0.999)

    def scores(self, stored: Vectors, unsaved: Mapping[int, Packed]) -> dict[int, float]:
        """From 0 at chance to 1, for the rows that are above chance."""
        nearest = heapq.nsmallest(
            _MULTIPLICATIONS // len(self._unit),
            stored.signs(),
            key=lambda row: (int.from_bytes(row[1]) ^ self._signs).bit_count(),
        )
        rows = chain(
            stored.values([seq for seq, _ in nearest]),
            ((seq, vector.values) for seq, vector in unsaved.items()),
        )
        scores = ((seq, self._above_chance(array("b", values).tolist())) for seq, values in rows)
        return {seq: score for seq, score in scores if score > MARGIN}

    def _above_chance(self, vector: Sequence[float]) -> float:
        return (self._cosine(vector) - self._chance) / (1 - self._chance)

    def _cosine(self, vector: Sequence[float]) -> float:
        return float(sum(map(mul, self._unit, vector)) / (math.hypot(*vector) or 1))


def blend(events: Mapping[int, float], turns: Mapping[int, float]) -> Alike:
    scores = [*events.values(), *turns.values()] or [0.0]
    faint = max(scores) < CLEAR + CLEAR_GROWTH * math.log10(len(scores))
    return Alike(_likeness(events), _likeness(turns), faint)


def _likeness(scores: Mapping[int, float]) -> Likeness | None:
    """The nearest rows, scaled so that a clear best is 1, as the scores of words are."""
    nearest = heapq.nlargest(_NEAREST, scores.items(), key=lambda row: row[1])
    if not nearest:
        return None
    least = nearest[-1][1] if len(nearest) == _NEAREST else MARGIN
    spread = max(nearest[0][1] - least, _LEAST_SPREAD)
    return Likeness({seq: (score - least) / spread for seq, score in nearest}, WEIGHT)
