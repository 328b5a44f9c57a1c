"""Many processes work through one task graph, reversing decisions, while some are killed.

Run `scripts/build` first: the zipapp sets the project up, and reads the store afterwards. The
workers run this checkout's source. coordination_audit.py defines the five counters. With
--broken, the guard behind each is broken in turn, and its counter must rise.
"""

import argparse
import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import coordination_audit as audit
from coordination_audit import Call, Count
from harness import ROOT, ZIPAPP, Machine

WORKER = Path(__file__).with_name("coordination_worker.py")
CALLS_A_TASK = 8
COUNTERS = (
    *("double claims", "writes lost", "replaced facts served"),
    *("corrections missed", "lock errors"),
)


class Plan(NamedTuple):
    workers: int
    operations: int
    kills: int
    broken: str = ""


class Result(NamedTuple):
    plan: Plan
    counters: dict[str, Count]
    operations: int
    killed: int
    killed_in_a_call: int
    takeovers: int
    reversals: int
    tasks_done: int
    tasks: int
    verified: bool
    errors: list[str]
    milliseconds: dict[str, int]

    @property
    def passed(self) -> bool:
        if self.plan.broken:
            return self.counters[self.plan.broken].faults > 0
        clean = all(count.cases and not count.faults for count in self.counters.values())
        whole = self.tasks_done == self.tasks and self.operations >= self.plan.operations
        return clean and whole and self.verified and not self.errors


