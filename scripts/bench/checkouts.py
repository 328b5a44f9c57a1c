"""What five worktrees, and 1,000 pieces of file evidence, add to `state`.

Run `scripts/build` first. Times are medians of interleaved runs of the zipapp, in stores of
10,000 records. Arguments: the numbers of tracked files to try (default: 1000 10000).
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import BASELINE, Machine, scratch_machine

from smriti.model.citations import Content
from smriti.store.records import Filter

ROUNDS = 25
RECORDS = 10_000
EVIDENCE = 1_000
WORKTREES = 5


def module(number: int) -> str:
    return f"src/package{number // 50}/module{number}.py"


def source(number: int, edit: object = "") -> str:
    return "".join(f"value_{number}_{n} = {n}{edit if n == 20 else ''}\n" for n in range(100))


class Project:
    def __init__(self, machine: Machine, name: str, files: int) -> None:
        self.top = self.reader = machine.home / name
        self.edits = 0
        for number in range(files):
            (self.top / module(number)).parent.mkdir(parents=True, exist_ok=True)
            (self.top / module(number)).write_text(source(number))
        self.repo = machine.repo(name)
        self.repo.fill(RECORDS)

    def state(self) -> float:
        return self.repo.smriti("state", "--agent", "agent0", folder=self.reader).seconds

    def edit(self, number: int) -> None:
        self.edits += 1
        (self.reader / module(number)).write_text(source(number, self.edits))

    def commit(self) -> None:
        self.edit(1)
        self.repo.git("commit", "-qm", "Work", module(1), folder=self.reader)

    def add_agents(self, *, worktrees: bool) -> None:
        """Each has a claim, a commit and a dirty file. In worktrees, the first two conflict."""
        for n in reversed(range(WORKTREES)):
            if worktrees:
                self.reader = Path(f"{self.top}-{n}")
                self.repo.git("worktree", "add", "-q", self.reader)
            claim = ("claim", "create", "--scope", f"Work {n}", "--agent", f"agent{n}")
            self.repo.smriti(*claim, folder=self.reader)
            self.edit(10 + n)
            time.sleep(1)  # Git reads again every file that is as new as its index.
            self.repo.git("commit", "-qam", "Work", folder=self.reader)
            self.edit(0 if n < 2 else 20 + n)

    def add_evidence(self) -> None:
        with self.repo.space() as space, space.writing() as ledger:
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

    machine = plain.repo.machine
    rounds = [(machine.baseline().seconds, timed(plain), timed(loaded)) for _ in range(ROUNDS)]
    python, without, with_ = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{title}: {with_ / without:.2f} x ({without / python:.1f} and {with_ / python:.1f} x "
        f"{BASELINE}, which took {python * 1000:.1f} ms)",
        flush=True,
    )


def main(machine: Machine, sizes: list[int]) -> None:
    for files in sizes:
        plain, loaded = (Project(machine, f"{name}{files}", files) for name in ("none", "five"))
        plain.add_agents(worktrees=False)
        loaded.add_agents(worktrees=True)
        for moment, before in {
            "at rest": lambda _: None,
            "after an edit": lambda project: project.edit(5),
            "after a commit": Project.commit,
            "after an edit of the file in conflict": lambda project: project.edit(0),
        }.items():
            compare(f"five worktrees of {files:,} files, {moment}", plain, loaded, before)
    plain, loaded = (Project(machine, name, EVIDENCE) for name in ("uncited", "cited"))
    loaded.add_evidence()
    compare("1,000 pieces of evidence, at rest", plain, loaded, lambda _: None)
    compare("1,000 pieces of evidence, after an edit", plain, loaded, lambda p: p.edit(5))


if __name__ == "__main__":
    with scratch_machine() as scratch:
        main(scratch, [int(size) for size in sys.argv[1:]] or [1_000, 10_000])
