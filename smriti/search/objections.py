"""What one earlier record has to say against an idea, judged by their words."""

from smriti.model.records import Record
from smriti.model.statements import relate
from smriti.search.stances import Stance, overlap, specific, stance_of


def objection(text: str, record: Record, current: Record | None, *, quick: bool) -> str | None:
    idea, past = stance_of(text), stance_of(record.text)
    if record.kind == "failure":
        return "tried" if record.in_force and idea.proposes(past) else None
    if record.status == "rejected":
        return "rejected" if idea.proposes(past) else None
    if current:
        now = stance_of(current.text).favours
        dropped, gained = past.favours - now, now - past.favours
        goes_back = len(idea.favours & dropped) > len(idea.favours & gained)
        return "replaced" if goes_back and overlap(idea.favours, past.favours) else None
    relation = relate(text, record.text)
    opposes = relation.kind == "opposes" if relation else not quick and _may_clash(idea, record)
    return "decided" if record.in_force and opposes else None


def _may_clash(idea: Stance, record: Record) -> bool:
    """A reason that names what the idea chooses, where the decision does not, argues against it."""
    decided = stance_of(record.text)
    named = stance_of(record.why).names
    argued = decided.choice and specific(idea.choice & named) - decided.about
    return bool(argued and idea.favours.isdisjoint(decided.choice)) or idea.may_clash(decided)


def names_it(text: str, record: Record) -> bool:
    return bool(specific(stance_of(text).about & stance_of(record.text).names))
