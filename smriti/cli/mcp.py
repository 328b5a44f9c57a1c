"""`mcp`."""

import gc
import os
import sys

import click

from smriti.actions.space import Caller
from smriti.cli.frame import WithCaller, wants_json
from smriti.cli.output import emit
from smriti.hosts.identity import HOST_VARIABLES
from smriti.model.errors import Misuse
from smriti.model.ids import random_id
from smriti.render.reply import Reply

DEFAULT_PORT = 7674


class _Serving(WithCaller):
    def invoke(self, ctx: click.Context) -> int:
        """Only a name that was given outright may override the client's own."""
        named = {f"SMRITI_{name.upper()}": ctx.params[name] for name in ("agent", "session")}
        ctx.params["named"] = {variable: value for variable, value in named.items() if value}
        return super().invoke(ctx)


@click.command(cls=_Serving)
@click.option(
    "--tools",
    type=click.Choice(["core", "full"]),
    default="core",
    help="Nine tools for a working day (the default), or all of them.",
)
@click.option("--project", metavar="FOLDER", help="Default: the client's roots, else this folder.")
@click.option("--http", is_flag=True, help="Serve on loopback, with a bearer token.")
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    metavar="N",
    help=f"For --http. Default: {DEFAULT_PORT}; 0 picks a free one.",
)
def mcp(
    caller: Caller,
    tools: str,
    project: str | None,
    http: bool,
    port: int | None,
    named: dict[str, str],
) -> None:
    """Serve the MCP tools.

    A host starts this, and talks to it on standard input and output. With --http it prints its
    URL and a new token; set SMRITI_MCP_TOKEN to keep one token.

    \b
      smriti mcp --tools full
      smriti mcp --http --project ~/code/app
    """
    if port is not None and not http:
        raise Misuse("--port is for --http.", "Add --http, or leave --port out.")
    # Importing the SDK makes a great many objects and no garbage.
    gc.disable()
    from smriti.mcp import clients, server

    gc.freeze()
    gc.enable()
    env = dict(os.environ)
    if http:
        # Whichever agent's shell started this server, its clients are not that conversation.
        env = {k: v for k, v in env.items() if k not in HOST_VARIABLES or k == "SMRITI_AGENT"}
    if folder := _folder(env.get("CLAUDE_PROJECT_DIR")):
        caller = caller._replace(folder=folder)
    setting = clients.Setting(caller, env | named, _project(project), None if http else random_id())
    built = server.build(setting, full=tools == "full")
    if not http:
        return server.serve(built)
    from smriti.mcp import http as loopback

    listener = loopback.listen(DEFAULT_PORT if port is None else port)
    text = f"Serving {listener.url}\nAuthorization: Bearer {listener.token}"
    emit(Reply(text, {"url": listener.url, "token": listener.token}), as_json=wants_json())
    sys.stdout.flush()
    return loopback.serve(built, listener)


def _project(given: str | None) -> str | None:
    """A host with no folder open leaves its variable unexpanded, which is no mistake."""
    if given and not given.startswith("${") and not _folder(given):
        raise Misuse(f"{given} is not a folder.", "Give --project the top of the project.")
    return _folder(given)


def _folder(path: str | None) -> str | None:
    folder = path and os.path.abspath(os.path.expanduser(path))
    return folder if folder and os.path.isdir(folder) else None
