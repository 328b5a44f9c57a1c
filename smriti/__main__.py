"""The program's entry point."""

import contextlib
import gc
import io
import os
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = [_as_utf8(argument) for argument in sys.argv[1:]]
    # Imports make many objects and no garbage, so an everyday command never needs the collector.
    gc.set_threshold(200_000)
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from smriti.hooks.main import main as hook

        _leave(hook(arguments[1:]))
    from smriti.cli.root import run

    _leave(run(arguments))


def _leave(code: int) -> None:
    """Taking the interpreter apart costs as much as starting it, and all is closed by now."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)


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
