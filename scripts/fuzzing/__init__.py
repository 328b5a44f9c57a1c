"""A seeded fuzzer. A target is a function that makes one mutated input and uses it."""

import contextlib
import random
import signal
import traceback
from collections.abc import Callable, Iterable, Iterator

from fuzzing import events, parsers
from fuzzing.lab import Finding, Lab

Target = Callable[[Lab, random.Random], None]

TARGETS: dict[str, Target] = {
    "notes": parsers.notes,
    "checkpoints": parsers.checkpoints,
    "hooks": parsers.hooks,
    "times": parsers.times,
    "queries": parsers.queries,
    "outbox": parsers.outbox,
    "mcp": parsers.mcp,
    "fold": events.fold,
    "forgery": events.forgery,
    "events": events.whole_way,
}
_STALL_SECONDS = 10


def findings(lab: Lab, target: Target, seeds: Iterable[int]) -> Iterator[str]:
    """The first of each kind, from one round for each seed."""
    known = set()
    for seed in seeds:
        try:
            with _watchdog():
                target(lab, random.Random(seed))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[-4:]
            kind = error.args[0] if isinstance(error, Finding) else (type(error), *frames[-1][:2])
            if kind not in known:
                known.add(kind)
                yield f"Seed {seed}: {error!r:.900}\n{''.join(traceback.format_list(frames))}"


@contextlib.contextmanager
def _watchdog() -> Iterator[None]:
    def stalled(*_: object) -> None:
        raise Finding("It stalled.")

    signal.signal(signal.SIGVTALRM, stalled)
    signal.setitimer(signal.ITIMER_VIRTUAL, _STALL_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
