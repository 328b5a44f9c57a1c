"""The form in which an event is stored, whoever made it.

Names are printed inside lines everywhere, so they are made safe here, once. Every replica does
the same to the same event, and doing it twice changes nothing.
"""

import json

from smriti.model import codec, limits
from smriti.model.events import Event, map_strings, understood
from smriti.model.text import unbroken

_NAMES = (
    *("key", "tags", "paths", "blocked_by", "assignee", "needs", "language"),
    *("name", "task_id", "resource", "to", "files", "commits"),
)
"""The fields among an event's words that are names. All of its structure is."""


def tidied(event: Event) -> Event:
    """With no line break or control code in any name, and only numbers that JSON has."""
    # One event at the last clock must not make every later one unfit to send.
    event = event._replace(clock=min(event.clock, limits.LAST_CLOCK))
    if not understood(event):
        return event
    return event._replace(
        subject=unbroken(event.subject),
        agent=unbroken(event.agent),
        session=unbroken(event.session),
        body=_tidied(event.body, None),
        text=event.text and _tidied(event.text, _NAMES),
    )


def _tidied(spelled: str, names: tuple[str, ...] | None) -> str:
    if spelled.isprintable() and not any(odd in spelled for odd in ("\\", "NaN", "Infinity")):
        return spelled
    fields = json.loads(spelled, parse_constant=lambda _: None)
    for name in fields.keys() & (names or fields):
        fields[name] = map_strings(fields[name], unbroken)
    return codec.dumps(fields)
