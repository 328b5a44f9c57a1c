"""The declared commands as click's objects: for help, completion, and lines that are not plain."""

from collections.abc import Iterable, Mapping
from typing import Any

import click

from smriti import __version__
from smriti.cli.declare import COMMON, Between, Command, Group, Parameter
from smriti.cli.frame import invoke
from smriti.model.errors import did_you_mean


class Leaf(click.Command):
    def __init__(self, name: str, command: Command) -> None:
        super().__init__(
            name, params=list(map(_parameter, command.parameters)), help=command.function.__doc__
        )
        self._command = command

    def invoke(self, ctx: click.Context) -> int:
        return invoke(self._command, ctx.params, ctx.command_path.partition(" ")[2])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        common = {parameter.name for parameter in COMMON}
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for heading, shared in (("Options", False), ("On every command", True)):
            helps = (o.get_help_record(ctx) for o in options if (o.name in common) == shared)
            with formatter.section(heading):
                formatter.write_dl([row for row in helps if row])


class Branching(click.Group):
    def __init__(self, name: str, group: Group, **settings: Any) -> None:
        super().__init__(name, help=group.about, **settings)
        self._group = group

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self._group.names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        found = self._group.get(cmd_name)
        return (
            Branching(cmd_name, found)
            if isinstance(found, Group)
            else found and Leaf(cmd_name, found)
        )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self._group.names()
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"There is no command `{args[0]}`. {did_you_mean(args[0], names)}".strip())
        return super().resolve_command(ctx, args)


class Root(Branching):
    """Its help groups the commands by purpose."""

    def __init__(self, group: Group, purposes: Mapping[str, Iterable[str]]) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
        super().__init__("smriti", group, context_settings=settings)
        self._purposes = purposes
        click.version_option(__version__, prog_name="smriti")(self)
        # The older server's scripts pass this.
        click.option("--api-url", hidden=True, expose_value=False)(self)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for purpose, names in self._purposes.items():
            found = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(purpose):
                formatter.write_dl(
                    [(n.ljust(width), c.get_short_help_str(100)) for n, c in found if c]
                )


def run(root: Root, arguments: list[str]) -> int:
    try:
        # On Windows, click would otherwise expand `src/*` and `$HOME` in stored text.
        code = root.main(arguments, "smriti", standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        return 130
    return code if isinstance(code, int) else 0


def _parameter(parameter: Parameter) -> click.Parameter:
    settings = dict(parameter.settings)
    if isinstance(kind := settings.get("type"), Between):
        settings["type"] = click.IntRange(*kind)
    elif isinstance(kind, tuple):
        settings["type"] = click.Choice(kind)
    if parameter.flags:
        return click.Option([*parameter.flags, parameter.name], **settings)
    return click.Argument([parameter.name], **settings)
