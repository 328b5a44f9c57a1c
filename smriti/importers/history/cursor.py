"""Cursor's agent transcripts: JSON Lines, or plain text in older versions."""

import os
import re
from collections.abc import Iterator

from smriti.importers.fields import Fields
from smriti.importers.format import Format, Wanted, files_in
from smriti.importers.history.conversation import (
    ASSISTANT,
    USER,
    Edits,
    between,
    conversation,
    edited_by,
    joined,
    spoken,
    texts,
)
from smriti.importers.project import Origin, Project, folder_origins, folder_slug
from smriti.importers.source import Source
from smriti.model.ids import derived_id
from smriti.model.sessions import Turn
from smriti.model.times import EPOCH

HOST = "cursor"


def _is_plain(source: Source) -> bool:
    return source.opening.startswith("user:") and "<user_query>" in source.opening


def recognises(source: Source) -> bool:
    return _is_plain(source) or any(
        line.data.keys() == {"role", "message"} and line.child("message").has("content")
        for line in source.head
    )


def home() -> str:
    return os.path.expanduser(os.path.join("~", ".cursor", "projects"))


def locate(project: Project) -> list[str]:
    folders = sorted({f"{folder_slug(root)}/agent-transcripts/**" for root in project.roots})
    return files_in(home(), *(f"{f}/*.{suffix}" for f in folders for suffix in ("jsonl", "txt")))


def origins(source: Source) -> list[Origin]:
    above, found, _ = os.path.abspath(source.path).rpartition(f"{os.sep}agent-transcripts{os.sep}")
    return folder_origins(os.path.basename(above) if found else "")


def read(source: Source, wanted: Wanted) -> Iterator[Turn]:
    return conversation(source, _plain(source) if _is_plain(source) else _messages(source))


def _messages(source: Source) -> Iterator[Turn | Edits]:
    for line in source.objects():
        message = line.child("message")
        for block in message.children("content"):
            arguments = block.child("input") or Fields({"input": block.text("input")})
            if files := edited_by(block.text("name"), arguments):
                yield Edits(files[0], files)
        if (speaker := line.text("role")) in (USER, ASSISTANT):
            yield _turn(source, source.place.objects, speaker, joined(texts(message, "content")))


def _plain(source: Source) -> Iterator[Turn | Edits]:
    parts = re.split(r"^(user|assistant):[ \t]*$", source.text, flags=re.M)
    for number, (speaker, text) in enumerate(zip(parts[1::2], parts[2::2], strict=True), 1):
        for tool, path in re.findall(r"^\[Tool call\] (\w+)\n\s+path: (.+)", text, re.M):
            yield Edits(path, edited_by(tool, Fields({"path": path})))
        said = re.sub(r"^\[(?:Tool call|Tool result|Thinking)\].*(?:\n .*)*", "", text, flags=re.M)
        yield _turn(source, number, speaker, said.strip())


def _turn(source: Source, number: int, speaker: str, text: str) -> Turn:
    if speaker == USER:
        text = between("user_query", text) or spoken(text)
    else:
        text = text.replace("[REDACTED]", "").strip()  # Stands for hidden reasoning.
    return cursor_turn(source.stem, speaker, text)._replace(source_id=str(number))


def cursor_turn(chat: str, speaker: str, text: str) -> Turn:
    """A chat is kept both as a transcript and in the database, and only its words are in both."""
    return Turn(derived_id(HOST, chat, speaker, text.strip()), chat, speaker, text, EPOCH, "", HOST)


FORMAT = Format(HOST, "Cursor transcripts", recognises, read, origins, locate, home, history=True)
