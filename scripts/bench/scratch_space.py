"""A throwaway space for a benchmark."""

import contextlib
import tempfile
from collections.abc import Iterator

from smriti.actions import spaces
from smriti.actions.opening import caller_from, open_space
from smriti.actions.space import Space

NAME = "bench"


@contextlib.contextmanager
def scratch_space() -> Iterator[Space]:
    with tempfile.TemporaryDirectory() as folder:
        caller = caller_from(space=NAME, agent="bench", db=f"{folder}/store.db", folder=folder)
        spaces.create(caller, NAME)
        with open_space(caller) as space:
            yield space
