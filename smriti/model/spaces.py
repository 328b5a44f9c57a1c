"""Spaces: one for each project."""

from datetime import datetime

from smriti.model.times import EPOCH
from smriti.model.values import NamedTuple


class SpaceInfo(NamedTuple):
    """This machine's entry for a space. Only the id means anything on another machine."""

    id: str
    name: str
    description: str = ""
    project_root: str | None = None
    created_at: datetime = EPOCH


class Alias(NamedTuple):
    """Makes two spaces one, known from then on by the id `into`."""

    id: str = ""
    space: str = ""
    into: str = ""
    agent: str = ""
    created_at: datetime = EPOCH


class Setting(NamedTuple):
    """A rule that a space sets for everyone in it. The latest for each name holds."""

    id: str = ""
    name: str = ""
    value: str = ""
    agent: str = ""
    created_at: datetime = EPOCH
