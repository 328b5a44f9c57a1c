import contextlib
import threading
from types import SimpleNamespace

import pytest

from smriti.store import database
from smriti.store.database import Busy, Database


@pytest.fixture
def pair(tmp_path):
    path = str(tmp_path / "store.db")
    with contextlib.closing(Database.open(path, create=True)) as holder:
        yield holder, path


def test_a_waiting_writer_starts_its_wait_afresh_until_it_gets_the_lock(pair):
    holder, path = pair
    attempts, third = [], threading.Event()

    def note(statement):
        attempts.append(statement)
        if attempts.count("BEGIN IMMEDIATE") == 3:
            third.set()

    def write():
        with contextlib.closing(Database.open(path)) as waiter:
            waiter.conn.set_trace_callback(note)
            with waiter.writing():
                pass

    thread = threading.Thread(target=write)
    with holder.writing():
        thread.start()
        retried = third.wait(20)
    thread.join()
    assert retried
    assert attempts[-1] == "COMMIT"


def test_a_writer_gives_up_at_its_deadline_and_keeps_its_patience(pair):
    holder, path = pair
    with contextlib.closing(Database.open(path, wait=0.25)) as waiter, holder.writing():
        with pytest.raises(Busy), waiter.writing():
            pass
        assert waiter.conn.execute("PRAGMA busy_timeout").fetchone() == (250,)


@pytest.mark.parametrize("others_commit", [True, False])
def test_a_patient_writer_waits_on_only_while_others_get_through(pair, monkeypatch, others_commit):
    holder, path = pair
    rounds = []

    def half_a_minute_passes(statement):
        if statement == "BEGIN IMMEDIATE":
            rounds.append(statement)
            if others_commit:
                holder.conn.execute(f"CREATE TABLE t{len(rounds)} (x)")
                holder.conn.execute("COMMIT")
                holder.conn.execute("BEGIN IMMEDIATE" if len(rounds) < 6 else "")

    monkeypatch.setattr(database, "time", SimpleNamespace(monotonic=lambda: 30 * len(rounds)))
    with contextlib.closing(Database.open(path)) as waiter:
        holder.conn.execute("BEGIN IMMEDIATE")
        waiter.conn.set_trace_callback(half_a_minute_passes)
        with contextlib.nullcontext() if others_commit else pytest.raises(Busy), waiter.writing():
            pass
    assert len(rounds) == (6 if others_commit else 3)
