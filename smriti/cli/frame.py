"""What every command shares: the common options, an open space, and one way to reply."""

import importlib
from collections.abc import Callable
from typing import Any, TypeVar

import click

from smriti.actions.opening import caller_from, open_space
from smriti.actions.space import Caller
from smriti.cli.output import emit
from smriti.model.errors import Misuse
from smriti.render.reply import Reply, delivered
from smriti.system import files

F = TypeVar("F", bound=Callable[..., Any])


class Common(click.Option):
    """An option that every command has."""


_COMMON = (
    Common(["--space", "space_option"], metavar="NAME", help="Default: this project's space."),
    Common(["--branch", "on_branch"], metavar="NAME", help="A branch of reasoning. Default: main."),
    Common(["--agent"], metavar="NAME", help="Default: the host's name, else the user's."),
    Common(["--session"], metavar="ID", help="Default: the host's id for this conversation."),
    Common(["--db"], metavar="FILE", help="Default: ~/.smriti/store.db."),
    Common(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
)


class WithCaller(click.Command):
    """A command whose function takes a Caller first, and returns a Reply or None."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        own = {flag for param in self.params for flag in param.opts}
        self.params += [option for option in _COMMON if option.opts[0] not in own]

    def invoke(self, ctx: click.Context) -> int:
        arguments = dict(ctx.params)
        as_json = arguments.pop("as_json")
        named = {arguments.pop(name, None) for name in ("space_argument", "space_option")} - {None}
        if len(named) > 1:
            raise Misuse("Two different spaces are named.", "Give SPACE or --space, not both.")
        caller = caller_from(
            space=next(iter(named), None),
            branch=arguments.pop("on_branch", None),
            **{name: arguments.pop(name, None) for name in ("agent", "session", "db")},
        )
        reply = self.reply(caller, arguments)
        if reply is not None:
            emit(reply, as_json=as_json)
        return reply.exit_code if reply else 0

    def reply(self, caller: Caller, arguments: dict[str, Any]) -> Reply | None:
        assert self.callback
        reply: Reply | None = self.callback(caller, **arguments)
        return reply

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for heading, common in (("Options", False), ("On every command", True)):
            helps = (o.get_help_record(ctx) for o in options if isinstance(o, Common) == common)
            with formatter.section(heading):
                formatter.write_dl([row for row in helps if row])


class WithSpace(WithCaller):
    """A command whose function takes an open Space first, and returns a Reply."""

    def reply(self, caller: Caller, arguments: dict[str, Any]) -> Reply:
        assert self.callback
        # An id is enough to tell the space from a folder that is attached to none.
        with open_space(caller, about=arguments.get("reference")) as space:
            try:
                return delivered(space, self.callback(space, **arguments))
            finally:
                emit(Reply("", {}, warnings=tuple(space.warnings)), as_json=False)


class Group(click.Group):
    """Its commands take a Space unless they say otherwise, and are listed as they are written."""

    command_class = WithSpace

    def __init__(self, *args: Any, elsewhere: dict[str, str] | None = None, **kwargs: Any) -> None:
        """`elsewhere` names the module of each command that is imported only when it is used."""
        super().__init__(*args, **kwargs)
        self._elsewhere = elsewhere or {}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self._elsewhere]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if module := self._elsewhere.get(cmd_name):
            command: click.Command = getattr(
                importlib.import_module(f"smriti.cli.{module}"), cmd_name
            )
            return command
        return self.commands.get(cmd_name)


def wants_json() -> bool:
    return bool(click.get_current_context().params.get("as_json"))


def long_text(value: str) -> str:
    """An argument itself, or standard input where it is `-`."""
    return files.read_text("-") if value == "-" else value


def bounded(default: int, everything: str = "Lift the limit.") -> Callable[[F], F]:
    """Adds --limit and --all. The function gets `limit`, which --all makes None."""

    def limit(ctx: click.Context, _param: click.Parameter, value: int) -> int | None:
        return None if ctx.meta.get("smriti.all") else value

    def lift(ctx: click.Context, _param: click.Parameter, value: bool) -> None:
        ctx.meta["smriti.all"] = value

    def decorate(function: F) -> F:
        click.option(
            "--all", is_flag=True, is_eager=True, expose_value=False, callback=lift, help=everything
        )(function)
        return click.option(
            "--limit",
            type=click.IntRange(1, 10**9),
            metavar="N",
            default=default,
            callback=limit,
            help=f"At most this many. Default: {default}.",
        )(function)

    return decorate


space_argument = click.argument("space_argument", metavar="[SPACE]", required=False)
reference = click.argument("reference", metavar="ID")
assume_yes = click.option("-y", "--yes", is_flag=True, help="Do not ask for confirmation.")
dry_run = click.option(
    "--dry-run", is_flag=True, help="Show what would happen, and change nothing."
)
