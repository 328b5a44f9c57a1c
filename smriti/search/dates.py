"""The days that a query names."""

import re
from datetime import UTC, datetime, timedelta

from smriti.model.values import NamedTuple

_MONTHS = "january february march april may june july august september october november december"
_MONTH = "|".join(_MONTHS.split())
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_RELATIVE = {"today": (0, 1), "yesterday": (1, 1), "last week": (14, 14), "last month": (60, 60)}
"""How many days back each starts, and how many it lasts."""

_WRITTEN = (
    rf"\b(?:(?P<iso>{_YEAR}-\d\d-\d\d)|(?P<relative>{'|'.join(_RELATIVE)})"
    rf"|(?:(?P<before>{_DAY}) (?:of )?|(?P<cue>in|of|during|since) )?(?P<month>{_MONTH})"
    rf"(?: (?P<after>{_DAY})\b)?(?:,? ?(?P<year>{_YEAR}))?|(?:in|during) (?P<alone>{_YEAR}))\b"
)
_FADE_DAYS = 5


class Period(NamedTuple):
    start: datetime
    end: datetime

    def nearness(self, moment: datetime) -> float:
        """1 inside it, fading outside, since things are often told some days after they happen."""
        days = max(self.start - moment, moment - self.end, timedelta()) / timedelta(days=1)
        return float(2.718 ** (-days / _FADE_DAYS))

    def widened(self) -> "Period":
        margin = timedelta(days=_FADE_DAYS)
        return Period(self.start - margin, self.end + margin)


def period_in(text: str, now: datetime) -> tuple[Period | None, str]:
    """The first period that `text` names, and the text without it."""
    lower = text.lower()
    # Compiling the pattern costs more than most searches do.
    if any(cue in lower for cue in (*_MONTHS.split(), *_RELATIVE, " 19", " 20")):
        for found in re.finditer(_WRITTEN, text, re.IGNORECASE | re.ASCII):
            if period := _period(found, now):
                return period, f"{text[: found.start()]} {text[found.end() :]}"
    return None, text


def _period(found: re.Match[str], now: datetime) -> Period | None:
    try:
        if found["iso"]:
            return _days(datetime.fromisoformat(found["iso"]).replace(tzinfo=UTC), 1)
        if found["relative"]:
            back, length = _RELATIVE[found["relative"].lower()]
            midnight = now.astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
            return _days(midnight - timedelta(days=back), length)
        if found["alone"]:
            return _days(datetime(int(found["alone"]), 1, 1, tzinfo=UTC), 365)
        return _within_month(found, now)
    except ValueError:
        return None


def _within_month(found: re.Match[str], now: datetime) -> Period | None:
    day = (found["before"] or found["after"] or "").lower().rstrip("stndrh")
    if not (day or found["year"] or found["cue"]):
        return None
    month = _MONTHS.split().index(found["month"].lower()) + 1
    year = int(found["year"] or now.year - (month > now.month))
    start = datetime(year, month, int(day or 1), tzinfo=UTC)
    return _days(start, 1) if day else Period(start, (start + timedelta(days=31)).replace(day=1))


def _days(start: datetime, length: int) -> Period:
    return Period(start, start + timedelta(days=length))
