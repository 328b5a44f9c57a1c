"""Links and feedback as text and JSON."""

from smriti.actions.links import Linked
from smriti.actions.space import Space
from smriti.model.codec import encode
from smriti.model.records import Feedback, Record
from smriti.render.records import record_line
from smriti.render.reply import Reply


def linked(space: Space, verb: str, found: Linked) -> Reply:
    source, target = (record_line(space, record, 120) for record in (found.source, found.target))
    return Reply(f"{verb} {source}\n  {found.link.relation} {target}", encode(found.link))


def rated(space: Space, feedback: Feedback, record: Record) -> Reply:
    return Reply(f"Rated {feedback.rating}, {record_line(space, record, 120)}", encode(feedback))
