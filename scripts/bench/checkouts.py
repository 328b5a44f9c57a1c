"""What five worktrees, and 1,000 pieces of file evidence, add to `state`.

Run `scripts/build` first. Times are medians of interleaved runs of the zipapp, in stores of
10,000 records. Arguments: the numbers of tracked files to try (default: 1000 10000).
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from long_project import LongProject

from smriti.actions.opening import caller_from, open_space
from smriti.actions.space import Space
from smriti.model.citations import Content
from smriti.store.records import Filter

ZIPAPP = Path(__file__).resolve().parents[2] / "dist" / "smriti.pyz"
ROUNDS = 25
RECORDS = 10_000
EVIDENCE = 1_000
WORKTREES = 5
IDENTITY = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")


def module(number: int) -> str:
    return f"src/package{number // 50}/module{number}.py"


def source(number: int, edit: object = "") -> str:
    return "".join(f"value_{number}_{n} = {n}{edit if n == 20 else ''}\n" for n in range(100))


class Project:
    def __init__(self, home: Path, name: str, files: int) -> None:
        self.home, self.top, self.edits = home, home / name, 0
        for number in range(files):
            (self.top / module(number)).parent.mkdir(parents=True, exist_ok=True)
            (self.top / module(number)).write_text(source(number))
        self.git("init", "-q")
        self.smriti("init", "--no-hosts")
        self.git("add", "-A")
        self.git("commit", "-qm", "Start")
        with self.space() as space, space.writing() as ledger:
            ledger.append_all(LongProject(RECORDS, datetime.now(UTC)).values())
        self.reader = self.top

    def run(self, *command: str | Path, folder: Path | None = None) -> float:
        env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "SMRITI_DB": f"{self.top}.db"}
        started = time.perf_counter()
        subprocess.run(command, env=env, cwd=folder or self.top, capture_output=True, check=True)
        return time.perf_counter() - started

    def git(self, *arguments: str | Path, folder: Path | None = None) -> None:
        self.run("git", *IDENTITY, "-c", "gc.auto=0", *arguments, folder=folder)

    def smriti(self, *arguments: str, folder: Path | None = None) -> float:
        return self.run(self.home / "bare/bin/python", ZIPAPP, *arguments, folder=folder)

    def space(self) -> Space:
        return open_space(caller_from(folder=str(self.top), db=f"{self.top}.db"))

    def state(self) -> float:
        return self.smriti("state", "--agent", "agent0", folder=self.reader)

    def edit(self, number: int) -> None:
        self.edits += 1
        (self.reader / module(number)).write_text(source(number, self.edits))

    def commit(self) -> None:
        self.edit(1)
        self.git("commit", "-qm", "Work", module(1), folder=self.reader)

    def add_agents(self, *, worktrees: bool) -> None:
        """Each has a claim, a commit and a dirty file. In worktrees, the first two conflict."""
        for n in reversed(range(WORKTREES)):
            if worktrees:
                self.reader = Path(f"{self.top}-{n}")
                self.git("worktree", "add", "-q", self.reader)
            claim = ("claim", "create", "--scope", f"Work {n}", "--agent", f"agent{n}")
            self.smriti(*claim, folder=self.reader)
            self.edit(10 + n)
            time.sleep(1)  # Git reads again every file that is as new as its index.
            self.git("commit", "-qam", "Work", folder=self.reader)
            self.edit(0 if n < 2 else 20 + n)

    def add_evidence(self) -> None:
        with self.space() as space, space.writing() as ledger:
            records = list(ledger.records.matching(Filter(), EVIDENCE))
            commit, branch = space.git_head()
            ledger.append_all(
                Content(source(n).encode())
                .cite((10, 40))
                ._replace(record=record.id, ref=module(n), commit=commit, git_branch=branch)
                for n, record in enumerate(records)
            )


def compare(title: str, plain: Project, loaded: Project, before: Callable[[Project], None]) -> None:
    def timed(project: Project) -> float:
        before(project)
        return project.state()

    bare = (plain.home / "bare/bin/python", "-c", "pass")
    rounds = [(plain.run(*bare), timed(plain), timed(loaded)) for _ in range(ROUNDS)]
    python, without, with_ = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{title}: {with_ / without:.2f} x ({without / python:.1f} and {with_ / python:.1f} x "
        f"python -c pass, which took {python * 1000:.1f} ms)",
        flush=True,
    )


def main(home: Path, sizes: list[int]) -> None:
    venv.create(home / "bare", symlinks=True)
    for files in sizes:
        plain, loaded = (Project(home, f"{name}{files}", files) for name in ("none", "five"))
        plain.add_agents(worktrees=False)
        loaded.add_agents(worktrees=True)
        for moment, before in {
            "at rest": lambda _: None,
            "after an edit": lambda project: project.edit(5),
            "after a commit": Project.commit,
            "after an edit of the file in conflict": lambda project: project.edit(0),
        }.items():
            compare(f"five worktrees of {files:,} files, {moment}", plain, loaded, before)
    plain, loaded = (Project(home, name, EVIDENCE) for name in ("uncited", "cited"))
    loaded.add_evidence()
    compare("1,000 pieces of evidence, at rest", plain, loaded, lambda _: None)
    compare("1,000 pieces of evidence, after an edit", plain, loaded, lambda p: p.edit(5))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), [int(size) for size in sys.argv[1:]] or [1_000, 10_000])
