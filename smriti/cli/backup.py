"""`backup`."""

import click

from smriti.actions import backups
from smriti.actions.backups import Backup
from smriti.actions.space import Caller
from smriti.cli.frame import Group, WithCaller, assume_yes
from smriti.cli.output import confirm
from smriti.model.codec import encode
from smriti.model.text import counted, listed, one_line
from smriti.render.reply import Reply, joined


@click.group(cls=Group)
def backup() -> None:
    """Copy the whole store to a file, or put such a copy back."""


@backup.command(cls=WithCaller)
@click.argument("file")
def create(caller: Caller, file: str) -> Reply:
    """Copy every space to FILE, while agents go on writing."""
    made = backups.create(caller, file)
    return Reply(f"Backed up {_contents(made)} to {made.path}", encode(made))


@backup.command(cls=WithCaller)
@click.argument("file")
@assume_yes
def restore(caller: Caller, file: str, yes: bool) -> Reply:
    """Check FILE and replace the store with it, keeping the old one."""

    def ask(found: Backup) -> None:
        confirm(f"Replace every space in {caller.db} with {_contents(found)}?", yes=yes)

    done = backups.restore(caller, file, ask)
    kept = done.kept and f"The store that it replaced is kept as {done.kept}"
    return Reply(joined(f"Restored {_contents(done)}.", kept), encode(done))


def _contents(found: Backup) -> str:
    names = f" ({one_line(listed(found.spaces, 5))})" if found.spaces else ""
    return f"{counted(found.events, 'event')} in {counted(len(found.spaces), 'space')}{names}"
