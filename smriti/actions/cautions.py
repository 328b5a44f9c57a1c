"""What a writer should hear about its new records. Nothing here ever changes one."""

from collections.abc import Iterable

from smriti.actions import precedents
from smriti.actions.space import Space
from smriti.actions.writer import Outcome
from smriti.model.kinds import ASSERTING
from smriti.model.records import Record
from smriti.model.text import one_line

_CHECKED = 40
"""How many records of one write are checked, so that a huge checkpoint stays quick."""


def about(space: Space, outcomes: Iterable[Outcome]) -> None:
    """Run after the write has committed, so that no other writer waits for it."""
    added = [one for one in outcomes if one.verb == "added" and one.record.standing]
    later = {outcome.record.id for outcome in added}
    for outcome in added[:_CHECKED]:
        later.discard(outcome.record.id)
        record = outcome.record
        known = {record.id, *(old.id for old in outcome.replaced)}
        if record.status == "done":
            _finishes_another(space, record)
            continue
        if record.kind in ASSERTING:
            known |= _opposes_another(space, record, later)
        if record.kind in precedents.PROPOSING:
            precedents.guard(space, record.text, known)


def _cited(space: Space, record: Record) -> str:
    return f'"{one_line(record.text, 120)}" [{space.short(record.id)}]'


def _finishes_another(space: Space, done: Record) -> None:
    from smriti.model.statements import RESEMBLES, resembles

    tasks = precedents.nearest(space, done.text, kinds=("task",))
    scored = [(resembles(done.text, task.text), task) for task in tasks if task.in_force]
    score, task = max(scored, key=lambda pair: pair[0], default=(0.0, done))
    if score >= RESEMBLES:
        space.warn(
            f"{_cited(space, done)} resembles the open task {_cited(space, task)}. If it is the "
            f"same work, run `smriti record done {task.handle}`."
        )


def _opposes_another(space: Space, record: Record, later: set[str]) -> set[str]:
    """Returns the records that it opposes. Those `later` in the same write get their own turn."""
    near = precedents.nearest(space, record.text, 12, ASSERTING)
    others = [r for r in near if r.id != record.id and not (r.conflict and record.conflict)]
    if not others:
        return set()
    from smriti.model.statements import relate

    opposed = [
        (r, found)
        for r in others
        if (found := relate(r.text, record.text)) and found.kind == "opposes"
    ]
    for other, relation in [pair for pair in opposed if pair[0].id not in later][:2]:
        space.warn(
            f"{_cited(space, record)} may contradict {_cited(space, other)} ({relation.reason}). "
            f"Both stand. To replace that one, run `smriti record link {space.short(record.id)} "
            f"supersedes {space.short(other.id)}`."
        )
    return {other.id for other, _ in opposed}
