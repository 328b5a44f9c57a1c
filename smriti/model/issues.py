"""What a review, a validation or `doctor` finds."""

from smriti.model.values import NamedTuple


class Issue(NamedTuple):
    type: str
    description: str
    ids: tuple[str, ...] = ()
    suggestion: str = ""


class HealthCheck(NamedTuple):
    name: str
    ok: bool
    message: str
    fix: str = ""
    """What to do about it. A check that passes may still have advice."""
