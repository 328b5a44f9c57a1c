"""Folds a purge, the one thing that changes a stored event. Only words go; structure stays.

Masks keep a text's length, so they can be applied twice and in any order.
"""

import json
from collections.abc import Callable
from functools import partial

from smriti.model import codec
from smriti.model.copies import Copies
from smriti.model.events import FORMAT, Event, understood
from smriti.model.records import Purge, Record
from smriti.model.text import MASK
from smriti.store import index
from smriti.store.fold.pending import Pending
from smriti.store.rows import EVENT, Rows

_ABOUT_A_RECORD = ("record", "feedback", "link", "evidence")


def purge(pending: Pending, _seq: int, _event: Event, value: Purge) -> None:
    rows = pending.rows
    _mask_turns(rows, value.record)
    for mask in value.masks:
        rows.put("masks", *mask)
    for seq in rows.column(
        """SELECT seq FROM events WHERE subject = :record AND home = :home UNION
           SELECT seq FROM json_each(:masked) m CROSS JOIN events e ON e.id = m.value
           WHERE e.home = :home""",
        record=value.record,
        masked=json.dumps([mask.event for mask in value.masks]),
    ):
        rewrite(pending, seq, partial(surviving_text, rows))


def surviving_text(rows: Rows, event: Event) -> str | None:
    """An event's words after every purge that this space knows of."""
    if event.text is None:
        return None
    if event.kind in _ABOUT_A_RECORD and rows.one(
        f"""SELECT 1 FROM events
            WHERE subject = :id AND home = :home AND kind = 'purge' AND v <= {FORMAT}""",
        id=event.subject,
    ):
        return None
    masks = rows.run(
        "SELECT field, item, start, stop FROM masks WHERE home = :home AND event = :id", id=event.id
    ).fetchall()
    if not masks:
        return event.text
    words = json.loads(event.text)
    for field, item, start, stop in masks:
        holder, place = (words[field], item) if type(words.get(field)) is list else (words, field)
        present = place in holder if holder is words else 0 <= item < len(holder)
        if present and isinstance(text := holder[place], str) and 0 <= start <= stop:
            holder[place] = text[:start] + MASK * len(text[start:stop]) + text[stop:]
    return codec.dumps(words)


def rewrite(pending: Pending, seq: int, words: Callable[[Event], str | None]) -> None:
    rows = pending.rows
    old = Event(*rows.run(f"SELECT {EVENT} FROM events e WHERE seq = :seq", seq=seq).fetchone())
    new = old._replace(text=words(old))
    if new == old:
        return
    rows.run("UPDATE events SET text = :text WHERE seq = :seq", text=new.text, seq=seq)
    if understood(old):
        index.remove(rows.conn, seq, old)
        index.add(rows.conn, seq, new)
    pending.rewritten.insert(0, (seq, new))


def _mask_turns(rows: Rows, record_id: str) -> None:
    """Turns never sync, so each machine finds the copies in its own."""
    from smriti.store.turns import Turns

    copies = Copies(rows.about(record_id, Record))
    for clue in copies.clues:
        Turns(rows.conn, rows.home).rewrite(copies.masked, clue)
