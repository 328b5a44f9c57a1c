import sys

import pytest

from smriti.model.errors import BadInput, Unreachable
from smriti.providers import embeddings, settings
from tests.fixtures.models import bag_of_words, body


def embedder(name):
    return embeddings.embedder(settings.load().model(name), print)


def test_vectors_come_back_in_the_order_of_their_texts(server):
    texts = ["one", "two words", " "]
    assert embedder("openai:small").embed(texts=texts) == [
        *map(bag_of_words, ["one", "two words", "-"])
    ]
    assert server.requests[0].body["model"] == "small"


def test_a_family_that_was_trained_with_labels_gets_them(server):
    embedder("intfloat/e5-small-v2").embed(queries=["cars"])
    embedder("nomic-embed-text").embed(texts=["cars"])
    sent = [request.body["input"] for request in server.requests]
    assert sent == [["query: cars"], ["search_document: cars"]]


def test_a_text_that_is_too_long_for_the_server_is_cut_and_sent_again(server):
    server.will(body({"error": "input is too large"}, 400))
    assert embedder("m").embed(texts=["word " * 300]) == [bag_of_words("word " * 50)]


def test_a_rate_limit_is_waited_out(server, pauses):
    server.will(body({}, 429, retry_after="2"))
    assert embedder("m").embed(queries=["one"])[0] == bag_of_words("one") and pauses == [2]


@pytest.mark.parametrize(
    "vectors", [[], [[1]], [[1], [1, 2]], [[1], ["x"]], [[1], [float("nan")]], [[], []], [1, 2]]
)
def test_anything_but_one_vector_for_each_text_is_refused(server, vectors):
    server.will(body({"data": [{"embedding": vector} for vector in vectors]}))
    with pytest.raises(Unreachable, match="one vector for each text"):
        embedder("m").embed(texts=["a", "b"])


def test_anthropic_has_no_embeddings(server):
    with pytest.raises(BadInput, match="no embeddings endpoint"):
        embedder("anthropic:m")


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "smriti.providers.onnx", raising=False)
    monkeypatch.setitem(sys.modules, "numpy", None)
    with pytest.raises(Unreachable, match=r'pip install "\.\[semantic\]"'):
        embeddings.embedder(settings.load().embeddings(), print)
