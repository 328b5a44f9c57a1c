"""Typed edges: between two records, or from a record to evidence outside."""

from datetime import datetime
from typing import NamedTuple

from smriti.model.times import EPOCH


class Link(NamedTuple):
    id: str = ""
    source: str = ""
    relation: str = ""
    target: str = ""
    comment: str = ""
    agent: str = ""
    created_at: datetime = EPOCH


class Evidence(NamedTuple):
    """Something outside that backs a record, and enough about it to tell when it has changed."""

    id: str = ""
    record: str = ""
    kind: str = ""
    """One of: file, commit, test, tracker, url."""
    ref: str = ""
    """A path from the top of the repository, a commit, a command, `mlflow:RUN` or a URL."""
    lines: tuple[int, ...] = ()
    """The first and last line cited, or nothing for a whole file."""
    digest: str = ""
    """A hash of what was cited: the lines, the tree that a test ran on, or the tracker's run."""
    anchor: str = ""
    """A hash that helps to find cited lines again after they move."""
    commit: str | None = None
    exit_code: int | None = None
    summary: str = ""
    agent: str = ""
    created_at: datetime = EPOCH


class Unlink(NamedTuple):
    """Withdraws a link or a piece of evidence."""

    id: str = ""
    link: str = ""
    agent: str = ""
    created_at: datetime = EPOCH
