"""A made-up project of any size, with the mix of history that months of use leave."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta

from smriti.model.checkpoints import Branch, Checkpoint, Disposition, Note
from smriti.model.claims import Claim, Release
from smriti.model.events import Value
from smriti.model.ids import MAIN
from smriti.model.links import Link
from smriti.model.records import Record

AGENTS = ("claude-code", "codex", "cursor", "gemini", "opencode")
AREAS = """auth billing cache checkout email exports gateway inventory jobs ledger metrics orders
    payments pricing refunds reports search sessions shipping storage tax webhooks""".split()  # noqa: SIM905
PARTS = ("client", "handler", "index", "migration", "parser", "queue", "schema", "worker")
TROUBLES = (
    "time out under load",
    "retry without a limit",
    "read stale rows from the replica",
    "drop messages on restart",
    "hold a lock across a network call",
    "double the memory of each request",
)
FIXES = ("a bounded queue", "an idempotency key", "a covering index", "batches of 500", "a lease")
# What each kind says, and how often it is written.
KINDS = {
    "decision": ("Use {fix} in the {area} {part}", 22),
    "task": ("Move the {area} {part} to {fix}", 26),
    "fact": ("The {area} {part} can {trouble}", 20),
    "finding": ("With {fix}, the {area} {part} no longer seems to {trouble}", 10),
    "failure": ("Trying {fix} made the {area} {part} {trouble}", 9),
    "assumption": ("The {area} {part} will not {trouble}", 8),
    "question": ("Can the {area} {part} still {trouble}?", 5),
}
RECORDS_A_CHECKPOINT = 10
FORK_EVERY = 25
FORKS = 2
DAYS = 180


class LongProject:
    def __init__(self, records: int, now: datetime) -> None:
        self._random = random.Random(7)
        self._steps = max(1, records // RECORDS_A_CHECKPOINT)
        self._pace = timedelta(days=DAYS) / max(self._steps, 1000)
        self._now = now
        self._heads: dict[str, str] = {}
        self._open: list[Record] = []
        self._recent: dict[str, list[Record]] = {area: [] for area in AREAS}
        self._fork = MAIN
        self._written = 0

    def values(self) -> Iterator[Value]:
        for step in range(self._steps):
            at = self._now - self._pace * (self._steps - step - self._random.random() * 0.9)
            agent = self._random.choices(AGENTS, (8, 6, 3, 2, 1))[0]
            phase = step % FORK_EVERY if step >= self._steps - FORKS * FORK_EVERY else 0
            if phase == 15:
                self._fork = self._id()
                yield Branch(self._fork, f"trial-{step}", self._heads[MAIN], agent, at)
                self._heads[self._fork] = self._heads[MAIN]
            branch = self._fork if phase in (15, 17, 18, 20) else MAIN
            merged = (self._heads[self._fork],) if phase == 22 else ()
            yield from self._step(step, at, agent, branch, merged)
            if merged:
                yield Disposition(self._id(), self._fork, "integrated", "", agent, at)

    def _step(
        self, step: int, at: datetime, agent: str, branch: str, merged: tuple[str, ...]
    ) -> Iterator[Value]:
        area, checkpoint = self._random.choice(AREAS), self._id()
        session = f"{agent}-{step // 6}"
        stamp = Record(branch_id=branch, checkpoint=checkpoint, agent=agent, created_at=at)
        stamp = stamp._replace(updated_by=agent, updated_at=at, session=session)
        added = [self._record(stamp, area) for _ in range(RECORDS_A_CHECKPOINT)]
        finished = [self._finish(task, stamp) for task in self._due(branch)]
        yield from (*added, *finished, *self._links(added, area))
        yield Checkpoint(
            id=checkpoint,
            message=f"Rework the {area} {self._random.choice(PARTS)}",
            objective=f"Make {area} safe to deploy on a Friday",
            summary=f"{added[0].text}. {added[1].text}. What is left is listed as tasks.",
            parents=(*filter(None, [self._heads.get(branch)]), *merged),
            covers=tuple(record.revision for record in (*added, *finished)),
            branch_id=branch,
            author_agent=agent,
            session=session,
            created_at=at,
        )
        self._heads[branch] = checkpoint
        if branch == MAIN:
            self._open += [record for record in added if record.kind in ("task", "question")]
        if step % 40 == 39:
            yield Note(self._id(), checkpoint, f"Shipped the new {area}", "milestone", agent, at)
        yield from self._claim(added[0].text, agent, session, at, live=step == self._steps - 1)

    def _record(self, stamp: Record, area: str) -> Record:
        choose = self._random.choice
        kind = self._random.choices(list(KINDS), [weight for _, weight in KINDS.values()])[0]
        part, record_id = choose(PARTS), self._id()
        self._written += 1
        text = KINDS[kind][0].format(
            area=area, part=f"{part} {self._written}", fix=choose(FIXES), trouble=choose(TROUBLES)
        )
        return stamp._replace(
            id=record_id,
            revision=record_id,
            kind=kind,
            text=text,
            key=f"{area}-{self._written}" if kind == "task" else None,
            why=f"Otherwise it can {choose(TROUBLES)}." if kind in ("decision", "failure") else "",
            paths=(f"src/{area}/{part}.py",) if self._random.random() < 0.7 else (),
            tags=(area,),
            trust=self._random.choices(("provisional", "accepted", "stale"), (880, 118, 2))[0],
        )

    def _due(self, branch: str) -> list[Record]:
        """The oldest open work, of which a backlog always stays."""
        count = max(0, len(self._open) - 40) if branch == MAIN else 0
        due, self._open = self._open[:count], self._open[count:]
        return due

    def _finish(self, task: Record, stamp: Record) -> Record:
        fields = ("checkpoint", "updated_by", "updated_at", "session")
        moved = task._replace(**{field: getattr(stamp, field) for field in fields})
        done = moved._replace(status="done", change="finished")
        return done._replace(revision=self._id(), replaces=(task.revision,))

    def _links(self, added: list[Record], area: str) -> Iterator[Link]:
        known = self._recent[area] = [*self._recent[area][-10:], *added]
        for record in added[:2]:
            other = self._random.choice([one for one in known if one != record])
            relation = self._random.choice(("supports", "derived_from", "depends_on"))
            yield Link(
                self._id(), record.id, relation, other.id, "", record.agent, record.created_at
            )

    def _claim(self, scope: str, agent: str, session: str, at: datetime, live: bool) -> list[Value]:
        start = at - self._pace * self._random.uniform(0.3, 0.9)
        claim = Claim(self._id(), scope, agent=agent, session=session, created_at=start)
        if live:
            return [claim._replace(expires_at=self._now + timedelta(hours=3))]
        status = self._random.choices(("done", "abandoned"), (12, 1))[0]
        release = Release(self._id(), claim.id, status, None, agent, at)
        return [claim._replace(expires_at=at + timedelta(hours=1)), release]

    def _id(self) -> str:
        return f"{self._random.getrandbits(128):032x}"
