import pytest

from tests.fixtures.repos import Checkout, edited


@pytest.fixture
def app(tmp_path):
    return Checkout.create(tmp_path / "app", {"api.py": edited(), "db.py": "db\n"})
