"""Scripted histories of a project, and what whoever comes next needs to know. No Smriti in here.

Three agents take turns at three features, three sessions a day. A feature changes one component,
which earlier features may have changed months ago. The agents are as untidy as the rates below
say, and they never pin, rank, link or review anything.
"""

import itertools
import random
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

WORDS = tomllib.loads(Path(__file__).with_name("data").joinpath("continuity.toml").read_text())
AGENTS = ("claude-code", "codex", "gemini")
IN_FLIGHT = 3
STAYS_ON_A_FEATURE = 0.6
RETURNS_TO_A_COMPONENT = 0.5
FINISHES_A_TASK = 0.6
USES_THE_OTHER_NAME = 0.25
GIVES_A_PATH = 0.5
REVERSES_WITHOUT_SAYING_WHAT = 0.2
FORGETS_TO_CLOSE_A_TASK = 0.1
LEAVES_NO_HANDOFF = 0.15
MIX = {"decision": 35, "failure": 15, "fact": 15, "observation": 28, "question": 7}


class Change(NamedTuple):
    kind: str
    """A kind of record, or `done`."""
    text: str
    why: str = ""
    key: str | None = None
    paths: tuple[str, ...] = ()


class Need(NamedTuple):
    """What an agent that takes up one feature must be told."""

    task: str
    """All that it knows beforehand, and so the query that it can ask."""
    facts: tuple[str, ...]
    """The decisions and facts in force on the component, however old."""
    rules: tuple[str, ...]
    """Those that hold for the whole project."""
    failures: tuple[str, ...]
    next_step: str
    latest: bool
    """Whether the last session worked on it."""


class Session(NamedTuple):
    agent: str
    objective: str
    summary: str
    changes: list[Change]
    restated: list[Change]
    """The feature's earlier decisions, failures and open tasks, which a checkpoint repeats."""
    next_steps: list[str] | None
    """None where it left no handoff."""
    unfinished: str | None
    """The key of the task that it stopped in the middle of."""


@dataclass(eq=False)
class Component:
    name: str
    other_name: str
    path: str
    decided: dict[str, Change] = field(default_factory=dict)
    facts: dict[str, Change] = field(default_factory=dict)
    failures: list[Change] = field(default_factory=list)
    used: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Feature:
    component: Component
    wish: str
    tasks: list[Change]
    written: list[Change] = field(default_factory=list)
    step: str = ""


