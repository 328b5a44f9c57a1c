"""How each thing reads in a brief: one line, ending in the short id of its source."""

from collections.abc import Iterator

from smriti.brief.engine import Line
from smriti.brief.scene import Attention, Scene
from smriti.model.checkpoints import Checkpoint
from smriti.model.claims import Claim
from smriti.model.ids import MAIN
from smriti.model.records import Feedback, Record
from smriti.model.sessions import Handoff
from smriti.model.text import listed, one_line, repeats
from smriti.model.times import ago, span


def receipt(scene: Scene, source_id: str, *details: str | None) -> str:
    said = "; ".join(one_line(detail, 200) for detail in details if detail)
    return f"({said}) [{scene.short(source_id)}]" if said else f"[{scene.short(source_id)}]"


def record_line(scene: Scene, record: Record, *, with_kind: bool = False) -> Line:
    words = record.text + (f" — {record.why}" if record.why else "")
    if record.steps:
        words += ": " + "; ".join(f"{n}. {step}" for n, step in enumerate(record.steps, 1))
    details = [*record.details, *_outcomes(scene, record), *scene.marks(record)]
    if record.status == "rejected":
        details.append(f"rejected: {record.comment}" if record.comment else "rejected")
    lead = f"- {one_line(record.kind, 20)}: " if with_kind else "- "
    return Line(words, receipt(scene, record.id, *details), lead, (record,))


def _outcomes(scene: Scene, record: Record) -> list[str]:
    """How often following a procedure has worked, and failed."""
    uses = scene.ledger.about(record.id, Feedback) if record.kind == "procedure" else []
    counts = {name: sum(use.rating == name for use in uses) for name in ("worked", "failed")}
    return [f"{name} {number}x" for name, number in counts.items() if number]


def claim_line(scene: Scene, claim: Claim) -> Line:
    task = scene.records.get(claim.task) if claim.task else None
    reader = scene.ledger.actor
    mine = (claim.agent, claim.session) == reader
    details = [
        claim.task_id
        and f"task {claim.task_id}" + (" is done" if task and not task.in_force else ""),
        claim.resource and f"resource {claim.resource}",
        claim.intent_type,
        listed(claim.paths),
        f"{span(claim.expires_at - scene.now)} left",
        f"silent {span(scene.now - claim.active_at)}"
        if claim.silent(scene.now) and not mine
        else "",
        "provisional" if claim.provisional else "",
        f"branch {claim.branch}" if claim.branch != MAIN else "",
        *(one.claims.get(claim.id) for one in scene.observations),
        *(scene.marks(task) if task else ()),
    ]
    words = claim.scope
    if task and task.text != claim.scope:
        words = f"{claim.scope} — {task.text}"
    lead = f"- {one_line(claim.agent, 40).lstrip('#>')}{' (you)' if mine else ''}: "
    items = (claim, task) if task and task.in_force else (claim,)
    return Line(words, receipt(scene, claim.id, *details), lead, items)


def handoff_lines(scene: Scene, handoff: Handoff) -> Iterator[Line]:
    task = scene.records.get(handoff.task) if handoff.task else None
    branch = scene.ledger.branches.get(handoff.branch_id)
    details = [
        f"{handoff.agent} {ago(handoff.created_at, scene.now)}",
        "automatic" if handoff.automatic else handoff.outcome,
        handoff.to and f"for {handoff.to}",
        f"task {task.key}" if task else "",
        f"branch {branch.name}" if branch.id != MAIN and branch.disposition == "active" else "",
    ]
    yield Line(handoff.summary, receipt(scene, handoff.id, *details), items=(handoff,))
    for step in handoff.next[:8]:
        yield Line(step, lead="  Next: ")
    if len(handoff.next) > 8:
        yield Line(
            f"and {len(handoff.next) - 8} more: `smriti show {scene.short(handoff.id)}`", lead="  "
        )


def checkpoint_line(scene: Scene, checkpoint: Checkpoint, label: str, words: str) -> Line:
    by = f"{checkpoint.author_agent} {ago(checkpoint.created_at, scene.now)}"
    outdated = repeats(
        words, scene.ledger.checkpoints.since_reversed(checkpoint.id, scene.records.view)
    )
    if outdated and words == checkpoint.message:
        words, outdated = "what its title says has since been reversed", False
    tail = receipt(scene, checkpoint.id, by, "partly reversed since" * outdated)
    return Line(words, tail, f"- {label}: ", (checkpoint,))


def attention_line(scene: Scene, item: Attention) -> Line:
    receipts = " ".join(f"[{scene.short(one)}]" for one in item.ids[:4])
    # What to run about it goes in the tail, which is never cut.
    words, see, command = item.message.rpartition(" See `smriti ")
    if see and len(command) < 40:
        return Line(words, f"{see}{command} {receipts}", items=(item,))
    return Line(item.message, receipts, items=(item,))
