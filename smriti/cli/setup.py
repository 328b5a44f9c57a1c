"""`init`."""

import click

from smriti.actions import spaces
from smriti.actions.space import Caller
from smriti.cli import frame
from smriti.cli.frame import WithCaller
from smriti.cli.spaces import description
from smriti.render import spaces as render
from smriti.render.reply import Reply


@click.command(cls=WithCaller)
@frame.space_argument
@description
@click.option("--no-hosts", is_flag=True, expose_value=False, help="Wire no host.")
@frame.dry_run
def init(caller: Caller, description: str, dry_run: bool) -> Reply:
    """Set this project up: create its space, and attach it."""
    return render.attached(spaces.attach(caller, description, dry_run=dry_run))
