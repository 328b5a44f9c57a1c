"""Smriti's own export: one event on each line."""

from collections.abc import Iterator

from smriti.importers.format import Format, Wanted
from smriti.importers.project import Origin
from smriti.importers.source import Source
from smriti.model.errors import BadInput
from smriti.model.events import Event, from_line
from smriti.model.ids import GLOBAL, is_full_id


def recognises(source: Source) -> bool:
    return any(line.has("space", "kind", "clock", "body") for line in source.head)


def origins(source: Source) -> list[Origin]:
    """The space of the first event, under the name that it was given when it was made."""
    space = next(filter(None, (line.text("space") for line in source.head)), "")
    if space != GLOBAL and not is_full_id(space):
        raise BadInput(f"`{source.name}` does not start with an event of a space.", "Export again.")
    settings = (line.child("body") for line in source.head if line.text("kind") == "setting")
    name = next((body.text("value") for body in settings if body.text("name") == "name"), "")
    return [Origin(space, name)]


def read(source: Source, wanted: Wanted) -> Iterator[Event]:
    for line, text in source.lines():
        try:
            yield from_line(text)
        except BadInput as error:
            source.report(line, error.message)


FORMAT = Format("smriti", "Smriti exports", recognises, read, origins, founds_space=True)
