"""The checkout, and the cache of tools and libraries that all checkouts share."""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCRIPTS = ROOT / "scripts"
LOCKS = SCRIPTS / "locks"
ZIPAPP = ROOT / "dist" / "smriti.pyz"
SOURCES = (
    "smriti",
    "templates",
    "web_assets",
    "pyproject.toml",
    "scripts/launcher",
    "scripts/locks",
    "scripts/tooling",
)


def say(message: str) -> None:
    """Standard output belongs to the program that scripts/run starts."""
    print(message, file=sys.stderr, flush=True)


def call(*command: str | Path, failure: str) -> None:
    """Run a tool, and show its output only if it fails."""
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if done.returncode:
        sys.exit(f"{done.stdout.decode(errors='replace')}\n{failure}")


def digest(*parts: bytes | str) -> str:
    encoded = (part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(b"\0".join(encoded)).hexdigest()[:16]


def cache() -> Path:
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    default = Path(os.environ.get(variable) or os.path.expanduser("~/.cache"), "smriti-build")
    folder = Path(os.environ.get("SMRITI_BUILD_CACHE") or default).absolute()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else ROOT / "build"


@contextlib.contextmanager
def locked(name: str) -> Iterator[None]:
    cache().mkdir(exist_ok=True)
    with open(cache() / f"{name}.lock", "w") as file:
        if sys.platform == "win32":
            import msvcrt

            while True:
                with contextlib.suppress(OSError):  # It gives up after ten seconds.
                    msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                    break
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder in the cache that is filled once, whoever else is asking for it."""
    folder = cache() / name
    with locked(name):
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            (folder / ".complete").touch()
    return folder


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def tools(lock: str) -> Path:
    """The Python of a virtual environment that holds exactly one lock file's packages."""
    pins = LOCKS / f"{lock}.txt"

    def install(venv: Path) -> None:
        say(f"Installing the {lock} tools into {venv} (once)")
        pip = create_venv(venv)
        failure = f"Could not install {pins}. The first run needs to reach a package index."
        call(*pip, "install", "--no-deps", "--requirement", pins, failure=failure)

    key = digest(pins.read_bytes(), sys.base_prefix, sys.version)
    return python_in(cached(f"{lock}-tools-{key}", install))


def create_venv(venv: Path) -> list[str | Path]:
    """Returns the pip that installs into it. Debian's Python may lack ensurepip yet have pip."""
    failure = "Could not make a virtual environment. On Debian, install python3-venv."
    if subprocess.run([sys.executable, "-m", "venv", venv], capture_output=True).returncode == 0:
        return [python_in(venv), "-m", "pip"]
    call(sys.executable, "-m", "pip", "--version", failure=failure)
    call(sys.executable, "-m", "venv", "--clear", "--without-pip", venv, failure=failure)
    return [sys.executable, "-m", "pip", "--python", python_in(venv)]


def dev_tools() -> Path:
    return tools(os.environ.get("SMRITI_TOOLS", "dev"))


def last_change(path: Path) -> float:
    """A folder's own time counts too, since that is all a deleted file leaves."""
    if not path.exists() or path.name == "__pycache__":
        return 0
    inside = map(last_change, path.iterdir()) if path.is_dir() else ()
    return max([path.stat().st_mtime, *inside])


def build(*arguments: str) -> int:
    """Run the builder, which needs the build tools."""
    start = "import sys; sys.path.insert(0, sys.argv.pop(1)); import tooling.zipapp as z; z.main()"
    command = [tools("build"), "-I", "-B", "-c", start, SCRIPTS, *arguments]
    return subprocess.call(command, stdin=subprocess.DEVNULL)


def fresh_zipapp() -> Path:
    """dist/smriti.pyz, built first if it is missing or older than a source."""
    with locked(f"zipapp-{digest(str(ROOT))}"):
        is_stale = last_change(ZIPAPP) <= max(last_change(ROOT / source) for source in SOURCES)
        if is_stale and (code := build()):
            sys.exit(code)
    return ZIPAPP
