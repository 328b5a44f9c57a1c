"""A space's events as JSON Lines, which `import` reads back."""

from typing import TextIO

from smriti.actions.space import Space
from smriti.model.events import to_line


def export(space: Space, file: TextIO) -> int:
    """Write one consistent picture, however many agents are writing. Returns the count."""
    written = 0
    with space.reading() as ledger:
        for _, event in ledger.events():
            file.write(to_line(event) + "\n")
            written += 1
    return written
