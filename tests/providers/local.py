"""The real local embedding model, for the tests that need it. They never download it."""

import os

import pytest

from smriti.providers.settings import DEFAULT_EMBEDDINGS

# Read on import, before any test seals the home folder.
_HOME = os.environ.get("HF_HOME") or os.path.join(
    os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "huggingface"
)
HUB_CACHE = os.environ.get("HF_HUB_CACHE") or os.path.join(_HOME, "hub")


def minilm_folder():
    try:
        import onnxruntime  # noqa: F401
        from huggingface_hub import constants, try_to_load_from_cache
    except ImportError:
        _missing('The `semantic` extra is not installed: run `pip install ".[semantic]"`.')
    constants.HF_HUB_CACHE, constants.HF_HUB_OFFLINE = HUB_CACHE, True
    if not (tokenizer := try_to_load_from_cache(DEFAULT_EMBEDDINGS, "tokenizer.json")):
        _missing(f"{DEFAULT_EMBEDDINGS} is not downloaded: run `smriti recall --semantic x` once.")
    return os.path.dirname(tokenizer)


def _missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
