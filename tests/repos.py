"""Real git repositories for tests."""

import os
import subprocess
from pathlib import Path

from smriti.git.repo import find_repo

IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
}


class Checkout:
    def __init__(self, path):
        self.path = Path(path).resolve()

    @classmethod
    def create(cls, path, files=None):
        Path(path).mkdir(parents=True, exist_ok=True)
        checkout = cls(path)
        checkout.git("init", "-q", "-b", "main", "--template=")
        if files:
            checkout.commit(files, "Start")
        return checkout

    @property
    def repo(self):
        return find_repo(str(self.path))

    def git(self, *args):
        env = {**os.environ, **IDENTITY, "GIT_CONFIG_GLOBAL": os.devnull}
        done = subprocess.run(["git", *args], cwd=self.path, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(text.encode())

    def commit(self, files, subject="Change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def worktree(self, branch, path=None):
        path = path or self.path.parent / branch
        self.git("worktree", "add", "-q", "-b", branch, str(path))
        return Checkout(path)


def replace_git(monkeypatch, folder, script):
    """Put a shell script in the place of git."""
    folder.mkdir(exist_ok=True)
    (folder / "git").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def edited(number=0, text=""):
    """A file of thirty lines, with one of them replaced."""
    return "".join(f"{text}\n" if n == number else f"line {n}\n" for n in range(1, 31))
