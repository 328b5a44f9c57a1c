"""Times as programs write them and as people type them."""

import re
from datetime import UTC, datetime, timedelta

from smriti.model.errors import BadInput
from smriti.model.times import EPOCH, from_iso

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_FILLERS = {"on", "at", "of", "st", "nd", "rd", "th", "t", "utc", "gmt", "z"}
_CLOCK = (
    r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s*(?:([ap])\.?m\b\.?)?"
    r"\s*(?:utc|gmt|z)?\s*(?:([+-])(\d\d):?(\d\d)?\b)?"
)
_HINT = "Write it like 2026-01-31T09:00:00Z."


def moment(value: object) -> datetime:
    """The time that `value` spells. One without a zone is UTC; an ambiguous one is refused."""
    try:
        found = _parsed(str(value).strip()[:100])
    except (ValueError, OverflowError):
        found = None
    if found is None or not 1900 <= found.year <= 9000:
        raise BadInput(f"`{str(value)[:60]}` is not a time.", _HINT)
    return found


def _parsed(text: str) -> datetime:
    whole = text.partition(".")[0]
    if whole.isdecimal() and len(whole) >= 9:
        return _since_epoch(float(text))
    try:
        return from_iso(text)
    except ValueError:
        return _typed(text.lower())


def _since_epoch(count: float) -> datetime:
    while 1e11 < count < 1e20:  # Milliseconds, microseconds or nanoseconds.
        count /= 1000
    return EPOCH + timedelta(seconds=count)


def _typed(text: str) -> datetime:
    clock = re.search(_CLOCK, text)
    if clock is None:
        return _day(text)
    hour, minute, second, fraction, half, sign, zone_hours, zone_minutes = clock.groups("")
    day = _day(f"{text[: clock.start()]} {text[clock.end() :]}")
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    local = day.replace(hour=hours, minute=int(minute), second=int(second or 0))
    zone = timedelta(hours=int(zone_hours or 0), minutes=int(zone_minutes or 0))
    return local + timedelta(seconds=float(f"0.{fraction}0")) - (-zone if sign == "-" else zone)


def _day(text: str) -> datetime:
    numbers = re.findall(r"\d+", text)
    words = [w[:3] for w in re.findall(r"[a-z]+", text) if w not in _FILLERS]
    months = [_MONTHS.index(word) + 1 for word in words if word not in _WEEKDAYS]
    (year,) = (number for number in numbers if len(number) == 4)
    first, second = months + [int(number) for number in numbers if len(number) != 4]
    if months or numbers[0] == year or second > 12 or first == second:
        return datetime(int(year), first, second, tzinfo=UTC)
    if first > 12:
        return datetime(int(year), second, first, tzinfo=UTC)
    raise BadInput(f"In `{text.strip()}` the day cannot be told from the month.", _HINT)
