"""`current` and `metrics`."""

from smriti.actions import metrics as figures
from smriti.actions import overview
from smriti.actions.space import Space
from smriti.cli.declare import command
from smriti.cli.frame import space_argument
from smriti.render import overview as render
from smriti.render.reply import Reply


@command()
@space_argument
def current(space: Space) -> Reply:
    """See the direction, the activity, and what needs a person."""
    return render.current(space, overview.current(space))


@command()
@space_argument
def metrics(space: Space) -> Reply:
    """Count checkpoints, continuations, claims and records."""
    return render.metrics(figures.metrics(space))
