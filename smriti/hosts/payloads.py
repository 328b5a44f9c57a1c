"""What a host tells a hook, and how the hook answers, in each host's dialect."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from smriti.hosts.identity import host_in
from smriti.hosts.table import HOSTS, Hook
from smriti.model.text import storable
from smriti.model.values import NamedTuple

MAX_BYTES = 9_500
"""Claude Code cuts a hook's text at 10,000 characters, and Codex at about as many bytes."""
MAX_TOKENS = 2_400

_EDIT_WORDS = ("edit", "write", "patch", "replace", "create_file", "createfile")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_PATCH_LINES = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Payload(NamedTuple):
    host: str | None = None
    conversation: str | None = None
    folder: str | None = None
    source: str = ""
    """Why a session starts: startup, resume, compact and so on."""
    prompt: str = ""
    files: tuple[str, ...] = ()
    """What the tool edits, as absolute paths."""
    last_message: str = ""
    transcript: str | None = None
    subagent: str = ""


def parse(data: object, configured: str | None, env: Mapping[str, str]) -> Payload:
    """Whatever can be told from a hook's input. A field that is missing or strange is left out."""
    fields = data if isinstance(data, dict) else {}
    roots = fields.get("workspace_roots")
    folder = _text(fields, "cwd") or next(_strings(roots), None)
    return Payload(
        host=_sender(fields, configured) or host_in(env),
        conversation=_text(fields, "conversation_id", "session_id", "sessionId") or None,
        folder=folder,
        source=_text(fields, "source"),
        # Gemini puts what the last hook said in front of the user's words.
        prompt=_text(fields, "prompt").rpartition("</hook_context>")[2].strip(),
        files=tuple(dict.fromkeys(os.path.join(folder or "", p) for p in _edited(fields))),
        last_message=_text(fields, "last_assistant_message", "prompt_response"),
        transcript=_text(fields, "transcript_path") or None,
        subagent=_text(fields, "agent_id"),
    )


def hook_of(host: str | None, event: str) -> Hook | None:
    """The host's own hook for an event. A host that we do not know is taken to be like most."""
    hooks = HOSTS[host].hooks if host in HOSTS else None
    hooks = hooks or HOSTS["claude-code"].hooks
    return hooks.events.get(event) if hooks else None


def reply(host: str | None, event: str, text: str) -> str:
    """One line of ASCII JSON, which no console encoding can spoil."""
    hook, hooks = hook_of(host, event), HOSTS[host].hooks if host in HOSTS else None
    if not text or hook is None:
        # Gemini reads standard error when there is no output.
        return "{}\n" if host == "gemini" else ""
    if hooks and hooks.reply_key:
        return json.dumps({hooks.reply_key: text}) + "\n"
    output = {"hookEventName": hook.name, "additionalContext": text}
    return json.dumps({"hookSpecificOutput": output}) + "\n"


def _sender(fields: dict[str, Any], configured: str | None) -> str | None:
    """Cursor and VS Code also run the hooks that were set up for Claude Code."""
    if "cursor_version" in fields:
        return "cursor"
    in_copilot = "github.copilot-chat" in _text(fields, "transcript_path").lower()
    if in_copilot or "hookEventName" in fields or "sessionId" in fields:
        return "vscode"
    return configured


def _edited(fields: dict[str, Any]) -> Iterator[str]:
    # VS Code ignores matchers, so the hook is called for reads as well.
    tool = _text(fields, "tool_name", "toolName").lower()
    if tool and not any(word in tool for word in _EDIT_WORDS):
        return
    given = fields.get("tool_input") or fields.get("toolInput") or fields
    if not isinstance(given, dict):
        given = {"input": given}
    several = given.get("replacements")
    for edit in (given, *(several if isinstance(several, list) else ())):
        if isinstance(edit, dict) and (path := _text(edit, *_PATH_KEYS)):
            yield path
    yield from _strings(given.get("files"))
    for line in _text(given, "command", "input", "patch").splitlines():
        if line.startswith(_PATCH_LINES):
            yield line.partition(": ")[2].strip()


def _text(fields: dict[str, Any], *names: str) -> str:
    return next(_strings([fields.get(name) for name in names]), "")


def _strings(values: object) -> Iterator[str]:
    for value in values if isinstance(values, list) else ():
        if isinstance(value, str) and value:
            yield storable(value).replace("\0", "")
