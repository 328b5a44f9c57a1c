"""`export`."""

import io
import json
import os
import sys

from smriti.actions import export as exporting
from smriti.actions.space import Space
from smriti.cli.declare import command, option
from smriti.cli.frame import space_argument, wants_json
from smriti.model.errors import Refused
from smriti.model.text import counted
from smriti.render.reply import Reply
from smriti.system import files


@command()
@space_argument
@option("-o", "--output", default="-", metavar="FILE", help="Default: standard output.")
def export(space: Space, output: str) -> Reply:
    """Write a space's events as JSON Lines, which `import` reads back."""
    if output != "-":
        if os.path.realpath(output) == os.path.realpath(space.caller.db):
            raise Refused("That file is the store itself.", "Choose another.")
        with files.replacing(output, mode=0o600) as file:
            events = exporting.export(space, file)
        data = {"path": os.path.abspath(output), "exported": events}
        return Reply(f"Exported {counted(events, 'event')} to {output}", data)
    if not wants_json():
        exporting.export(space, sys.stdout)
        return Reply("", {})
    events = exporting.export(space, lines := io.StringIO())
    return Reply(
        "", {"exported": events, "events": list(map(json.loads, lines.getvalue().split("\n")[:-1]))}
    )
