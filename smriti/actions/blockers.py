"""What tasks wait for."""

from collections.abc import Iterator

from smriti.model.errors import Refused
from smriti.model.records import Record, statement_print
from smriti.model.text import folded
from smriti.store.records import Records


def handle(records: Records, reference: str) -> str:
    """What to store for a blocker. One that is unknown is kept as a label: it may come later."""
    found = records.lookup(reference) or next(
        iter(records.saying(statement_print("task", reference))), None
    )
    return found.handle if found else reference


def refuse_cycles(records: Records, changed: list[Record]) -> None:
    """A walk without recursion, since a chain of tasks can be thousands long."""
    cleared: set[str] = set()
    for start in changed:
        if start.status != "active":
            continue
        path: dict[str, Iterator[str]] = {folded(start.handle): iter(start.blocked_by)}
        while path:
            following = next(path[next(reversed(path))], None)
            if following is None:
                cleared.add(path.popitem()[0])
            elif (name := folded(following)) == folded(start.handle):
                raise Refused(
                    f"That would make a cycle: {' waits for '.join([*list(path)[:12], name])}.",
                    "Remove one of those blockers.",
                )
            elif name not in cleared and name not in path:
                blocker = records.lookup(following)
                path[name] = iter(blocker.blocked_by if blocker else ())
