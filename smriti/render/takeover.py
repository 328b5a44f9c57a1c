"""A takeover as text and JSON: the new claim, and all that its last holder left."""

from smriti.actions.space import Space
from smriti.actions.takeover import Takeover
from smriti.model.codec import encode
from smriti.model.text import listed, one_line
from smriti.model.times import ago
from smriti.render import claims, records
from smriti.render.checkpoints import checkpoint_json, checkpoint_line
from smriti.render.reply import Reply, joined, section
from smriti.system.folders import tilde


def taken_over(space: Space, found: Takeover) -> Reply:
    old, last, work = found.previous, found.checkpoint, found.work
    granted = claims.granted(space, found.claim)
    text = joined(
        one_line(f"Taken over from {old.agent}, last active {ago(old.active_at, space.now())}."),
        granted.text,
        section("Its handoff", claims.handoff_lines(space, found.handoff) if found.handoff else ""),
        last
        and section(
            "Its last checkpoint",
            [
                f"- {checkpoint_line(space, last)}",
                last.summary and f"  Summary: {one_line(last.summary, 400)}",
            ],
        ),
        section("Its failures", records.bullets(space, found.failures)),
        section(
            "Its work in git",
            [
                one_line(f"- Checkout: {tilde(work.path)}") if work.path else "",
                one_line(f"- Branch: {work.branch}") if work.branch else "",
                *(
                    one_line(f"- Commit {commit.hash}: {commit.subject}", 160)
                    for commit in work.commits
                ),
                one_line(f"- Uncommitted: {listed(work.dirty, 20)}") if work.dirty else "",
            ],
        ),
    )
    extra = {
        "previous": claims.claim_json(space, old),
        "checkpoint": last and checkpoint_json(last),
        "handoff": encode(found.handoff),
        "failures": records.records_json(found.failures),
        "commits": encode(work.commits),
        "uncommitted": encode(work.dirty),
        "checkout": work.path,
    }
    return Reply(text, granted.data | extra)
