"""`checkpoint review`."""

from smriti.actions import checkpoint_review
from smriti.actions.space import Space
from smriti.cli import frame
from smriti.cli.declare import command
from smriti.render import upkeep as render
from smriti.render.reply import Reply


@command()
@frame.reference
@frame.bounded(10)
def review(space: Space, reference: str, limit: int | None) -> Reply:
    """Look for contradictions and loose ends at a checkpoint.

    It finds contradictions, questions already answered, unused entities and decisions without a
    reason.
    """
    return render.review(space, checkpoint_review.review(space, reference), limit)
