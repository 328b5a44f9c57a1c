#!/usr/bin/env python3
"""How soon the MCP server is ready, and what a warm `smriti_state` costs.

Usage: scripts/bench/mcp_server.py [ZIPAPP] [--records N] [--runs N]

Ready is from starting the zipapp to its answer to `tools/list`. It is set against a process that
only imports the SDK, timed until it says so. A warm call is a round trip over the pipes, timed
both straight after another process's write and with nothing new. It is set against `python -c pass`
in a new, empty virtual environment. Each figure is a median, and the things compared take turns.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hooks import Bench
from long_project import LongProject

from smriti.actions import records
from smriti.actions.opening import caller_from, open_space
from smriti.model.records import Draft

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zipapp", nargs="?", default=Path(__file__).parents[2] / "dist/smriti.pyz")
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), os.path.abspath(options.zipapp))
        bench.run(["git", "init", "-q"])
        (bench.top / "README.md").write_text("A project\n")
        bench.run(["git", "add", "."])
        bench.run(["git", "-c", "user.name=Bench", "-c", "user.email=", "commit", "-qm", "Start"])
        bench.run([*bench.smriti, "init", "--no-hosts"])
        caller = caller_from(agent="bench", folder=str(bench.top), db=f"{folder}/.smriti/store.db")
        with open_space(caller) as space, space.writing() as ledger:
            ledger.append_all(LongProject(options.records, ledger.now).values())
        report([start_up(bench, folder) for _ in range(options.runs + 1)][1:], target=1.25)
        report(list(warm_calls(bench, caller, options.runs * 8))[1:], target=1)


def report(rounds, target):
    medians = {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}
    base = next(iter(medians.values()))
    print(f"{len(rounds)} runs; the target is {target}x")
    for name, seconds in medians.items():
        print(f"{name:28}{seconds * 1000:7.1f} ms{seconds / base:6.2f}x")


def start_up(bench, folder):
    # Both sides get bytecode, whatever the environment that holds the SDK has.
    cached = ["-X", f"pycache_prefix={folder}/bytecode"]
    command = [sys.executable, *cached, "-c", "import mcp.server; print(flush=True)"]
    began = time.perf_counter()
    with subprocess.Popen(command, env=bench.env, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        times = {"import mcp.server": time.perf_counter() - began}
    for tools in ("core", "full"):
        began = time.perf_counter()
        with Server(bench, tools) as server:
            assert server.ask("tools/list", {})["tools"]
            times[f"ready, {tools}"] = time.perf_counter() - began
    return times


def warm_calls(bench, caller, runs):
    with Server(bench, "core") as server:
        for number in range(runs + 1):
            news = f"Step {number} is last"
            with open_space(caller) as space:
                records.add(space, Draft("fact", news, "step", pinned=True))
            times = {"python -c pass": bench.run([bench.python, "-c", "pass"])[0]}
            for name in ("smriti_state, after a write", "smriti_state, nothing new"):
                began = time.perf_counter()
                result = server.ask("tools/call", {"name": "smriti_state", "arguments": {}})
                times[name] = time.perf_counter() - began
                assert news in result["content"][0]["text"], result
            yield times


class Server(subprocess.Popen):
    def __init__(self, bench, tools):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        command = [*bench.smriti, "mcp", "--tools", tools]
        super().__init__(command, cwd=bench.top, env=bench.env, **pipes)
        self.ask("initialize", HELLO)

    def ask(self, method, params):
        request = {"jsonrpc": "2.0", "id": time.monotonic_ns(), "method": method, "params": params}
        print(json.dumps(request), file=self.stdin, flush=True)
        return json.loads(self.stdout.readline())["result"]


if __name__ == "__main__":
    main()