class History:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.untouched = [
            Component(f"{area} {part}", f"{alias} {other}", f"src/{area}/{part.lower()}.py")
            for area, alias in WORDS["areas"].items()
            for part, other in WORDS["parts"].items()
        ]
        self.random.shuffle(self.untouched)
        self.touched: list[Component] = []
        self.features: list[Feature] = []
        self.last: Feature | None = None
        self.rules: list[Change] = []
        self.replaced: dict[str, str] = {}
        """Each statement that no longer holds, and the one that took its place."""
        self.old_steps: set[str] = set()
        self.changes = 0

    def sessions(self, changes: int) -> Iterator[Session]:
        """Between two sessions, the history's attributes say what is true."""
        for number in itertools.count():
            if self.changes >= changes:
                return
            opening = [Change("goal", WORDS["goal"])] if number == 0 else []
            rules = [Change(*rule) for rule in WORDS["rules"][2 * number : 2 * number + 2]]
            self.rules += rules
            session = self._session([*opening, *rules])
            self.changes += len(session.changes)
            yield session

    def needs(self) -> Iterator[Need]:
        for feature in self.features:
            known, task = feature.component, feature.tasks[0].text
            yield Need(
                task,
                tuple(one.text for one in (*known.decided.values(), *known.facts.values())),
                tuple(rule.text for rule in self.rules),
                tuple(failure.text for failure in known.failures),
                feature.step or task,
                feature is self.last,
            )

    def _session(self, changes: list[Change]) -> Session:
        planned = list(self.features)
        feature = self.last = self._next_feature()
        if feature not in planned:
            changes += feature.tasks
        task = feature.tasks[0]
        kinds = self.random.choices(list(MIX), list(MIX.values()), k=self.random.randint(1, 6))
        changes += filter(None, (self._statement(kind, feature) for kind in kinds))
        self.old_steps.add(feature.step)
        if finished := self._chance(FINISHES_A_TASK):
            feature.tasks.pop(0)
            if not self._chance(FORGETS_TO_CLOSE_A_TASK):
                changes.append(Change("done", task.text, key=task.key))
        hands_off = not self._chance(LEAVES_NO_HANDOFF)
        feature.step = self._step(feature) if hands_off and not finished else ""
        steps = [feature.step] if feature.step else [one.text for one in feature.tasks[:1]]
        self.old_steps.discard(feature.step)
        standing = [one for one in feature.written if one.text not in self.replaced]
        if not feature.tasks:
            self.features.remove(feature)
        return Session(
            self.random.choice(AGENTS),
            f"Make the {feature.component.name} ready for {feature.wish}",
            f"Worked on {feature.wish} in the {feature.component.name}. {self._any('progress')}",
            changes,
            [one for one in (*standing, *feature.tasks) if one not in changes],
            steps if hands_off else None,
            None if finished else task.key,
        )

    def _next_feature(self) -> Feature:
        if self.last and self.last.tasks and self._chance(STAYS_ON_A_FEATURE):
            return self.last
        if len(self.features) < IN_FLIGHT:
            self.features.append(self._new_feature())
            return self.features[-1]
        return self.random.choice(self.features)

    def _new_feature(self) -> Feature:
        busy = [feature.component for feature in self.features]
        idle = [c for c in self.touched if c not in busy and set(WORDS["lists"]["wishes"]) - c.used]
        if idle and (self._chance(RETURNS_TO_A_COMPONENT) or not self.untouched):
            component = self.random.choice(idle)
        else:
            self.touched.append(component := self.untouched.pop())
        wish = self._unused(component, WORDS["lists"]["wishes"])
        plans = WORDS["lists"]["tasks"]
        chosen = sorted(self.random.sample(range(len(plans)), self.random.randint(2, 4)))
        slug = f"{component.name} {wish.split()[-1]}".lower().replace(" ", "-")
        texts = [plans[number].format(c=component.name, w=wish) for number in chosen]
        tasks = [
            Change("task", text, "", f"{slug}-{number}", self._paths(component))
            for number, text in enumerate(texts, 1)
        ]
        return Feature(component, wish, tasks)

    def _statement(self, kind: str, feature: Feature) -> Change | None:
        component = feature.component
        name = component.other_name if self._chance(USES_THE_OTHER_NAME) else component.name
        blanks = {"c": name, "w": feature.wish, "n": self.random.randrange(100, 10_000)}
        change = Change(kind, "", paths=self._paths(component))
        if kind in ("observation", "question"):
            sentence = self._any("asides" if kind == "observation" else "questions")
            return change._replace(text=sentence.format(**blanks))
        if kind == "fact":
            number, sentence = self.random.choice(list(enumerate(WORDS["lists"]["facts"])))
            change = change._replace(text=sentence.format(**blanks))
            change = self._settle(component, component.facts, f"figure-{number}", change)
        elif kind == "decision":
            topic, (sentence, *choices) = self.random.choice(list(WORDS["choices"].items()))
            if not (choice := self._unused(component, choices)):
                return None
            change = change._replace(
                text=sentence.format(c=name, x=choice), why=self._any("reasons")
            )
            change = self._settle(component, component.decided, topic, change)
        elif attempt := self._unused(component, WORDS["lists"]["attempts"]):
            change = change._replace(text=attempt.format(c=name), why=self._any("outcomes"))
            component.failures.append(change)
        else:
            return None
        feature.written.append(change)
        return change

    def _settle(
        self, component: Component, known: dict[str, Change], topic: str, change: Change
    ) -> Change:
        """A statement on a topic replaces the last one, whether or not its writer says so."""
        key = f"{component.name} {topic}".lower().replace(" ", "-")
        if old := known.get(topic):
            self.replaced[old.text] = change.text
            key = None if self._chance(REVERSES_WITHOUT_SAYING_WHAT) else key
        known[topic] = change._replace(key=key)
        return known[topic]

    def _step(self, feature: Feature) -> str:
        return self._any("steps").format(f=feature.component.path, w=feature.wish)

    def _unused(self, component: Component, choices: list[str]) -> str:
        choice = self.random.choice([one for one in choices if one not in component.used] or [""])
        component.used.add(choice)
        return choice

    def _paths(self, component: Component) -> tuple[str, ...]:
        return (component.path,) if self._chance(GIVES_A_PATH) else ()

    def _any(self, name: str) -> str:
        return self.random.choice(WORDS["lists"][name])

    def _chance(self, rate: float) -> bool:
        return self.random.random() < rate
