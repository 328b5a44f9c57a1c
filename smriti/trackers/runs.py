"""A tracker's run, in the one shape that every tracker is read into."""

import math
from datetime import datetime
from typing import Protocol

from smriti.model import codec
from smriti.model.ids import derived_id
from smriti.model.secrets import REDACTED
from smriti.model.text import listed, one_line
from smriti.model.values import NamedTuple

MOST_ARTIFACTS = 200

Number = float | str
"""NaN and the infinities are text, since JSON has no such numbers."""

_SECRET_NAMES = ("secret", "password", "passwd", "apikey", "accesskey", "privatekey", "credential")
_LABELS = ("mlflow.runName", "mlflow.note.content")


class Artifact(NamedTuple):
    path: str
    size: int | None = None


class Dataset(NamedTuple):
    name: str
    digest: str = ""
    context: str = ""


class Point(NamedTuple):
    step: int
    value: Number
    at: datetime | None = None


class Run(NamedTuple):
    ref: str
    """`mlflow:ID` or `trackio:PROJECT/ID`."""
    name: str
    experiment: str
    metrics: dict[str, Number]
    """The latest value of each."""
    params: dict[str, str]
    tags: dict[str, str]
    status: str = ""
    """running, scheduled, finished, failed, killed or deleted; empty if the tracker keeps none."""
    url: str = ""
    started_at: datetime | None = None
    ended_at: datetime | None = None
    datasets: tuple[Dataset, ...] = ()
    artifacts: tuple[Artifact, ...] = ()

    @property
    def under_way(self) -> bool:
        return self.status in ("running", "scheduled")

    @property
    def digest(self) -> str:
        """Changes with the run's inputs and results, but not when it is renamed or annotated."""
        tags = {name: value for name, value in self.tags.items() if name not in _LABELS}
        files = sorted(self.datasets), sorted(self.artifacts, key=lambda found: found.path)
        facts = (self.status, self.metrics, self.params, tags, files)
        return derived_id(codec.dumps(codec.encode(facts)))

    @property
    def summary(self) -> str:
        name = f"{self.name} ({self.status})" if self.status else self.name
        metrics = [f"{key} {shown(value)}" for key, value in sorted(self.metrics.items())]
        return one_line(f"{name}: {listed(metrics, 6) or 'no metrics'}", 400)


class Tracker(Protocol):
    """Read-only access. A run is named by what follows the colon in its ref."""

    @property
    def address(self) -> str:
        """Where the runs are kept, with no credential in it."""

    def get(self, run: str) -> Run: ...

    def search(self, experiments: list[str], where: str, order: list[str], limit: int) -> list[Run]:
        """Newest first, without artifacts. No experiment named means all of them."""

    def history(self, run: str, metric: str) -> list[Point]: ...

    def artifacts(self, run: str, limit: int) -> list[Artifact]: ...


def number(value: float | str) -> Number:
    parsed = float(value)
    return parsed if math.isfinite(parsed) else codec.dumps(parsed)


def shown(value: Number) -> str:
    return value if isinstance(value, str) else f"{value:.6g}"


def masked(settings: dict[str, str]) -> dict[str, str]:
    """Hides each value whose name says that it is a secret. `max_tokens` does not say so."""
    return {name: REDACTED if _is_secret(name) else text for name, text in settings.items()}


def _is_secret(name: str) -> bool:
    letters = "".join(filter(str.isalpha, name.lower()))
    return letters.endswith("token") or any(word in letters for word in _SECRET_NAMES)
