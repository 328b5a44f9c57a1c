import os

import pytest

from smriti.providers import settings
from tests.providers.servers import serving


@pytest.fixture(autouse=True)
def settings_file(monkeypatch, tmp_path):
    """No provider is set up until a test sets one. Returns a function that writes the file."""
    for name in list(os.environ):
        if name.startswith(("SMRITI_", "OPENAI_", "ANTHROPIC_", "OPENROUTER_")):
            monkeypatch.delenv(name)
    for name in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "config"))

    def write(text, encoding="utf-8"):
        os.makedirs(os.path.dirname(settings.path()), exist_ok=True)
        with open(settings.path(), "w", encoding=encoding, newline="") as file:
            file.write(text)

    return write


@pytest.fixture
def server(settings_file, monkeypatch):
    with serving(monkeypatch) as running:
        yield running


@pytest.fixture
def pauses(monkeypatch):
    """The waits between attempts, noted instead of waited."""
    noted = []
    monkeypatch.setattr("smriti.providers.transport.time.sleep", noted.append)
    return noted
