"""Erasing a record's words for good."""

import json
from collections.abc import Iterator

from smriti.actions import leases
from smriti.actions.space import Space
from smriti.model.copies import Copies
from smriti.model.events import Event, understood
from smriti.model.records import Mask, Purge, Record
from smriti.model.text import listed
from smriti.model.values import NamedTuple
from smriti.system import reports


class Purged(NamedTuple):
    id: str
    revisions: int
    copies: int
    """How many other events held its words."""


def purge(space: Space, reference: str) -> Purged:
    """Blank every revision, and mask the copies in notes, handoffs, claims and turns."""
    with space.writing() as ledger:
        record = ledger.records.find(reference)
        history = ledger.records.history(record.id)
        copies = Copies(history)
        masks: list[Mask] = []
        quoting: set[str] = set()
        for _, event in ledger.events():
            if event.subject == record.id or not understood(event):
                continue
            for mask in _masks(event, copies):
                if event.kind != "record" or mask.field in ("blocked_by", "comment"):
                    masks.append(mask)
                elif mask.field != "key":
                    quoting.add(event.subject)
        ledger.append(Purge(record=record.id, masks=tuple(masks)))
        space.database.holds_erased_text = True
        if quoting:
            others = listed(sorted(map(ledger.ids.short, quoting)), 10)
            space.warn(f"Other records hold some of the same words, and were left: {others}.")
    if (remote := leases.remote_of(space)) is not None:
        kept = "" if remote.is_server else " Git's history of the sync ref keeps the words."
        space.warn(
            f"Other machines erase it at their next sync.{kept} If it was a secret, rotate it."
        )
    space.traces.erase()
    reports.discard(space.info.id)
    return Purged(record.id, len(history), len({mask.event for mask in masks}))


def target(space: Space, reference: str) -> Record:
    with space.reading() as ledger:
        return ledger.records.find(reference)


def _masks(event: Event, copies: Copies) -> Iterator[Mask]:
    for field, value in json.loads(event.text or "{}").items():
        for item, text in enumerate(value if isinstance(value, list) else [value]):
            for start, end in copies.spans(text) if isinstance(text, str) else ():
                yield Mask(event.id, field, item, start, end)
