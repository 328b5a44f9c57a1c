"""H-E-F objects: hypotheses, experiments and findings, as a JSON list or JSON Lines."""

from collections.abc import Iterator

from smriti.importers.fields import Fields
from smriti.importers.format import Format, Item, Latest, Wanted
from smriti.importers.source import Source
from smriti.model.ids import derived_id
from smriti.model.records import Record
from smriti.model.text import slug
from smriti.model.times import EPOCH

TOOL = "hef"
_KINDS = {"h": "hypothesis", "e": "experiment", "f": "finding"}


def recognises(source: Source) -> bool:
    return any(found.word("kind") in _KINDS and found.has("title") for found in source.head)


def read(source: Source, wanted: Wanted) -> Iterator[Item]:
    for found in source.objects():
        if found.word("kind") in _KINDS and found.text("title"):
            yield Latest(_record(found))
        else:
            number = source.place.objects
            source.report(found.line, f"Object {number} needs a `title` and a `kind` of H, E or F.")


def _record(found: Fields) -> Record:
    return Record(
        id=derived_id(TOOL, found.word("kind"), found.text("id", "title")),
        kind=_KINDS[found.word("kind")],
        text=found.text("title"),
        key=found.word("id") or slug(found.text("title")) or None,
        body=found.text("summary"),
        tags=found.strings("mode"),
        agent=found.text("author", "creator"),
        created_at=found.time("created_at", "created") or EPOCH,
    )


FORMAT = Format(TOOL, "H-E-F objects", recognises, read, travels=True)
