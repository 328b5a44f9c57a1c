"""What a review or a validation finds."""

from typing import NamedTuple


class Issue(NamedTuple):
    type: str
    description: str
    ids: tuple[str, ...] = ()
    suggestion: str = ""