class Trial:
    def __init__(self, machine: Machine, program: list[object], plan: Plan) -> None:
        self.program, self.plan = program, plan
        self.folder = Path(tempfile.mkdtemp(dir=machine.home))
        self.top, self.journals = self.folder / "project", self.folder / "journals"
        self.env = machine.env | {"SMRITI_DB": f"{self.top}.db", "PYTHONPATH": str(ROOT)}
        self.random = random.Random(0)
        self.sessions = map(str, itertools.count(1))
        self.running: dict[str, subprocess.Popen] = {}
        self.tasks = -(-plan.operations // CALLS_A_TASK)
        self.journals.mkdir()
        machine.run("git", "init", "-q", self.top)

    def run(self) -> Result:
        self.smriti("init", "--no-hosts")
        self.smriti("checkpoint", "create", stdin=json.dumps(self.graph()))
        try:
            for _ in range(self.plan.workers):
                self.start()
            self.supervise()
            crashed = [name for name, worker in self.running.items() if worker.wait()]
        finally:
            for worker in self.running.values():
                worker.kill()
                worker.wait()
        return self.result([f"Worker {name} crashed." for name in crashed])

    def graph(self) -> dict:
        """Each task waits for up to two earlier ones."""
        tasks = []
        for number in range(self.tasks):
            earlier = self.random.sample(range(number), min(number // 6, self.random.randrange(3)))
            blockers = [f"step-{one}" for one in earlier]
            tasks.append({"id": f"step-{number}", "text": f"Part {number}", "blocked_by": blockers})
        return {"message": "The plan", "tasks": tasks}

    def start(self) -> None:
        session = next(self.sessions)
        command = sys.executable, WORKER, self.journals, session, self.plan.broken
        self.running[session] = subprocess.Popen(command, cwd=self.top, env=self.env)

    def supervise(self) -> None:
        """Kill at even steps of progress. A graph that cannot be finished is given up."""
        plan, killed = self.plan, 0
        limit = plan.operations * (1 if plan.broken else 10)
        while alive := [name for name, worker in self.running.items() if worker.poll() is None]:
            made = sum(path.read_bytes().count(b"\n") for path in self.journals.iterdir()) // 2
            if made >= limit:
                (self.journals / "stop").touch()
            elif killed < plan.kills and made > (killed + 1) * plan.operations / (plan.kills + 1):
                killed += self.kill_one(alive)
            time.sleep(max(0.02, plan.operations / 50_000))

    def kill_one(self, alive: list[str]) -> bool:
        if at_work := [name for name in alive if (self.journals / f"{name}.jsonl").exists()]:
            victim = self.running.pop(name := self.random.choice(at_work))
            victim.kill()
            victim.wait()
            (self.journals / f"{name}.killed").touch()
            self.start()
        return bool(at_work)

    def calls(self) -> list[Call]:
        """An answer takes the place of the line that announced it. A kill may cut a line off."""
        texts = (path.read_text() for path in self.journals.glob("*.jsonl"))
        calls = (Call(*json.loads(line)) for text in texts for line in text.split("\n")[:-1])
        return list({(call.session, call.start): call for call in calls}.values())

    def holdings(self) -> set[str]:
        """What a new process finds in the store."""
        events = map(json.loads, self.smriti("export").splitlines())
        records = json.loads(self.smriti("record", "list", "--status=any", "--all", "--json"))
        claims = json.loads(self.smriti("claim", "list", "--all", "--json"))["claims"]
        ended = {"done": "done", "abandoned": "abandon"}
        return {
            *(f"event {event['id']}" for event in events),
            *(f"record {record['text']}" for record in records["records"]),
            *(f"finished {r['key']}" for r in records["records"] if r["status"] == "done"),
            *(f"{ended.get(claim['status'])} {claim['id']}" for claim in claims),
        }

    def result(self, crashes: list[str]) -> Result:
        calls, holdings = self.calls(), self.holdings()
        counts = (
            audit.double_claims(calls),
            audit.writes_lost(calls, holdings),
            audit.replaced_served(calls),
            audit.corrections_missed(calls),
            audit.lock_errors(calls),
        )
        waits = sorted(1000 * (call.end - call.start) for call in calls if call.code is not None)
        spread = statistics.median(waits), waits[len(waits) * 99 // 100], waits[-1]
        return Result(
            self.plan,
            dict(zip(COUNTERS, counts, strict=True)),
            operations=len(waits),
            killed=len(list(self.journals.glob("*.killed"))),
            killed_in_a_call=len(calls) - len(waits),
            takeovers=sum(bool(call.claim and call.ends) for call in calls),
            reversals=sum(bool(call.decided) for call in calls),
            tasks_done=sum(one.startswith("finished ") for one in holdings),
            tasks=self.tasks,
            verified=json.loads(self.smriti("doctor", "--verify", "--json", check=False))["ok"],
            errors=[*crashes, *audit.other_errors(calls)],
            milliseconds=dict(zip(("median", "p99", "longest"), map(round, spread), strict=True)),
        )

    def smriti(self, *arguments: str, stdin: str = "", check: bool = True) -> str:
        command = *self.program, *arguments
        options = {"cwd": self.top, "env": self.env, "capture_output": True, "text": True}
        done = subprocess.run(command, input=stdin, **options)
        if check and done.returncode:
            raise SystemExit(f"smriti {' '.join(arguments)} failed: {done.stderr}")
        return done.stdout


def described(result: Result) -> str:
    plan = result.plan
    broken = f", with the guard against {plan.broken} broken" if plan.broken else ""
    lines = [
        f"{plan.workers} processes{broken}: {'as expected' if result.passed else 'FAILED'}",
        f"{result.operations:,} operations; {result.tasks_done:,} of {result.tasks:,} tasks done; "
        f"{result.reversals:,} reversals; {result.takeovers} takeovers; "
        f"{result.killed} killed, {result.killed_in_a_call} of them inside a call",
        *(f"{name:22}{n.faults:6,} of {n.cases:,}" for name, n in result.counters.items()),
        f"{'other errors':22}{len(result.errors):6,} {''.join(result.errors[:1]).strip()}",
        f"{'doctor --verify':22}{'ok' if result.verified else 'FAILED':>6}",
        "ms a call: " + ", ".join(f"{name} {ms:,}" for name, ms in result.milliseconds.items()),
    ]
    return "\n  ".join(line.rstrip() for line in lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, nargs="+", default=[5, 32])
    parser.add_argument("--operations", type=int, default=10_000, help="at least this many")
    parser.add_argument("--kills", type=int, default=40)
    parser.add_argument("--broken", nargs="*", choices=COUNTERS, help="default: each in turn")
    parser.add_argument("--source", action="store_true", help="do without the zipapp")
    parser.add_argument("--json", action="store_true", help="print one object a trial")
    asked, passed = parser.parse_args(), True
    breaks = [""] if asked.broken is None else asked.broken or COUNTERS
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(Path(scratch))
        program = [sys.executable, "-m", "smriti"] if asked.source else [machine.python, ZIPAPP]
        for workers, broken in itertools.product(asked.workers, breaks):
            plan = Plan(workers, asked.operations, asked.kills, broken)
            result = Trial(machine, program, plan).run()
            print(json.dumps(result._asdict()) if asked.json else described(result), flush=True)
            passed &= result.passed
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
