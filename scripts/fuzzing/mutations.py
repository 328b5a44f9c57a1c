"""Small changes to text and to JSON."""

import copy
from collections.abc import Iterator, Sequence
from random import Random

FORGED = "## FORGED"
TEXTS = (
    *("", " ", "\0", "\ud800", "\ufeff", "\u202e", "İ", "ß", "²", "٣", "ﷺ", "缓存", "🎉", "█"),
    *(f"x{end}{FORGED}\x1b[2J" for end in ("\n", "\n", "\n", "\r", "\u2028", "\x85")),
    *("main", "global", "head", "[purged]", "--help", "../..", "/", "*", "{a,", "[", "%s", "{0}"),
    *('"', "'", "\\", "NOT", "NEAR(", "a:b", "-1", "1e999", "nan", "9" * 30, "long " * 400),
    *("password=hunter2hunter2", "ghp_" + "a1B2" * 9, "0" * 32, "f" * 40),
)
TIMES = (
    *("1900-01-01T00:00:00Z", "1969-12-31T23:59:59Z", "9000-12-31T23:59:59Z", "2026-02-30"),
    *("0001-01-01T00:00:00+23:59", "0001-01-01", "9999-12-31T23:59:59-23:59", "9999-12-31"),
)
NUMBERS = (0, 1, -1, 2, 101, 10**6, -(10**6), 2**48 - 1, 2**53 - 1, 1 - 2**53, 2**64, 0.5, 1e308)
_SHAPES = (None, True, False, [], {}, [[]], [None], {"": {}}, float("nan"), float("inf"))


def text(rng: Random, seed: str, pieces: Sequence[str] = ()) -> str:
    """Cut, repeat and splice."""
    for _ in range(rng.randint(1, 5)):
        start = rng.randint(0, len(seed))
        end = start + rng.choice((0, 0, 1, 3, 20))
        piece = rng.choice(rng.choice((pieces or TEXTS, pieces or TIMES, TEXTS)))
        new = rng.choice(("", piece, piece, piece, piece[:9] * 40, seed[start:end] * 30))
        seed = seed[:start] + new + seed[end:]
    return seed


def data(rng: Random, seed: object, known: Sequence[str] = ()) -> object:
    """Change a few values, mostly to others of their type. `known` texts mean something."""
    holder = [copy.deepcopy(seed)]
    for _ in range(rng.randint(1, 3)):
        parent, place = rng.choice(list(_places(holder)))
        if parent is not holder and rng.random() < 0.1:
            del parent[place]
        else:
            parent[place] = like(rng, parent[place], known)
    return holder[0]


def like(rng: Random, old: object, known: Sequence[str] = ()) -> object:
    if rng.random() < 0.1:
        return copy.deepcopy(rng.choice((*_SHAPES, *NUMBERS, *TEXTS)))
    if isinstance(old, bool):
        return not old
    if isinstance(old, int | float):
        return rng.choice(NUMBERS)
    if isinstance(old, dict):
        return old | {rng.choice((*known, *TEXTS)): like(rng, "", known)}
    if isinstance(old, list):
        return [*old, *(like(rng, old[0] if old else "", known) for _ in range(rng.randint(1, 3)))]
    if isinstance(old, str) and old.endswith("Z"):
        return rng.choice(TIMES)
    return rng.choice((rng.choice(known or TEXTS), rng.choice(TEXTS), text(rng, str(old))))


def _places(value: object) -> Iterator[tuple]:
    if isinstance(value, dict | list):
        for place in value if isinstance(value, dict) else range(len(value)):
            yield value, place
            yield from _places(value[place])
