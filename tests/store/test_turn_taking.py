import contextlib
import threading

import pytest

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
