"""The store under contention, crashes and hostile surroundings."""

import contextlib
import json
import os
import signal
import sqlite3
import stat
import sys

import pytest

from smriti.store import database
from tests.fixtures.project import TOP, Project, new_repo

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and modes")


def python(project, code, *arguments):
    return project.spawn(
        *arguments, program=[sys.executable, "-c", code], env={"PYTHONPATH": str(TOP)}
    )


def store(home):
    return home / ".smriti" / "store.db"


def test_sixteen_processes_create_one_store_and_all_their_writes_land(tmp_path):
    project = new_repo(tmp_path / "app")
    code = """
import smriti, sys
with smriti.Project(space="app", create=True) as project:
    for n in range(50):
        project.add("entity", f"writer {sys.argv[1]} record {n}")
"""
    writers = [python(project, code, number) for number in range(16)]
    assert [(w.communicate()[1], w.returncode) for w in writers] == [("", 0)] * 16
    assert len(project.texts()) == 800
    assert project.json("doctor", "--verify")["digest"]


@posix
def test_the_store_is_private(project, home):
    project("state")
    assert stat.S_IMODE(store(home).parent.stat().st_mode) == 0o700
    assert {stat.S_IMODE(p.stat().st_mode) for p in store(home).parent.iterdir()} == {0o600}


KILL_AT = """
import os, signal, sys
from {module} import {owner} as owner
from smriti.cli.root import run
real, calls = owner.{name}, []
def dying(*args, **kwargs):
    calls.append(real(*args, **kwargs))
    if len(calls) == {call}:
        os.kill(os.getpid(), signal.SIGKILL)
    return calls[-1]
owner.{name} = dying
run(sys.argv[1:])
"""


@posix
def test_a_write_killed_midway_leaves_the_old_data_and_a_retry_works(project):
    project.add("fact", "old")
    payload = json.dumps({"message": "m", "decisions": ["one", "two", "three"]})
    code = KILL_AT.format(module="smriti.store.fold", owner="Fold", name="admit", call=2)
    child = python(project, code, "checkpoint", "create")
    child.communicate(payload)
    assert child.returncode == -signal.SIGKILL
    assert project.texts() == ["old"]
    project("checkpoint", "create", stdin=payload)
    assert len(project.texts()) == 4


@posix
def test_a_migration_killed_midway_is_run_again(tmp_path):
    project = new_repo(tmp_path / "app")
    code = KILL_AT.format(module="smriti.store", owner="index", name="create", call=1)
    child = python(project, code, "init", "--no-hosts")
    child.communicate()
    assert child.returncode == -signal.SIGKILL
    project("init", "--no-hosts")
    assert project.add("fact", "works")["text"] == "works"


@posix
def test_a_full_disk_gives_a_clear_error_and_loses_nothing(project):
    import resource

    project.add("fact", "old")

    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    command = ("record", "add", "artifact", "big", "--body", "-")
    full = project.process(*command, stdin="word " * 400_000, code=1, preexec_fn=small_disk)
    assert "disk may be full" in full.err
    assert project.texts() == ["old"]
    project(*command, stdin="word " * 400_000)


def test_a_newer_store_is_refused(project, home):
    with contextlib.closing(sqlite3.connect(store(home))) as conn:
        conn.execute("PRAGMA user_version = 99")
    assert "Upgrade Smriti" in project("state", code=1).err


def test_a_corrupt_store_is_named_and_left_alone(project, home):
    store(home).write_bytes(b"not a database " * 500)
    assert "corrupt" in project("record", "add", "fact", "x", code=1).err
    assert project.json("doctor", code=1)["ok"] is False
    assert store(home).read_bytes() == b"not a database " * 500


def test_another_programs_database_is_never_written(project, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "other.db")) as conn:
        conn.execute("CREATE TABLE repos (id)")
    before = (tmp_path / "other.db").read_bytes()
    refused = project("init", "--no-hosts", "--db", tmp_path / "other.db", code=1)
    assert "another program's database" in refused.err
    assert (tmp_path / "other.db").read_bytes() == before


def test_without_wal_the_rollback_journal_is_used_and_doctor_says_so(tmp_path, monkeypatch):
    connect = sqlite3.connect
    # This VFS has no shared memory, like a network mount.
    monkeypatch.setattr(
        database.sqlite3,
        "connect",
        lambda name, **options: connect(
            f"{name}&vfs=unix-dotfile" if options.get("uri") else name, **options
        ),
    )
    project = new_repo(tmp_path / "app")
    project("init", "--no-hosts")
    project.add("fact", "kept")
    assert project.texts() == ["kept"]
    assert "rollback journal" in project("doctor").out


def test_a_read_never_waits_for_a_writer(project, home):
    project.add("decision", "Use SQLite")
    with contextlib.closing(sqlite3.connect(store(home), isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert "Use SQLite" in project.as_("a", "s1")("state").out


def test_a_read_creates_no_store(home):
    assert "smriti init" in Project(home)("state", code=1).err
    assert not os.path.exists(store(home))


@pytest.mark.parametrize("damage", ["UPDATE heads SET status = 'archived'", "DROP TABLE heads"])
def test_verify_finds_a_damaged_projection_and_repair_mends_it(project, home, damage):
    project.add("decision", "Use SQLite")
    before = project.json("doctor", "--verify")["digest"]
    with contextlib.closing(sqlite3.connect(store(home), isolation_level=None)) as conn:
        conn.execute(damage)
    assert "doctor --repair" in project("doctor", "--verify", code=1).out
    assert project.json("doctor", "--repair", "--verify")["digest"] == before
    assert project.texts() == ["Use SQLite"]


def test_damaged_traces_never_fail_a_read(project, home):
    project.add("decision", "Use SQLite")
    (home / ".smriti" / "store.traces.db").write_bytes(b"junk" * 2000)
    assert "Use SQLite" in project("state").out
