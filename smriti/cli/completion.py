"""`completion`."""

import click
from click.shell_completion import get_completion_class

from smriti.actions.space import Caller
from smriti.cli.frame import WithCaller
from smriti.render.reply import Reply


@click.command(cls=WithCaller)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(_caller: Caller, shell: str) -> Reply:
    """Print the script that completes commands in a shell.

    `smriti` must be on PATH.

    \b
      eval "$(smriti completion bash)"
    """
    root = click.get_current_context().find_root().command
    completer = get_completion_class(shell)
    assert completer
    script = completer(root, {}, "smriti", "_SMRITI_COMPLETE").source()
    return Reply(script, {"script": script})
