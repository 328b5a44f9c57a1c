"""One agent of the coordination benchmark. Arguments: the journals' folder, a session, a break.

It runs whole command lines in this one process, each of which opens the store afresh, and
journals each before it is made and after it is answered.
"""

import contextlib
import io
import itertools
import json
import os
import random
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from coordination_audit import Call
from coordination_guards import BREAKS

from smriti.cli.root import run

SUBJECTS = ("cache", "queue", "retry", "index", "upload", "billing", "locale", "export")
RESOURCES = ("staging", "migrations")
VERSION = re.compile(r"The (\w+) profile is (p\d+x\d+)\b")
Reader = Callable[[str], dict]


def versions(text: str) -> list[str]:
    return ["/".join(found) for found in VERSION.findall(text)]


def granted(out: str) -> dict:
    claim = json.loads(out)
    lock = claim["task_id"] or claim["resource"]
    return {"claim": claim["id"], "lock": lock, "wrote": [f"event {claim['id']}"]}


def stored(out: str) -> dict:
    return {"wrote": [f"event {json.loads(out)['id']}"]}


class Worker:
    def __init__(self, journals: Path, session: str) -> None:
        self.journals, self.session = journals, session
        self.random = random.Random(session)
        self.marks = (f"p{session}x{number}" for number in itertools.count())
        self.out = ""

    def work(self) -> None:
        supervisor = os.getppid()
        while os.getppid() == supervisor and not (self.journals / "stop").exists():
            claim = self.take_over() if self.random.random() < 0.2 else None
            if claim := claim or self.pick():
                self.carry_out(claim)
            elif "There is no open task" in self.last.error:
                return
            elif claim := self.take_over():
                self.carry_out(claim)
            else:
                time.sleep(0.2)

    def pick(self) -> Call | None:
        """Sometimes by name from the brief, where every agent sees the same tasks on top."""
        if self.random.random() < 0.3 and self.read("state"):
            for task in re.findall(r"\bstep-\d+\b", self.out.partition("## Tasks")[2])[:1]:
                if claim := self.call("claim create", "--task-id", task, "--json", read=granted):
                    return claim
        return self.call("claim next", "--json", read=granted)

    def take_over(self) -> Call | None:
        """From the dead, and now and then from the living."""
        if not self.call("claim list", "--limit=500", "--json"):
            return None
        for claim in json.loads(self.out)["claims"]:
            dead = (self.journals / f"{claim['session']}.killed").exists()
            if dead or self.random.random() < 0.01:
                arguments = claim["id"], "--force", "--json"
                return self.call("claim takeover", *arguments, ends=claim["id"], read=granted)
        return None

    def carry_out(self, claim: Call) -> None:
        """A task takes at least eight calls, counting its claim."""
        if claim.lock not in RESOURCES:
            self.read("state", "--compact")
            wanted = "--resource", self.random.choice(RESOURCES), "--json"
            resource = self.call("claim create", *wanted, read=granted)
            self.reverse()
            self.read("recall", f"{self.random.choice(SUBJECTS)} profile")
            self.note(claim.lock)
            if resource:
                self.end(resource, "done")
            self.call("handoff", f"Worked on {claim.lock}", "--json", read=stored)
        self.end(claim, "abandon" if self.random.random() < 0.05 else "done")

    def reverse(self) -> None:
        """Replace a decision, by a record or by a checkpoint."""
        key = self.random.choice(SUBJECTS)
        text = f"The {key} profile is {next(self.marks)}"

        def read(out: str) -> dict:
            wrote = [*stored(out)["wrote"], f"record {text}"]
            return {"wrote": wrote, "decided": versions(text)[0]}

        if self.random.random() < 0.7:
            self.call("record add", "decision", text, "--key", key, "--json", read=read)
        else:
            fields = {"message": "A change of plan", "decisions": [{"key": key, "text": text}]}
            self.call("checkpoint create", "--json", stdin=json.dumps(fields), read=read)

    def note(self, task: str) -> None:
        text = f"Run {next(self.marks)} of {task} passed"
        self.call("record add", "observation", text, read=lambda _: {"wrote": [f"record {text}"]})

    def end(self, claim: Call, how: str) -> None:
        finished = claim.lock if how == "done" and claim.lock not in RESOURCES else ""
        wrote = [f"{how} {claim.claim}", *([f"finished {finished}"] if finished else [])]
        outcome = {"wrote": wrote, "finished": finished}
        self.call(f"claim {how}", claim.claim, ends=claim.claim, read=lambda _: outcome)

    def read(self, verb: str, *arguments: str) -> Call | None:
        """As text, which is what an agent goes by."""
        return self.call(verb, *arguments, read=lambda out: {"shown": versions(out)})

    def call(
        self,
        verb: str,
        *arguments: str,
        stdin: str = "",
        ends: str = "",
        read: Reader | None = None,
    ) -> Call | None:
        """The journal's entry, if the call succeeded."""
        call = self.journal(Call(self.session, verb, time.monotonic(), ends))
        identity = "--agent", f"agent-{int(self.session) % 3}", "--session", self.session
        code, self.out, err = _run([*verb.split(), *arguments, *identity], stdin)
        call = call._replace(end=time.monotonic(), code=code, error=err if code else "")
        if code == 0 and read:
            call = call._replace(**read(self.out))
        corrections = [versions(line) for line in err.splitlines() if line.startswith("Correction")]
        corrected = tuple(old for named in corrections for old in named[:1])
        shown = (*call.shown, *(new for named in corrections for new in named[1:]))
        self.last = self.journal(call._replace(corrected=corrected, shown=shown))
        return None if code else self.last

    def journal(self, call: Call) -> Call:
        with open(self.journals / f"{self.session}.jsonl", "a") as file:
            file.write(json.dumps(call) + "\n")
        return call


def _run(arguments: list[str], stdin: str) -> tuple[int, str, str]:
    out, err = io.StringIO(), io.StringIO()
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = run(arguments)
    return code, out.getvalue(), err.getvalue()


if __name__ == "__main__":
    folder, session, broken = sys.argv[1:]
    if broken:
        BREAKS[broken]()
    Worker(Path(folder), session).work()
