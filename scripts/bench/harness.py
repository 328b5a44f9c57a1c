"""What the benchmarks share: a throwaway home, a bare Python, and timed runs of the zipapp."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from smriti.actions.opening import caller_from, open_space  # noqa: E402
from smriti.actions.space import Space  # noqa: E402

ZIPAPP = ROOT / "dist" / "smriti.pyz"
BASELINE = "python -c pass"

# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_MEASURE = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - started
with open(sys.argv[1], "w") as figures:
    print(seconds, usage.ru_maxrss, file=figures)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    out: str
    err: str


class Machine:
    """A home that holds nothing but an empty virtual environment."""

    def __init__(self, home: Path) -> None:
        self.home = home
        venv.create(home / "bare", symlinks=True)
        self.python = home / "bare/bin/python"
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"]}

    def run(
        self,
        *command: object,
        folder: Path | None = None,
        stdin: str = "",
        env: dict[str, str] | None = None,
    ) -> Run:
        with tempfile.NamedTemporaryFile("r", dir=self.home) as figures:
            done = subprocess.run(
                [self.python, "-c", _MEASURE, figures.name, *map(str, command)],
                cwd=folder or self.home,
                env=self.env | (env or {}),
                input=stdin,
                capture_output=True,
                text=True,
            )
            if done.returncode:
                raise SystemExit(f"{command} failed: {done.stderr}")
            seconds, peak = map(float, figures.read().split())
        return Run(
            seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), done.stdout, done.stderr
        )

    def baseline(self) -> Run:
        return self.run(self.python, "-c", "pass")

    def repo(self, name: str) -> "Repo":
        """A git repository with one commit, attached to a space in a store of its own."""
        repo = Repo(self, self.home / name)
        repo.top.mkdir(exist_ok=True)
        repo.git("init", "-q")
        repo.smriti("init", "--no-hosts")
        repo.git("add", "-A")
        repo.git("commit", "-qm", "Start")
        return repo


class Repo:
    def __init__(self, machine: Machine, top: Path) -> None:
        self.machine, self.top = machine, top
        self.db = f"{top}.db"

    def git(self, *arguments: object, folder: Path | None = None) -> Run:
        settings = ("user.name=bench", "user.email=bench@example.invalid", "gc.auto=0")
        options = (word for setting in settings for word in ("-c", setting))
        return self.machine.run("git", *options, *arguments, folder=folder or self.top)

    def smriti(self, *arguments: object, folder: Path | None = None, stdin: str = "") -> Run:
        command = self.machine.python, ZIPAPP, *arguments
        return self.machine.run(
            *command, folder=folder or self.top, stdin=stdin, env={"SMRITI_DB": self.db}
        )

    def space(self) -> Space:
        return open_space(caller_from(folder=str(self.top), db=self.db))
