"""A seeded fuzzer. A target is a function that makes one mutated input and uses it."""

import contextlib
import random
import signal
import time
import traceback
from collections.abc import Callable, Iterable, Iterator

from fuzzing import events, parsers
from fuzzing.lab import Finding, Lab
from smriti.model.errors import SmritiError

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
    "events": events.whole_way,
}
_STALL_SECONDS = 10


def campaign(
    lab: Lab, target: Target, seeds: Iterable[int], seconds: float = float("inf")
) -> tuple[int, list[str]]:
    """How many rounds were run, and the first finding of each kind."""
    findings: dict[object, str] = {}
    rounds, deadline = 0, time.process_time() + seconds
    for seed in seeds:
        if time.process_time() > deadline:
            break
        rounds += 1
        try:
            with contextlib.suppress(SmritiError), _watchdog():
                target(lab, random.Random(seed))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[-4:]
            kind = error.args[0] if isinstance(error, Finding) else (type(error), *frames[-1][:2])
            places = "".join(traceback.format_list(frames))
            findings.setdefault(kind, f"Seed {seed}: {error!r:.900}\n{places}")
    return rounds, list(findings.values())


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
