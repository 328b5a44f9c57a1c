"""Claims and handoffs as text and JSON."""

from typing import TYPE_CHECKING

from smriti.actions.space import Space
from smriti.model.claims import Claim
from smriti.model.codec import Json, encode
from smriti.model.sessions import Handoff
from smriti.model.text import listed, one_line
from smriti.model.times import ago, span
from smriti.render import records
from smriti.render.reply import Reply, joined, left_out

if TYPE_CHECKING:
    from smriti.actions.claims import Ended, Listing
    from smriti.actions.handoffs import Left


def claim_json(space: Space, claim: Claim) -> dict[str, Json]:
    data: dict[str, Json] = encode(claim)
    del data["branch_id"]
    return data | {"silent": claim.silent(space.now())}


def claim_line(space: Space, claim: Claim) -> str:
    now = space.now()
    details = [
        claim.task_id and f"task {claim.task_id}",
        claim.resource and f"resource {claim.resource}",
        claim.intent_type,
        listed(claim.paths),
        f"{span(claim.expires_at - now)} left" if claim.status == "active" else claim.status,
        f"silent {span(now - claim.active_at)}" if claim.silent(now) else "",
        "shared" if claim.shared else "",
        "provisional: other machines were not asked" if claim.provisional else "",
    ]
    said = "; ".join(filter(None, details))
    return one_line(
        f"{claim.agent}: {one_line(claim.scope, 200)} ({said}) [{space.short(claim.id)}]"
    )


def granted(space: Space, claim: Claim) -> Reply:
    finish = f"When it is finished: `smriti claim done {space.short(claim.id)}`"
    return Reply(f"Claimed by {claim_line(space, claim)}\n{finish}", claim_json(space, claim))


def renewed(space: Space, claim: Claim) -> Reply:
    return Reply(f"Renewed for {claim_line(space, claim)}", claim_json(space, claim))


def ended(space: Space, result: "Ended") -> Reply:
    text = joined(
        f"Claim ended for {claim_line(space, result.claim)}",
        result.finished and f"Task `{one_line(result.finished.handle)}` is done.",
        [f"Now ready, {records.record_line(space, task)}" for task in result.unblocked[:10]],
    )
    extra = {"task_done": bool(result.finished), "unblocked": [t.key for t in result.unblocked]}
    return Reply(text, claim_json(space, result.claim) | extra)


def listing(space: Space, found: "Listing") -> Reply:
    lines = [f"- {claim_line(space, claim)}" for claim in found.claims]
    data = {
        "claims": [claim_json(space, c) for c in found.claims],
        "omitted": found.total - len(lines),
    }
    return Reply(joined(lines, left_out(len(lines), found.total)) or "No live claims.", data)


def handoff_lines(space: Space, handoff: Handoff, lead: str = "- ") -> list[str]:
    details = [
        f"{handoff.agent} {ago(handoff.created_at, space.now())}",
        "automatic" if handoff.automatic else handoff.outcome,
        handoff.to and f"for {handoff.to}",
    ]
    said = one_line("; ".join(filter(None, details)))
    return [
        f"{lead}{one_line(handoff.summary, 400)} ({said}) [{space.short(handoff.id)}]",
        *(f"  Next: {one_line(step, 300)}" for step in handoff.next),
    ]


def left(space: Space, result: "Left") -> Reply:
    retired = listed([space.short(old.id) for old in result.retired], 5)
    text = joined(
        handoff_lines(space, result.handoff, "Handoff: "),
        retired and f"Retired earlier handoffs for this work: {retired}.",
        "It leads the next brief." if result.handoff.leaves_work else "It leaves nothing to do.",
    )
    return Reply(text, encode(result.handoff))
