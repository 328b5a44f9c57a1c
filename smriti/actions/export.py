"""A space as JSON Lines, which `import` reads back."""

from collections.abc import Generator

from smriti.actions.space import Space
from smriti.model import codec
from smriti.model.events import to_line


def lines(space: Space, *, turns: bool = False) -> Generator[str, None, None]:
    """Its events, or else its turns: one consistent picture, however many agents are writing."""
    with space.reading() as ledger:
        if not turns:
            yield from (to_line(event) for _, event in ledger.events())
            return
        for session in ledger.turns.sessions():
            for turn in ledger.turns.of_session(session.id):
                yield codec.dumps(codec.encode(turn._replace(id=turn.source_id or turn.id)))
