import pytest

from tests.repos import Checkout


@pytest.fixture
def app(tmp_path):
    lines = "".join(f"line {number}\n" for number in range(1, 31))
    return Checkout.create(tmp_path / "app", {"api.py": lines, "db.py": "db\n"})
