"""Bounds on input, each well above real use, so that a runaway writer is refused quickly."""

from collections.abc import Sized

from smriti.model.errors import BadInput

NOTE_BYTES = 10_000_000
TEXT_CHARS = 100_000
NAME_CHARS = 200
LIST_ITEMS = 1_000
CHECKPOINT_ITEMS = 20_000
NESTING = 32
LEASE_HOURS = 24 * 366
LAST_CLOCK = 2**48 - 1
MIN_TOKENS = 50
MAX_TOKENS = 1_000_000


def at_most(limit: int, what: str, value: Sized, hint: str = "Shorten it or split it.") -> None:
    if len(value) > limit:
        unit = {str: "characters", bytes: "bytes"}.get(type(value), "items")
        raise BadInput(f"{what} has {len(value):,} {unit}; the limit is {limit:,}.", hint)
