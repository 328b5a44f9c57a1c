"""Sessions and agents as text and JSON."""

from smriti.actions.sessions import Agent, Detail
from smriti.actions.space import Space
from smriti.model.codec import encode
from smriti.model.sessions import Session, Turn
from smriti.model.text import counted, listed, one_line, quoted
from smriti.model.times import ago
from smriti.render import claims, records
from smriti.render.checkpoints import checkpoint_json, checkpoint_line
from smriti.render.reply import Reply, joined, left_out, section


def _line(space: Space, session: Session) -> str:
    turns = f"; {counted(session.turns, 'turn')}" if session.turns else ""
    active = ago(session.active_at, space.now())
    return one_line(f"{session.id} ({session.agent or 'imported'}; active {active}{turns})")


def listing(space: Space, found: list[Session], limit: int | None = None) -> Reply:
    shown = found[:limit]
    text = joined(
        (f"- {_line(space, session)}" for session in shown), left_out(len(shown), len(found))
    )
    return Reply(
        text or "No sessions yet.", {"sessions": encode(shown), "omitted": len(found) - len(shown)}
    )


def turn_text(turn: Turn) -> str:
    said = one_line(f"- {turn.speaker}, {turn.at:%Y-%m-%d %H:%M} UTC [{turn.id[:12]}]")
    return f"{said}\n{quoted(turn.text)}"


def detail(space: Space, found: Detail, limit: int | None = None) -> Reply:
    written = found.records[:limit]
    text = joined(
        f"# Session {_line(space, found.session)}",
        section(
            "Handoffs", [line for h in found.handoffs for line in claims.handoff_lines(space, h)]
        ),
        section("Claims", [f"- {claims.claim_line(space, claim)}" for claim in found.claims]),
        section("Checkpoints", [f"- {checkpoint_line(space, one)}" for one in found.checkpoints]),
        section("Records", records.bullets(space, written)),
        left_out(len(written), len(found.records)),
        section("Turns", map(turn_text, found.turns)),
        left_out(len(found.turns), found.session.turns),
    )
    data = encode(found.session) | {
        "handoffs": encode(found.handoffs),
        "claims": [claims.claim_json(space, claim) for claim in found.claims],
        "checkpoints": list(map(checkpoint_json, found.checkpoints)),
        "records": records.records_json(written),
        "turn_count": found.session.turns,
        "turns": encode(found.turns),
    }
    return Reply(text, data)


def agents(space: Space, found: list[Agent], limit: int | None = None) -> Reply:
    def line(agent: Agent) -> str:
        details = [
            f"active {ago(agent.active_at, space.now())}",
            counted(agent.sessions, "session"),
            counted(agent.checkpoints, "checkpoint"),
        ]
        work = listed([claim.task_id or one_line(claim.scope, 60) for claim in agent.claims])
        return one_line(f"- {agent.name} ({'; '.join(details)})" + (f", on {work}" if work else ""))

    shown = found[:limit]
    data = [
        encode(a) | {"agent": a.name, "claims": [claims.claim_json(space, c) for c in a.claims]}
        for a in shown
    ]
    return Reply(
        joined(map(line, shown), left_out(len(shown), len(found))) or "No agents yet.",
        {"agents": data, "omitted": len(found) - len(shown)},
    )
