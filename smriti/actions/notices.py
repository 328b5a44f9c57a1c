"""What an agent is told unasked. Each thing is said once, and most of the time there is nothing."""

from collections.abc import Iterable, Iterator

from smriti.actions import hints
from smriti.actions.conversation import Conversation
from smriti.model.text import one_line

_MOST_FILES = 10


def about_files(talk: Conversation, paths: Iterable[str]) -> Iterator[str]:
    for path in talk.in_checkout(paths)[:_MOST_FILES]:
        yield from _claimed(talk, path)
        yield hints.before_edit(talk.space, path, talk.listener)


def _claimed(talk: Conversation, path: str) -> Iterator[str]:
    actor = talk.space.actor
    others = [c for c in talk.live_claims if c.paths and c.session != actor.session]
    if not others:
        return
    from smriti.model.globs import covers

    for claim in others:
        if any(covers(p, path) for p in claim.paths) and talk.first_time(f"{claim.id} {path}"):
            yield one_line(
                f"Smriti: {path} is claimed by {claim.agent} [{talk.space.short(claim.id)}]"
                f' for "{one_line(claim.scope, 100)}".'
            )
