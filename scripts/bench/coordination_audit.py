"""The five counters of the coordination benchmark, worked out from what the workers were told.

A worker notes the machine's monotonic clock before and after each call. One call is *before*
another only if it was answered before the other was made. Calls that overlap may take effect in
either order, and one that was cut off by a kill may or may not have taken effect, so nothing is
ever concluded from those. The store's own idea of order is not consulted.

Each counter comes with the number of cases that it examined, since 0 of 0 proves nothing.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Call(NamedTuple):
    """One line of a worker's journal. A version is one text of a decision, named `KEY/MARK`."""

    session: str
    verb: str
    start: float
    ends: str = ""
    """The claim that it asks to finish, abandon or take over."""
    end: float = math.inf
    code: int | None = None
    """The exit code; None if the worker was killed first."""
    error: str = ""
    wrote: tuple[str, ...] = ()
    """What the store must hold from now on, each as `holdings` in coordination.py spells it."""
    claim: str = ""
    lock: str = ""
    """The task or resource of the claim that was granted."""
    finished: str = ""
    decided: str = ""
    shown: tuple[str, ...] = ()
    """The versions that the reply gave as current, in its text or in a correction."""
    corrected: tuple[str, ...] = ()
    """The versions that a correction withdrew."""


class Count(NamedTuple):
    faults: int
    cases: int


def double_claims(calls: list[Call]) -> Count:
    """Claims granted while another surely held the same thing, or after the task was finished,
    and claims that were ended twice (a holder's `done` as well as a rival's takeover).

    A claim is surely held from its answer until the first attempt to end it that was not refused.
    """
    until = _earliest((c.ends, c.start) for c in calls if c.ends and not c.code)
    finished = _earliest((c.finished, c.end) for c in calls if c.finished)
    granted = sorted((c for c in calls if c.claim), key=lambda c: c.end)
    held: defaultdict[str, float] = defaultdict(float)
    faults = set()
    for call in granted:
        if call.end < min(held[call.lock], until[call.claim]) or finished[call.lock] < call.start:
            faults.add(call.claim)
        held[call.lock] = max(held[call.lock], until[call.claim])
    endings = Counter(c.ends for c in calls if c.ends and c.code == 0)
    return Count(len(faults | {claim for claim, n in endings.items() if n > 1}), len(granted))


def writes_lost(calls: list[Call], holdings: set[str]) -> Count:
    """Writes that were answered with success, of which any part is absent afterwards."""
    writes = [call.wrote for call in calls if call.wrote]
    return Count(sum(not holdings.issuperset(wrote) for wrote in writes), len(writes))


def replaced_served(calls: list[Call]) -> Count:
    """Versions given as current by a call that was made after they had surely been replaced."""
    replaced = _replaced_at(calls)
    served = [replaced[version] < call.start for call in calls for version in call.shown]
    return Count(sum(served), len(served))


def corrections_missed(calls: list[Call]) -> Count:
    """A session that was shown a version, or wrote it, is owed a correction of it.

    That falls due with its first successful call made after the version was surely replaced. Only
    writing that key itself in the meantime lets the product off; a newer brief does not.
    """
    replaced, missed, owed = _replaced_at(calls), 0, 0
    answered = sorted((c for c in calls if c.code == 0), key=lambda c: (c.session, c.start))
    for _, session in itertools.groupby(answered, lambda call: call.session):
        believed: set[str] = set()
        for call in session:
            told = believed.intersection(call.corrected)
            believed = {v for v in believed - told if _key(v) != _key(call.decided)}
            overdue = {version for version in believed if replaced[version] < call.start}
            missed, owed = missed + len(overdue), owed + len(overdue) + len(told)
            believed = (believed - overdue).union(call.shown, filter(None, [call.decided]))
            believed.difference_update(call.corrected)
    return Count(missed, owed)


def lock_errors(calls: list[Call]) -> Count:
    """Calls that failed because the store was locked or busy."""
    answered = [call for call in calls if call.code is not None]
    return Count(sum(map(_locked_out, answered)), len(answered))


def other_errors(calls: list[Call]) -> list[str]:
    """Every other failure, except for losing a race and being told so."""
    failed = (call for call in calls if call.code not in (None, 0, 3) and not _locked_out(call))
    return [c.error for c in failed if not (c.verb == "claim takeover" and "already" in c.error)]


def _locked_out(call: Call) -> bool:
    return call.code not in (0, 3) and any(word in call.error for word in ("locked", "busy"))


def _replaced_at(calls: list[Call]) -> defaultdict[str, float]:
    """For each version, the first answer to a write of its key that was made after it existed."""
    existed = _earliest((v, call.end) for call in calls for v in (*call.shown, call.decided) if v)
    writes = defaultdict(list)
    for call in calls:
        writes[_key(call.decided)].append(call)
    return _earliest(
        (version, write.end)
        for version, since in existed.items()
        for write in writes[_key(version)]
        if write.start > since
    )


def _key(version: str) -> str:
    return version.partition("/")[0]


def _earliest(moments: Iterable[tuple[str, float]]) -> defaultdict[str, float]:
    first: defaultdict[str, float] = defaultdict(lambda: math.inf)
    for name, moment in moments:
        first[name] = min(first[name], moment)
    return first
