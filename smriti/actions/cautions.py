"""What a writer should hear about its new records. Nothing here ever changes one."""

from collections.abc import Iterable

from smriti.actions.space import Space
from smriti.actions.writer import Outcome


def about(space: Space, outcomes: Iterable[Outcome]) -> None:
    """Run after the write has committed, so that no other writer waits for it."""
