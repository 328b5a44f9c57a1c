"""The briefs: each is a choice of sections."""

import itertools
from collections.abc import Mapping, Sequence

from smriti.brief import lines, sections
from smriti.brief.branches import of_branches
from smriti.brief.engine import Brief, Line, Section, compose
from smriti.brief.scene import Scene
from smriti.model.checkpoints import Checkpoint, Note
from smriti.model.records import Record
from smriti.model.text import counted, one_line

DEFAULT_BUDGET = 2_000
COMPACT_BUDGET = 1_200

_FIRST_STEPS = (
    "Nothing is recorded yet. Add a decision or a task with `smriti record add KIND TEXT`, or "
    "pipe notes into `smriti checkpoint create --extract`."
)


def budget_for(tokens: int | None, *, compact: bool = False) -> int:
    """A number that is given wins over `compact`."""
    usual = COMPACT_BUDGET if compact else DEFAULT_BUDGET
    return usual if tokens is None else tokens


def state(
    scene: Scene,
    title: str,
    budget: int,
    *,
    everywhere: Sequence[Record] = (),
    news: Section | None = None,
    branches: bool = True,
    pins_first: int | None = None,
) -> Brief:
    """All that an agent needs in order to know what to do next, and what not to redo."""
    pinned = scene.records.pinned(scene.now)
    claimed = scene.records.many(claim.task for claim in scene.claims if claim.task)
    handoffs, dormant_handoffs = sections.current_handoffs(scene, branches=branches)
    near = sections.work_in_hand(scene, handoffs)
    kinds = {
        kind: sections.of_kind(scene, kind, [*pinned, *claimed], near) for kind in sections.PLACES
    }
    by_kind = {kind: section for kind, (section, _) in kinds.items()}
    by_kind["preference"] = _with_global(scene, by_kind["preference"], everywhere)
    chosen = [
        sections.of_handoffs(scene, handoffs),
        *([news] if news else []),
        sections.of_attention(scene),
        *(by_kind.pop("origin"), by_kind.pop("goal")),
        sections.of_direction(scene),
        sections.of_pinned(scene, pinned, pins_first),
        sections.of_claims(scene),
        *by_kind.values(),
        sections.of_done(scene),
        *([of_branches(scene)] if branches and not scene.past else []),
    ]
    dormant = {section.name: number for section, number in kinds.values() if number}
    aside = _aside(scene, dormant | ({"handoffs": dormant_handoffs} if dormant_handoffs else {}))
    empty = not aside and not any(s.total for s in chosen if s.name != "attention")
    brief = compose(title, chosen, budget, _FIRST_STEPS if empty else aside)
    if pins_first is None and (left_out := brief.omitted.get("pinned")):
        # The pins do not all fit in any case, so they need not crowd out every other section.
        half = max(1, (len(pinned) - left_out) // 2)
        return state(
            scene,
            title,
            budget,
            everywhere=everywhere,
            news=news,
            branches=branches,
            pins_first=half,
        )
    return brief._replace(
        omitted=brief.omitted | ({"dormant": sum(dormant.values())} if dormant else {})
    )


def frontier(scene: Scene, title: str, budget: int, doubted: Sequence[Record] = ()) -> Brief:
    """What is unsettled. `doubted` are records whose evidence has changed in this checkout."""
    open_kinds = ("goal", "question", "hypothesis", "experiment")
    doubtful = {
        "disputed": list(scene.records.trusted_as("disputed")),
        "stale": list({r.id: r for r in (*scene.records.trusted_as("stale"), *doubted)}.values()),
        "undermined": [r for r in scene.records.many(scene.undermined) if r.in_force],
        "conflicts": [side for conflict in scene.records.conflicts() for side in conflict.sides],
    }
    doubtful["conflicts"] += [side for found in scene.contradictions for side in found.sides]
    headings = {"undermined": "Resting on what no longer holds", "conflicts": "In conflict"}
    elsewhere = [record for records in doubtful.values() for record in records]
    # A hypothesis that review has accepted is settled.
    elsewhere += [r for r in scene.records.trusted_as("accepted") if r.kind == "hypothesis"]
    kinds = [sections.of_kind(scene, kind, elsewhere) for kind in open_kinds]
    chosen = [section._replace(floor=3, rank=3) for section, _ in kinds]
    for name, records in doubtful.items():
        spelled = [lines.record_line(scene, record, with_kind=True) for record in records[:500]]
        chosen.append(Section(name, headings.get(name, name.title()), spelled, len(records), 3))
    aside = _aside(scene, {section.name: number for section, number in kinds if number})
    settled = not any(section.total for section in chosen)
    return compose(title, chosen, budget, aside or "Nothing is unsettled." * settled)


def current(
    scene: Scene,
    title: str,
    budget: int,
    tasks: Mapping[str, Sequence[Record]],
    milestones: Sequence[Note],
    recent: Sequence[Checkpoint],
    counts: str,
) -> Brief:
    """Direction and activity, for a person who wants to know how things are going."""
    open_tasks = [task for group in tasks.values() for task in group]
    reached = [
        Line(note.text, lines.receipt(scene, note.checkpoint), items=(note,)) for note in milestones
    ]
    activity = [
        lines.checkpoint_line(scene, one, one_line(one.branch, 40), one.message) for one in recent
    ]
    chosen = [
        sections.of_direction(scene),
        sections.of_attention(scene),
        sections.of_kind(scene, "question")[0],
        sections.of_claims(scene),
        Section("milestones", "Recent milestones", reached, len(reached)),
        sections.of_records(scene, "task", open_tasks, sum(scene.tallies["task"])),
        of_branches(scene),
        Section("checkpoints", "Recent activity", activity, len(activity)),
    ]
    return compose(title, chosen, budget, counts)


def _with_global(scene: Scene, section: Section, preferences: Sequence[Record]) -> Section:
    """A project's own preference takes the place of a global one with its key."""
    kept = [r for r in preferences if not (r.key and scene.records.holders(r.key))]
    spelled = (Line(r.text, lines.receipt(scene, r.id, "global"), items=(r,)) for r in kept)
    mixed = itertools.chain.from_iterable(itertools.zip_longest(section.lines, spelled))
    return section._replace(lines=filter(None, mixed), total=section.total + len(kept))


def _aside(scene: Scene, dormant: dict[str, int]) -> str:
    notes = []
    if dormant:
        counts = ", ".join(f"{name} {number}" for name, number in dormant.items())
        where = "session" if list(dormant) == ["handoffs"] else "record"
        notes.append(f"Dormant (untouched for 21 days): {counts}; see `smriti {where} list`.")
    if candidates := scene.records.count_trusted_as("candidate"):
        waiting = counted(candidates, "candidate awaits", "candidates await")
        notes.append(f"{waiting} review: `smriti record triage`.")
    return " ".join(notes)
