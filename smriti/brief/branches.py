"""Active branches, and where they disagree with main."""

from collections.abc import Iterator

from smriti.brief.engine import Line, Section
from smriti.brief.lines import receipt
from smriti.brief.scene import Scene
from smriti.model.checkpoints import Branch
from smriti.model.ids import MAIN
from smriti.model.records import Record
from smriti.model.text import counted, one_line
from smriti.model.times import ago
from smriti.store.ledger import Ledger

_COMPARED = 50


def active_branches(ledger: Ledger) -> list[Branch]:
    """The newest first, without main."""
    return [
        b for b in reversed(ledger.branches.all()) if b.id != MAIN and b.disposition == "active"
    ]


def disagreements(ledger: Ledger, branch: Branch) -> list[tuple[Record, Record | None]]:
    """What a branch holds that main does not, each with what main holds in its place."""
    here, main = ledger.records_on(branch.id), ledger.records_on(MAIN)
    pairs = []
    for record in here.many(ledger.checkpoints.written_on(branch.id)[-_COMPARED:]):
        if not record.in_force or any(r.standing for r in main.saying(record.fingerprint)):
            continue
        rival = main.keyed(record.key) if record.key else main.get(record.lineage or record.id)
        rival = rival and main.current(rival)
        pairs.append((record, rival if rival and rival.in_force else None))
    return sorted(pairs, key=lambda pair: (pair[1] is None, pair[0].kind != "decision"))


def of_branches(scene: Scene) -> Section:
    branches = [b for b in active_branches(scene.ledger) if b.id != scene.records.view.name]
    spelled = (line for branch in branches for line in _lines(scene, branch))
    return Section("branches", "Branches", spelled, len(branches), floor=2, rank=6)


def _lines(scene: Scene, branch: Branch) -> Iterator[Line]:
    latest = next(scene.ledger.checkpoints.newest(branch.id), None)
    agent, at = (
        (latest.author_agent, latest.created_at) if latest else (branch.agent, branch.created_at)
    )
    differing = disagreements(scene.ledger, branch)
    details = f"{agent} {ago(at, scene.now)}", counted(len(differing), "record") + " not on main"
    words = f"{branch.name}: {latest.message}" if latest else branch.name
    yield Line(words, receipt(scene, latest.id if latest else branch.id, *details), items=(branch,))
    for theirs, ours in differing[:3]:
        if ours:
            words = f'"{one_line(theirs.text, 100)}", where main has "{one_line(ours.text, 100)}"'
            yield Line(words, receipt(scene, theirs.id), "  Disagrees: ")
        elif theirs.kind == "decision":
            yield Line(theirs.text, receipt(scene, theirs.id), "  Only there: ")
