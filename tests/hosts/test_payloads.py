import json

import pytest

from smriti.hosts import payloads, transcripts

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n+*** Add File: no\n*** Add File: b c.py\n"


@pytest.mark.parametrize(
    ("tool", "given", "files"),
    [
        ("Edit", {"file_path": "/srv/kiln/a.py"}, ["a.py"]),
        ("NotebookEdit", {"notebook_path": "/srv/kiln/a.ipynb"}, ["a.ipynb"]),
        ("apply_patch", {"command": PATCH}, ["a.py", "b c.py"]),
        ("write_file", {"file_path": "a.py"}, ["a.py"]),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a.py"}, 1]}, ["a.py"]),
        ("read_file", {"filePath": "a.py"}, []),
        ("Edit", {"file_path": 7}, []),
    ],
)
def test_edited_files_are_found_in_each_dialect(tool, given, files):
    data = {"cwd": "/srv/kiln", "tool_name": tool, "tool_input": given}
    assert payloads.parse(data, None, {}).files == tuple(f"/srv/kiln/{name}" for name in files)


@pytest.mark.parametrize(
    ("data", "host"),
    [
        ({"session_id": "s", "cwd": "/k"}, "claude-code"),
        ({"conversation_id": "s", "cursor_version": "3", "workspace_roots": ["/k"]}, "cursor"),
        ({"sessionId": "s", "hookEventName": "SessionStart", "cwd": "/k"}, "vscode"),
    ],
)
def test_the_payload_tells_who_is_running_claude_codes_hooks(data, host):
    assert payloads.parse(data, "claude-code", {})[:3] == (host, "s", "/k")


@pytest.mark.parametrize("data", [None, [], "x", {"cwd": 1, "tool_input": 2, "prompt": {}}])
def test_a_strange_payload_is_an_empty_one(data):
    assert payloads.parse(data, None, {}) == payloads.Payload()


def test_each_host_gets_its_own_shape_of_reply():
    assert json.loads(payloads.reply("gemini", "prompt", "é")) == {
        "hookSpecificOutput": {"hookEventName": "BeforeAgent", "additionalContext": "é"}
    }
    assert payloads.reply("cursor", "session-start", "é") == '{"additional_context": "\\u00e9"}\n'
    assert (payloads.reply("gemini", "stop", ""), payloads.reply("codex", "stop", "")) == (
        "{}\n",
        "",
    )


@pytest.mark.parametrize(
    "entry",
    [
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Half done."}]}},
        {"payload": {"role": "assistant", "content": [{"text": "Half done."}]}},
        {"type": "gemini", "content": "Half done."},
        {"role": "assistant", "message": {"content": [{"text": "Half done."}]}},
    ],
)
def test_the_last_message_is_read_from_the_end_of_a_transcript(tmp_path, entry):
    later = [{"type": "user", "message": {"content": "ok"}}, entry | {"isSidechain": True}, []]
    lines = ["x" * 600_000, *map(json.dumps, [entry, *later]), '{"cut']
    (tmp_path / "t.jsonl").write_text("\n".join(lines))
    assert transcripts.last_message(str(tmp_path / "t.jsonl")) == "Half done."


def test_our_own_brief_is_not_taken_for_the_users_prompt():
    data = {"prompt": "<hook_context># Brief</hook_context>\n\nAdd retries"}
    assert payloads.parse(data, "gemini", {}).prompt == "Add retries"
