"""What the ledger itself says needs a look."""

from collections.abc import Iterator
from datetime import timedelta

from smriti.brief.scene import Attention, Scene, fault_of
from smriti.model.claims import double_claims
from smriti.model.text import counted, listed, one_line
from smriti.model.times import ago, span

_LAPSED_FOR = timedelta(days=1)


def attention(scene: Scene) -> list[Attention]:
    """The most pressing first."""
    observed = [item for observation in scene.observations for item in observation.attention]
    return [
        *_conflicts(scene),
        *_double_claims(scene),
        *observed,
        *_late_for_a_merge(scene),
        *_undermined_tasks(scene),
        *_stalled_claims(scene),
        *_doubtful(scene),
    ]


def _conflicts(scene: Scene) -> Iterator[Attention]:
    for conflict in (*scene.records.conflicts(), *scene.contradictions):
        key = "" if conflict.suspicion else conflict.sides[0].key
        name = "Contradiction" if conflict.suspicion else "Conflict"
        about = f" on `{key}`" if key else ""
        sides = " vs ".join(
            f'"{one_line(side.text, 80)}" ({side.updated_by}'
            + ("" if side.status == "active" else f", {side.status}")
            + ")"
            for side in conflict.sides
        )
        yield Attention(
            name.lower(), f"{name}{about}: {sides}. See `smriti conflicts`.", conflict.ids
        )


def _double_claims(scene: Scene) -> Iterator[Attention]:
    for lock, claims in double_claims(scene.claims).items():
        who = listed([claim.agent for claim in claims])
        message = f"Double claim on {lock.replace(':', ' ', 1)}: {who}. One should abandon it."
        yield Attention("double_claim", message, tuple(claim.id for claim in claims))


def _late_for_a_merge(scene: Scene) -> Iterator[Attention]:
    """Another machine can write to a branch before it hears that the branch was merged."""
    for branch_id in () if scene.past else scene.ledger.checkpoints.ahead_of_main():
        if (branch := scene.ledger.branches.get(branch_id)).disposition == "integrated":
            late = f"Branch {branch.name} has changes that came after its merge"
            yield Attention("late_changes", f"{late}: `smriti merge {branch.name}`.", (branch.id,))


def _undermined_tasks(scene: Scene) -> Iterator[Attention]:
    resting = list(scene.undermined)
    for task in scene.records.open_tasks(resting, scene.now) if resting else ():
        if cause := scene.records.get(scene.undermined[task.id]):
            message = f"Task `{task.key}` rests on a {cause.kind} that is now {fault_of(cause)}."
            yield Attention("undermined", message, (task.id, cause.id))


def _stalled_claims(scene: Scene) -> Iterator[Attention]:
    if scene.past:
        return
    for claim in (*scene.claims, *scene.ledger.claims.lapsed(scene.now - _LAPSED_FOR)):
        task = scene.records.get(claim.task) if claim.task else None
        mine = (claim.agent, claim.session) == scene.ledger.actor
        work = f"`{claim.task_id}`" if claim.task_id else f'"{one_line(claim.scope, 60)}"'
        short = scene.short(claim.id)
        if claim.status == "expired" and task and task.in_force:
            fix = f"renew {short}" if mine else f"takeover {short}"
            lapsed = f"{claim.agent}'s claim on {work} expired {ago(claim.expires_at, scene.now)}"
            yield Attention("expired_claim", f"{lapsed}: `smriti claim {fix}`.", (claim.id,))
        elif claim.silent(scene.now) and not mine:
            quiet = (
                f"{claim.agent} has been silent for {span(scene.now - claim.active_at)} on {work}"
            )
            yield Attention(
                "silent_claim", f"{quiet}: `smriti claim takeover {short}`.", (claim.id,)
            )


def _doubtful(scene: Scene) -> Iterator[Attention]:
    for trust in ("disputed", "stale"):
        if number := scene.records.count_trusted_as(trust):
            first = next(scene.records.trusted_as(trust), None)
            message = f"{counted(number, f'{trust} record')}: see `smriti frontier`."
            yield Attention(trust, message, (first.id,) if first else ())
