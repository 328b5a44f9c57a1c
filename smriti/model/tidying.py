"""The two things that are mended in an event before it is stored, since they would harm others.

Every replica does the same to the same event, and doing it twice changes nothing.
"""

import json

from smriti.model import codec, limits
from smriti.model.events import Event


def tidied(event: Event) -> Event:
    return event._replace(
        # One event at the last clock must not make every later one unfit to send.
        clock=min(event.clock, limits.LAST_CLOCK),
        body=_finite(event.body),
        text=event.text and _finite(event.text),
    )


def _finite(spelled: str) -> str:
    """Python's JSON has NaN and Infinity. SQLite's fails any query that meets one."""
    if "NaN" not in spelled and "Infinity" not in spelled:
        return spelled
    return codec.dumps(json.loads(spelled, parse_constant=lambda _: None))
