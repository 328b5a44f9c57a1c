import pytest

from tests.repos import Checkout, edited


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Checkout.create(tmp_path / "app", {"api.py": edited(), "db.py": "db\n"})
