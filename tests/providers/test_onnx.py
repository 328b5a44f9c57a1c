import math
import shutil

import pytest

from smriti.model.errors import Unreachable
from smriti.providers import embeddings, settings
from tests.fixtures.minilm import minilm_folder


def local(name):
    return embeddings.embedder(settings.Model(settings.Provider("local"), str(name)), print)


def cosine(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b)


def test_a_model_from_the_hub_puts_like_meanings_together():
    minilm_folder()
    model = local(settings.DEFAULT_EMBEDDINGS)
    near, far = model.embed(texts=["Sign-in tokens expire hourly", "The chart uses a blue palette"])
    query = model.embed(queries=["how long does authentication last?"])[0]
    assert len(query) == 384 and cosine(query, near) > cosine(query, far) + 0.2


def test_a_folder_works_and_a_long_text_is_cut_to_fit():
    assert len(local(minilm_folder()).embed(queries=["你好 word " * 5000])[0]) == 384


def test_a_missing_or_broken_folder_is_explained(tmp_path):
    shutil.copy(f"{minilm_folder()}/tokenizer.json", tmp_path)
    with pytest.raises(Unreachable, match="no folder"):
        local(tmp_path / "absent")
    with pytest.raises(Unreachable, match="no ONNX model"):
        local(tmp_path)
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(Unreachable, match="cannot be run"):
        local(tmp_path)


def test_a_name_that_the_hub_cannot_have_is_explained():
    minilm_folder()
    with pytest.raises(Unreachable, match="cannot be fetched"):
        local("not/a/model name")
