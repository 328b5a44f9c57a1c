# Python compiles this file twice on every start, so it only jumps to code that has bytecode.
import os
import sys

BUILD = "@APP@", "@LIBRARIES@", "@PLATFORM@"
try:
    cache = os.environ.get("@CACHE_VARIABLE@") or os.path.expanduser("~/.cache")
    cache = os.path.join(cache, "smriti")
    facts = os.lstat(cache)
    if os.name != "nt" and (facts.st_uid != os.getuid() or facts.st_mode & 0o022):
        raise OSError
    sys.path.insert(0, os.path.join(cache, "zipapp", BUILD[0], "site-packages"))
    from _start import resume

    run = resume(cache, BUILD)
except Exception:
    from _interpreter import first_run

    run = first_run(BUILD)
sys.exit(run())
