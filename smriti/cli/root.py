"""The `smriti` command: which commands there are, and how a failure leaves the program."""

import contextlib
import importlib
import os
import sys

import click

from smriti import __version__
from smriti.cli.output import complain
from smriti.model.errors import SmritiError, did_you_mean

# Each command is `MODULE` or `MODULE:NAME` in this package, imported only when it is used.
COMMANDS = {
    "Set up": {
        "init": "setup",
        "quickstart": "quickstart",
        "attach": "spaces",
        "space": "spaces",
        "doctor": "doctor",
        "skills": "setup",
        "uninstall": "setup",
        "completion": "completion",
    },
    "Read": {
        "state": "briefs",
        "current": "overview",
        "context": "recall",
        "frontier": "briefs",
        "recall": "recall",
        "why": "recall",
        "check": "recall",
        "changes": "history",
        "show": "history",
        "report": "report",
    },
    "Write": {
        "checkpoint": "checkpoints",
        "record": "records",
        "handoff": "handoffs",
    },
    "Work in parallel": {
        "claim": "claims",
        "worktree": "worktrees",
        "radar": "worktrees",
        "fork": "branches",
        "branch": "branches",
        "compare": "branches",
        "merge": "branches",
        "restore": "branches",
    },
    "Keep it trustworthy": {
        "evidence": "evidence",
        "tracker": "trackers",
        "conflicts": "conflicts",
        "resolve": "conflicts",
        "validate": "upkeep",
        "compact": "upkeep",
    },
    "See who did what": {
        "session": "sessions",
        "agent": "sessions",
        "metrics": "overview",
        "usage": "usage",
    },
    "Move data": {
        "import": "importing:import_",
        "export": "export",
        "sync": "sync",
        "backup": "backup",
    },
    "Connect": {
        "mcp": "mcp",
        "hook": "setup",
        "chat": "chat",
    },
}
_PLACES = {name: place for commands in COMMANDS.values() for name, place in commands.items()}


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in _PLACES if self.get_command(ctx, name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _PLACES:
            return None
        module, _, name = _PLACES[cmd_name].partition(":")
        if not os.path.exists(os.path.join(os.path.dirname(__file__), f"{module}.py")):
            return None
        command: click.Command | None = getattr(
            importlib.import_module(f"smriti.cli.{module}"), name or cmd_name, None
        )
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _PLACES and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"There is no command `{args[0]}`. {did_you_mean(args[0], _PLACES)}".strip())
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _PLACES))
        for purpose, names in COMMANDS.items():
            found = ((name, self.get_command(ctx, name)) for name in names)
            rows = [
                (n.ljust(width), c.get_short_help_str(formatter.width - 16)) for n, c in found if c
            ]
            with formatter.section(purpose):
                formatter.write_dl(rows or [("", "")])


@click.group(
    cls=Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="smriti")
@click.option("--api-url", hidden=True, expose_value=False)  # The older server's scripts pass it.
def smriti() -> None:
    """One shared, current picture for every coding agent on a project.

    \b
      smriti quickstart                  # a three-minute tour
      smriti init                        # set up this repository
      smriti state                       # read the brief
      smriti claim next                  # take a ready task
      smriti record add decision "Use Redis" --key cache --why "Shared by all workers"
      smriti checkpoint create --extract < NOTES.md
      smriti handoff "Limiter works" --next "Test a restart"
    """


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit code."""
    try:
        # Without this, click would expand `src/*` and `$HOME` in stored text on Windows.
        code = smriti.main(arguments, "smriti", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except SmritiError as error:
        complain(error)
        return error.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return 130
    except BrokenPipeError:
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        complain(SmritiError(f"{error.strerror or error}{place}.", "Check the path and the disk."))
        return 1
    return code if isinstance(code, int) else 0
