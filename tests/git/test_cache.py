import os

import pytest

from smriti.git.cache import Cache


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))


def keep(topic, value):
    cache = Cache(topic)
    cache.put("key", value)
    cache.save()


def test_the_temporary_folder_serves_where_the_usual_one_cannot(tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    keep("topic", 1)
    assert Cache("topic").get("key") == 1


def test_a_cache_that_others_can_write_is_not_believed(tmp_path):
    keep("topic", 1)
    (tmp_path / "cache/smriti").chmod(0o777)
    assert Cache("topic").get("key") is None


def test_a_damaged_cache_is_an_empty_one(tmp_path):
    keep("topic", 1)
    next(tmp_path.rglob("git-*")).write_text('{"key": ')
    assert Cache("topic").get("key") is None


def test_caches_long_unused_are_deleted(tmp_path):
    keep("old", 1)
    os.utime(next(tmp_path.rglob("git-*")), (0, 0))
    keep("new", 2)
    assert (Cache("old").get("key"), Cache("new").get("key")) == (None, 2)
