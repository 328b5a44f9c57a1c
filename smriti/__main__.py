"""The program's entry point."""

import gc
import io
import os
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = [_as_utf8(argument) for argument in sys.argv[1:]]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        _hook(arguments[1:])
    from smriti.cli.root import run

    sys.exit(run(arguments))


def _hook(arguments: list[str]) -> None:
    """Hooks fire on every edit, so they do without click, the collector and a tidy exit.

    Taking the interpreter apart costs as much as starting it, and all is closed by then.
    """
    gc.disable()
    from smriti.hooks.main import main as hook

    os._exit(hook(arguments))


def _as_utf8(argument: str) -> str:
    """Arguments are UTF-8 whatever the locale says."""
    if argument.isascii() or sys.platform == "win32":
        return argument
    try:
        return os.fsencode(argument).decode()
    except UnicodeError:
        return argument.encode(errors="replace").decode()


if __name__ == "__main__":
    main()
