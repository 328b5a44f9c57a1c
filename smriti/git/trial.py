"""Trees and merges made in a scratch folder, so that no index, ref or working tree is touched."""

import contextlib
import os
from collections.abc import Collection, Iterator

from smriti.git.cache import stamps
from smriti.git.inquiry import Inquiry, changed_files
from smriti.git.repo import head
from smriti.git.run import Answer
from smriti.model.errors import Unreachable
from smriti.model.ids import derived_id

_LARGE_BYTES = 5_000_000
_IDENTITY = {
    f"GIT_{role}_{field}": "smriti"
    for role in ("AUTHOR", "COMMITTER")
    for field in ("NAME", "EMAIL")
}


class Scratch:
    """Git reads the repository's objects, and writes new ones and its index here."""

    def __init__(self, inquiry: Inquiry, folder: str) -> None:
        self._inquiry, self._folder = inquiry, folder
        os.makedirs(os.path.join(folder, "objects", "info"))
        with open(os.path.join(folder, "objects", "info", "alternates"), "wb") as file:
            file.write(os.fsencode(os.path.join(inquiry.repo.common_dir, "objects")))
        settings = {"core.hooksPath": folder, "core.splitIndex": "false", "core.safecrlf": "false"}
        self._env = {
            **_IDENTITY,
            "GIT_OBJECT_DIRECTORY": os.path.join(folder, "objects"),
            "GIT_INDEX_FILE": os.path.join(folder, "index"),
            "GIT_CONFIG_PARAMETERS": " ".join(_quoted(f"{k}={v}") for k, v in settings.items()),
        }

    def tree(self, top: str, commit: str | None, dirty: Collection[str]) -> str:
        """The tree that committing these paths would make."""
        self._git("read-tree", commit or "--empty", top=top).checked()
        # Removals go first, since a file may have made way for a folder of the same name.
        paths = sorted(dirty, key=lambda path: os.path.isfile(os.path.join(top, path)))
        listed = "".join(f"{path}\0" for path in paths).encode()
        options = ("--add", "--remove", "--replace", "-z", "--stdin")
        self._git("update-index", *options, top=top, input=listed).checked()
        return self._git("write-tree", "--missing-ok", top=top).checked().text

    def commit(self, top: str, commit: str, dirty: Collection[str]) -> str:
        if not dirty:
            return commit
        tree = self.tree(top, commit, dirty)
        made = self._git("commit-tree", "--no-gpg-sign", "-p", commit, "-m", "Trial", tree)
        return made.checked().text

    def merge(self, a: str, b: str) -> tuple[list[str], list[str]]:
        """The paths that both commits change, to different ends; and those git cannot merge."""
        spans = (f"{a}...{b}", f"{b}...{a}", f"{a} {b}")
        calls = [self._inquiry.start(*changed_files(s).split(), env=self._env) for s in spans]
        ours, theirs, differing = (set(answer.fields) for answer in self._inquiry.wait(calls))
        conflicts = self._conflicts(a, b)
        return sorted(ours & theirs & differing | conflicts), sorted(conflicts)

    def _conflicts(self, a: str, b: str) -> set[str]:
        merged = self._git("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", a, b)
        if merged.code in (0, 1) and merged.fields:
            return set(merged.fields[1:]) - {""}
        return self._conflicts_file_by_file(a, b)

    def _conflicts_file_by_file(self, a: str, b: str) -> set[str]:
        """For git before 2.38, which cannot merge without a checkout. It follows no rename."""
        base = self._git("merge-base", a, b)
        if not base.ok:
            return set()
        self._git("read-tree", "--empty").checked()
        self._git("read-tree", "-i", "-m", "--aggressive", base.text, a, b).checked()
        stages: dict[str, dict[str, str]] = {}
        for entry in self._git("ls-files", "--unmerged", "-z").fields:
            facts, _, path = entry.partition("\t")
            _, blob, stage = facts.split()
            stages.setdefault(path, {})[stage] = blob
        return {path for path, blobs in stages.items() if not self._merges(blobs)}

    def _merges(self, blobs: dict[str, str]) -> bool:
        for stage, blob in blobs.items():
            with open(os.path.join(self._folder, stage), "wb") as file:
                file.write(self._git("cat-file", "blob", blob).out)
        ours_base_theirs = (os.path.join(self._folder, stage) for stage in "213")
        return len(blobs) == 3 and self._git("merge-file", "-p", *ours_base_theirs).ok

    def _git(self, *args: str, top: str = "", input: bytes = b"") -> Answer:
        return self._inquiry.ask(*args, top=top, input=input, env=self._env)


def _quoted(setting: str) -> str:
    return "'" + setting.replace("'", "'\\''") + "'"


@contextlib.contextmanager
def scratch(inquiry: Inquiry) -> Iterator[Scratch]:
    import tempfile

    try:
        with tempfile.TemporaryDirectory(prefix="smriti-", ignore_cleanup_errors=True) as folder:
            yield Scratch(inquiry, folder)
    except OSError as error:
        message = f"A trial merge needs a temporary folder: {error.strerror}."
        raise Unreachable(message, "Set TMPDIR to a folder that can be written.") from None


def worth_reading(top: str, paths: Collection[str]) -> list[str]:
    """The paths without the large files: a data set takes long to hash, and is not code."""

    def large(path: str) -> bool:
        return os.path.isfile(path) and os.path.getsize(path) > _LARGE_BYTES

    return [path for path in paths if not large(os.path.join(top, path))]


def working_tree(inquiry: Inquiry) -> str:
    """A name for the checkout's content as it is now, which committing it does not change."""
    repo = inquiry.repo
    commit, dirty = head(repo).commit, worth_reading(repo.top, inquiry.dirty(repo))
    if commit and not dirty:
        return inquiry.recall(f"rev-parse {commit}^{{tree}}")[0]

    def write() -> str:
        with scratch(inquiry) as trial:
            return trial.tree(repo.top, commit, dirty)

    key = derived_id(commit or "", *stamps(repo.top, dirty))
    return inquiry.cache.remember(f"tree {key}", write)
