import os

import pytest

from smriti.providers import settings


@pytest.fixture
def server(model_server):
    return model_server


@pytest.fixture
def settings_file():
    def write(text, encoding="utf-8"):
        os.makedirs(os.path.dirname(settings.path()), exist_ok=True)
        with open(settings.path(), "w", encoding=encoding, newline="") as file:
            file.write(text)

    return write
