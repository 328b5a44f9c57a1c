"""Times are UTC everywhere; only words like `today` depend on where the reader is."""

from datetime import UTC, datetime, timedelta

from smriti.model.errors import BadInput

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
END_OF_TIME = datetime(9001, 1, 1, tzinfo=UTC)
YEARS = range(1900, END_OF_TIME.year)
"""Those that a time may have, so that no sum or difference of two overflows."""

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def iso(moment: datetime) -> str:
    """Fixed width, so that the texts sort as the times do."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def from_iso(text: str) -> datetime:
    """An ISO 8601 date or time; one without a zone is UTC. Raises ValueError."""
    moment = datetime.fromisoformat(text.strip().upper())
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError as error:
        raise ValueError(str(error)) from error


def duration(text: str) -> timedelta | None:
    """`90m`, `3d` and the like."""
    number, unit = text.strip().lower()[:-1], text.strip().lower()[-1:]
    if unit in _UNITS and len(number) <= 5 and number.replace(".", "", 1).isdecimal():
        return timedelta(seconds=float(number) * _UNITS[unit])
    return None


def moment_named(text: str, now: datetime, *, ahead: bool = False) -> datetime | None:
    """The time that `text` names, if it names one. A duration counts back unless `ahead`."""
    if (days := {"today": 0, "yesterday": 1, "tomorrow": -1}.get(text.strip().lower())) is not None:
        midnight = datetime.combine(now.astimezone().date(), datetime.min.time())
        return (midnight - timedelta(days=days)).astimezone(UTC)
    try:
        if (length := duration(text)) is not None:
            moment = now + length if ahead else now - length
        elif "-" in text[:5]:
            moment = from_iso(text)
        else:
            return None
    except (ValueError, OverflowError):
        return None
    return moment if moment.year in YEARS else None


def deadline(text: str, now: datetime) -> datetime:
    if moment := moment_named(text, now, ahead=True):
        return moment
    raise BadInput(f"`{text[:80]}` is not a time.", "Give an ISO date, or a span such as `30d`.")


def span(length: timedelta) -> str:
    """`30m`, `3h 20m` or `12d`."""
    minutes = max(0, round(length.total_seconds() / 60))
    if minutes < 60:
        return f"{minutes or '<1'}m"
    if minutes < 600 and minutes % 60:
        return f"{minutes // 60}h {minutes % 60}m"
    return f"{minutes // 60}h" if minutes < 48 * 60 else f"{minutes // 1440}d"


def ago(moment: datetime, now: datetime) -> str:
    age = now - moment
    if age < timedelta(minutes=1):
        return "just now"
    return f"on {moment:%Y-%m-%d}" if age.days >= 30 else f"{span(age).split()[0]} ago"
