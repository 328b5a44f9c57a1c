"""A takeover as text and JSON: the new claim, and all that its last holder left."""

from collections.abc import Iterator

from smriti.actions.space import Space
from smriti.actions.takeover import Takeover
from smriti.actions.worktrees import WorkLeft
from smriti.model.checkpoints import Checkpoint
from smriti.model.codec import Json, encode
from smriti.model.text import listed, one_line
from smriti.model.times import ago
from smriti.render import claims, records
from smriti.render.checkpoints import checkpoint_json, checkpoint_line
from smriti.render.reply import Reply, joined, section
from smriti.system.folders import tilde


def taken_over(space: Space, found: Takeover) -> Reply:
    old = found.previous
    granted = claims.granted(space, found.claim)
    text = joined(
        one_line(f"Taken over from {old.agent}, last active {ago(old.active_at, space.now())}."),
        granted.text,
        section("Its handoff", claims.handoff_lines(space, found.handoff) if found.handoff else ""),
        section("Its last checkpoint", _checkpoint_lines(space, found.checkpoint)),
        section("Its failures", records.bullets(space, found.failures)),
        section("Its work in git", _work_lines(found.work)),
    )
    return Reply(text, granted.data | _left_json(space, found))


def _checkpoint_lines(space: Space, last: Checkpoint | None) -> Iterator[str]:
    if last:
        yield f"- {checkpoint_line(space, last)}"
        yield last.summary and f"  Summary: {one_line(last.summary, 400)}"


def _work_lines(work: WorkLeft) -> Iterator[str]:
    if work.path:
        yield one_line(f"- Checkout: {tilde(work.path)}")
    if work.branch:
        yield one_line(f"- Branch: {work.branch}")
    for commit in work.commits:
        yield one_line(f"- Commit {commit.hash}: {commit.subject}", 160)
    if work.dirty:
        yield one_line(f"- Uncommitted: {listed(work.dirty, 20)}")


def _left_json(space: Space, found: Takeover) -> dict[str, Json]:
    return {
        "previous": claims.claim_json(space, found.previous),
        "checkpoint": found.checkpoint and checkpoint_json(found.checkpoint),
        "handoff": encode(found.handoff),
        "failures": records.records_json(found.failures),
        "commits": encode(found.work.commits),
        "uncommitted": encode(found.work.dirty),
        "checkout": found.work.path,
    }
