"""`show` and `changes`."""

from smriti.actions import changes as history
from smriti.actions import showing
from smriti.actions.space import Space
from smriti.cli import frame
from smriti.cli.declare import command, option
from smriti.render import changes as render
from smriti.render.reply import Reply
from smriti.render.showing import anything


@command()
@frame.reference
def show(space: Space, reference: str) -> Reply:
    """Show anything whole, by its key or id."""
    return anything(space, showing.find(space, reference))


@command()
@option("--since", metavar="WHEN", default="last-session", help="Default: last-session.")
@frame.bounded(40)
def changes(space: Space, since: str, limit: int | None) -> Reply:
    """List what was added, replaced, finished and reopened.

    WHEN is a checkpoint id, an ISO date or time, 90m, 3d, today, yesterday or last-session.
    """
    return render.listing(space, history.since(space, since, limit))
