"""Checkpoints drafted by a model, from notes or from a session's turns."""

from collections.abc import Callable

from smriti.actions import chats, checkpoints
from smriti.actions.chats import Chat
from smriti.actions.space import Space
from smriti.importers import notes
from smriti.model.checkpoints import CheckpointDraft
from smriti.model.errors import BadInput, Refused, Unreachable
from smriti.model.records import Draft
from smriti.model.secrets import redact
from smriti.model.sessions import Turn
from smriti.model.text import counted, one_line
from smriti.model.values import NamedTuple
from smriti.providers import extraction, settings
from smriti.providers.tracing import restates


class Reader(NamedTuple):
    """The model that does the reading, and where to tell of a wait."""

    model: settings.Model
    notify: Callable[[str], None]


def from_notes(space: Space, reader: Reader, text: str) -> CheckpointDraft:
    """What the rules find, and what only the model found. Without the model, the rules alone."""
    ruled = notes.extract(settings.load().without_keys(text)).draft
    if not (found := _tried(space, reader, ruled.source)):
        return ruled
    new = [draft for draft in found.records if not any(_same(draft, r) for r in ruled.records)]
    # A note's own title, objective and summary are the writer's words, and so come first.
    titled = ruled.source.lstrip().startswith("#")
    return ruled._replace(
        message=ruled.message if titled else found.message or ruled.message,
        objective=ruled.objective or found.objective,
        summary=ruled.summary or found.summary,
        records=(*ruled.records, *new),
    )


def from_session(space: Space, reader: Reader, session: str | None, most: int) -> CheckpointDraft:
    """A draft from a session's latest turns, and in a chat only from those after a restore."""
    name = _session(space, session)
    with space.reading() as ledger:
        chat = ledger.local.get(chats.CHATS, name, Chat) or Chat(name, space.branch_id)
    if not space.caller.branch:
        space.branch_id = chat.branch_id
    found = _read(space, reader, _transcript(space, chats.turns(space, chat, most)))
    if not (found.records or found.summary):
        raise Refused(f"`{reader.model}` found nothing to record in `{name}`.", "Raise --turns.")
    return _titled(found)


def checkpoint_chat(
    space: Space, reader: Reader, chat: Chat, title: str = "", *, dry_run: bool = False
) -> tuple[Chat, checkpoints.Created]:
    """Record the turns since the chat's last checkpoint; by rules, should the model fail."""
    with space.reading() as ledger:
        said, end = ledger.turns.of_session(chat.session, chat.covered), chats.length(ledger, chat)
    transcript = _transcript(space, said) if said or not title else ""
    found = _tried(space, reader, transcript) if said else None
    draft = found or _by_rules(said)._replace(source=transcript)
    draft = _titled(draft._replace(message=title or draft.message))
    created = checkpoints.create(space, draft, chat.restored, dry_run=dry_run)
    if dry_run:
        return chat, created
    # Turns leave the prompt only where the next brief holds what they came to.
    absorbed = found and found.records and chat.mode == "HEAD"
    return chats.keep(
        space, chat._replace(covered=end, start=end if absorbed else chat.start)
    ), created


def _read(space: Space, reader: Reader, text: str) -> CheckpointDraft:
    draft, dropped = extraction.extract(reader.model, redact(text), reader.notify)
    for item in dropped:
        space.warn(str(item))
    return draft


def _tried(space: Space, reader: Reader, text: str) -> CheckpointDraft | None:
    try:
        return _read(space, reader, text)
    except (Unreachable, BadInput) as error:
        space.warn(f"The call to the model failed. {error}")
        space.warn("The text was read by rules instead, and is kept whole with the checkpoint.")
        return None


def _by_rules(said: list[Turn]) -> CheckpointDraft:
    """Only the user's turns, since rules cannot tell a model's suggestion from a decision."""
    text = "\n\n".join(turn.text for turn in said if turn.speaker != chats.ASSISTANT)
    return notes.extract(text).draft if text.strip() else CheckpointDraft()


def _titled(draft: CheckpointDraft) -> CheckpointDraft:
    texts = (draft.message, draft.summary, *(record.text for record in draft.records), draft.source)
    return draft._replace(message=draft.message or one_line(next(filter(None, texts)), 72))


def _same(found: Draft, ruled: Draft) -> bool:
    return restates(found.text or "", f"{ruled.text} {ruled.why or ''}")


def _transcript(space: Space, said: list[Turn]) -> str:
    if not said:
        raise Refused("There are no new turns to draft from.", "Say something first.")
    lines: list[str] = []
    room = extraction.SOURCE_CHARS
    for turn in reversed(said):
        if room <= 0:
            space.warn(f"Only the last {counted(len(lines), 'turn')} fitted into the draft.")
            break
        lines.append(f"{turn.speaker}: {turn.text}"[:room])
        room -= len(lines[-1]) + 2
    return "\n\n".join(reversed(lines))


def _session(space: Space, wanted: str | None) -> str:
    """The session that is named, else the caller's own, else the latest."""
    with space.reading() as ledger:
        names = [session.id for session in ledger.turns.sessions()]
    own = space.actor.session if space.actor.session in names else ""
    return chats.session_among(names, wanted or own, "session with turns")
