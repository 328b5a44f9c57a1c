"""Odd events, as a teammate's program might send them."""

import contextlib
import copy
import json
from random import Random

from fuzzing import mutations
from fuzzing.lab import Finding, Lab
from smriti.model import codec, kinds
from smriti.model.errors import BadInput
from smriti.model.events import SHAPES, TYPES, Event, from_line, map_strings, to_line
from smriti.model.ids import MAIN
from smriti.store import upkeep

_WORDS = (*kinds.KINDS, *kinds.STATUSES, *kinds.TRUST, *kinds.RELATIONS, "cache", "api", "docs")
_READS = (
    *("state", "state --as-of 1s", "state --since 1d", "state --branch other", "current"),
    *("frontier", "context cache", "recall cache", "recall cache --hops 2", "why api.py"),
    *("check polling", "changes --since 1d", "conflicts", "record list --all", "claim list --all"),
    *("checkpoint list", "branch list", "session list", "agent list", "compare main other"),
    *("metrics", "validate", "compact", "evidence check", "radar", "export", "doctor --verify"),
    *("report -o ../report.html", "hook session-start", "hook session-end", "usage list"),
    "usage compare",
)
_WRITES = (
    *("record add decision Neither --key cache", "record done api", "claim next", "handoff Bye"),
    *("merge other", "record purge cache --yes", "record edit docs --why Because"),
)
_MAY_REFUSE = ("other", "validate", "evidence", "check")


def fold(lab: Lab, rng: Random) -> None:
    """However odd the events, their order of arrival does not matter."""
    events = odd_history(lab, rng)
    shuffled = rng.sample(events, len(events))
    if _digest(lab, [events]) != _digest(lab, [[event] for event in shuffled]):
        raise Finding("The order of arrival changed the state.")


def whole_way(lab: Lab, rng: Random) -> None:
    """Every command still works, and prints nothing that an event dictates."""
    events = odd_history(lab, rng)
    _digest(lab, [events])
    for command in ("state", *rng.sample(_READS, 10)):
        form = rng.choice([[], [], [], ["--json"]]) if command != "export" else []
        lab(*command.split(), *form, sure=not any(word in command for word in _MAY_REFUSE))
    for event in rng.sample(events, 6):
        lab("show", event.id, sure=False)
        if event.kind == "checkpoint":
            lab("checkpoint", rng.choice(["show", "review"]), event.id, sure=False)
    lab(*rng.choice(_WRITES).split(), sure=False)
    lab("checkpoint", "create", stdin='{"message": "Still writable"}')
    for line in lab("export").splitlines():
        try:
            from_line(line)
        except BadInput as error:
            raise Finding("An export cannot be imported.", error.message, line) from None


def forgery(lab: Lab, rng: Random) -> None:
    """A line break in nearly every text of every event at once starts no line of any output."""

    def forged(text: str) -> str:
        structural = text in (*lab.ids, MAIN, "active") or text.endswith("Z")
        spared = structural or (text in _WORDS and rng.random() < 0.9)
        return text if spared else f"{text}\n{mutations.FORGED}\x1b[2J"

    parts = ("agent", "session", "body", "text")
    history = [one | {name: map_strings(one[name], forged) for name in parts} for one in lab.events]
    _digest(lab, [[from_line(json.dumps(event)) for event in history]])
    for command in (*_READS, *(f"show {one}" for one in lab.ids), *_WRITES):
        lab(*command.split(), sure=False)


def odd_history(lab: Lab, rng: Random) -> list[Event]:
    """The story, with some of its events changed in ways that are still accepted."""
    history = copy.deepcopy(lab.events)
    for _ in range(rng.choice([5, 30, 120])):
        kind, seed = rng.choice(history)["kind"], rng.random()
        alike = [place for place, event in enumerate(history) if event["kind"] == kind]
        # The same change to many events of a kind is surer to reach what a command prints.
        for place in rng.sample(alike, rng.choice([1, 1, 1, 1, (len(alike) + 1) // 2])):
            changed = _changed(Random(seed), history[place], lab.ids)
            with contextlib.suppress(BadInput):
                history[place] = json.loads(to_line(from_line(json.dumps(changed))))
    return [from_line(json.dumps(event)) for event in history if rng.random() < 0.97]


def _changed(rng: Random, event: dict, ids: list[str]) -> dict:
    """One field, even one that the event leaves at its default. Its id stays its own."""
    event, known = copy.deepcopy(event), rng.choice([ids, ids, _WORDS])
    if event["kind"] not in TYPES or rng.random() < 0.25:
        name = rng.choice([name for name in event if name != "id"])
        return event | {name: mutations.like(rng, event[name], [*known, *TYPES])}
    value_type = TYPES[event["kind"]]
    name, default = rng.choice(list(codec.encode(value_type()).items()))
    part = event["text" if name in SHAPES[value_type].text.split() else "body"]
    if part is not None:
        old = part.get(name, default)
        part[name] = rng.choice([mutations.like, mutations.data])(rng, old, known)
    return event


def _digest(lab: Lab, batches: list[list[Event]]) -> str:
    lab.reset("empty")
    with lab.space() as space, space.writing() as ledger:
        for batch in batches:
            ledger.receive(batch)
        if differing := upkeep.differences(ledger.rows):
            raise Finding(f"A fresh fold differs in {differing}.")
        return upkeep.digest(ledger.rows)
