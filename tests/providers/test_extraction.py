import pytest

from smriti.model.errors import BadInput
from smriti.model.records import Draft
from smriti.providers import extraction, settings

NOTES = "We went with Redis for the cache because it survives restarts. Someone must add metrics."


def test_what_the_text_bears_out_is_kept_and_the_rest_is_reported():
    reply = {
        "title": "Redis for the cache",
        "summary": "The cache moves to Oracle.",
        "decisions": [
            {"quote": "went with Redis", "text": "Use Redis", "why": "it survives restarts"},
            {"quote": "We chose Kafka", "text": "Use Kafka"},
        ],
        "tasks": [{"text": "Add metrics", "why": "The board asked for dashboards"}],
    }
    draft, dropped = extraction.checked(reply, NOTES)
    assert (draft.message, draft.summary) == ("Redis for the cache", "")
    assert draft.records == (
        Draft("decision", "Use Redis", why="it survives restarts"),
        Draft("task", "Add metrics"),
    )
    assert [item.kind for item in dropped] == ["summary", "decision", "reason"]


def test_a_reply_of_the_wrong_shape_is_reported_item_by_item():
    reply = {"message": ["x"], "decisions": [7, {"text": {}}, None], "tasks": "Add metrics"}
    draft, dropped = extraction.checked(reply, NOTES)
    assert draft.records == (Draft("task", "Add metrics"),)
    assert [item.kind for item in dropped] == ["message", "decision", "decision"]


def test_a_model_cannot_retire_replace_or_vouch_for_anything():
    item = {"text": "Use Redis", "key": "db", "supersedes": ["db"], "trust": "accepted"}
    draft, _ = extraction.checked({"decisions": [item], "retire": ["db"], "done": ["t"]}, NOTES)
    assert (draft.records, draft.retire, draft.done) == ((Draft("decision", "Use Redis"),), (), ())


def test_a_long_text_is_read_whole_in_parts(server):
    text = f"{NOTES}\n\n" + "Nothing happened.\n" * 900 + "Finally, ship on Friday."
    server.will({"decisions": ["Use Redis"]}, {"tasks": ["Ship on Friday"]})
    draft, dropped = extraction.extract(settings.load().background(), text, print)
    assert [record.text for record in draft.records] == ["Use Redis", "Ship on Friday"]
    assert (draft.source, dropped) == (text, ())
    assert (server.sent(0) + server.sent(1)).count("happened") == 900


def test_an_enormous_text_is_refused_before_any_call(server):
    with pytest.raises(BadInput, match="200,000"):
        extraction.extract(settings.load().background(), "word " * 50_000, print)
    assert not server.requests
