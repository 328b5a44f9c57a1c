"""How far a checkout has moved from a commit."""

from collections.abc import Callable
from typing import NamedTuple

from smriti.git.repo import Repo, head
from smriti.git.run import QUICK, Answer, Call, collect, is_commit_id, run, start


class Drift(NamedTuple):
    branch: str | None
    commit: str | None
    dirty: tuple[str, ...] = ()
    """Changed and untracked paths."""
    ahead: int = 0
    behind: int = 0
    since_missing: bool = False
    """The commit to compare with is not in this repository."""


class Commit(NamedTuple):
    hash: str
    subject: str


def watch_drift(repo: Repo, since: str | None) -> Callable[[], Drift | None]:
    """Start git now. The function returned gives the result, or None if git fails or hangs."""
    commit, branch = head(repo)
    moved = bool(since) and since != commit
    calls = [start_status(repo)]
    if moved and commit and is_commit_id(since):
        calls.append(start(repo.top, "rev-list", "--left-right", "--count", f"{since}...{commit}"))

    def finish() -> Drift | None:
        status, *counts = collect(calls, QUICK)
        if not status.ok or any(answer.code < 0 for answer in counts):
            return None
        drift = Drift(branch, commit, dirty_paths(status))
        if counts and counts[0].ok:
            behind, ahead = map(int, counts[0].text.split())
            return drift._replace(ahead=ahead, behind=behind)
        return drift._replace(since_missing=moved)

    return finish


def start_status(repo: Repo) -> Call:
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames")
    return start(repo.top, "status", *options, "--ignore-submodules=dirty")


def dirty_paths(status: Answer) -> tuple[str, ...]:
    # Git lists a folder only where another checkout is nested, and that is no change to this one.
    return tuple(sorted({entry[3:] for entry in status.fields if not entry.endswith("/")}))


def commits_since(repo: Repo, commit: str | None, limit: int, tip: str = "HEAD") -> list[Commit]:
    """What `tip` has that `commit` lacks, newest first. Empty if git cannot tell."""
    if not is_commit_id(commit) or tip.startswith("-"):
        return []
    options = ("-z", "--no-show-signature", "--format=%h %s", f"--max-count={limit}")
    log = run(repo.top, "log", *options, f"^{commit}", tip, "--", timeout=QUICK)
    return [Commit(*entry.partition(" ")[::2]) for entry in log.fields]
