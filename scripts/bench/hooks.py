#!/usr/bin/env python3
"""What hooks cost, as multiples of `python -c pass`.

Usage: scripts/bench/hooks.py [ZIPAPP] [--records N] [--runs N]

Each figure is the median wall time of a whole process of the zipapp, in a throwaway home. The
commands take turns, so that a busy machine slows them all alike. The interpreter is that of a new,
empty virtual environment.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
import venv
from pathlib import Path

TARGET = 5
SILENT = {
    "prompt": {"prompt": "Please tidy the colours of the banner on the landing page"},
    "pre-edit": {"tool_name": "Edit", "tool_input": {"file_path": "web/FILE.css"}},
    "post-tool": {"tool_name": "Edit", "tool_input": {"file_path": "web/FILE.css"}},
    "stop": {"last_assistant_message": "The banner now uses the shared palette."},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zipapp", nargs="?", default=Path(__file__).parents[2] / "dist/smriti.pyz")
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), os.path.abspath(options.zipapp))
        bench.fill(options.records)
        rounds = [bench.round(number) for number in range(options.runs + 1)][1:]
    medians = {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}
    print(f"{options.records:,} records, {options.runs} runs; a silent hook may cost {TARGET}x")
    for name, seconds in medians.items():
        print(f"{name:24}{seconds * 1000:7.1f} ms{seconds / medians['python -c pass']:6.1f}x")


class Bench:
    def __init__(self, home, zipapp):
        venv.create(home / "venv", symlinks=os.name != "nt")
        self.python = str(home / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python")
        self.smriti = [self.python, zipapp]
        self.top = home / "project"
        self.top.mkdir()
        self.env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        self.env |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(home))

    def run(self, command, stdin=""):
        started = time.perf_counter()
        done = subprocess.run(
            command, input=stdin, cwd=self.top, env=self.env, capture_output=True, text=True
        )
        seconds = time.perf_counter() - started
        if done.returncode or "smriti hook:" in done.stderr:
            raise SystemExit(f"{command} failed: {done.stderr}")
        return seconds, done.stdout

    def fill(self, records):
        self.run(["git", "init", "-q"])
        self.run([*self.smriti, "init", "--no-hosts"])
        decisions = [
            {"text": f"Service {n} retries its queue {n % 7} times", "paths": [f"src/s{n}.py"]}
            for n in range(records)
        ]
        checkpoint = json.dumps({"message": "Seed", "decisions": decisions})
        self.run([*self.smriti, "checkpoint", "create"], checkpoint)
        for agent, session in (("claude-code", "bench"), ("codex", "other")):
            who = ("--agent", agent, "--session", session)
            self.run([*self.smriti, "claim", "create", "--path", f"src/{agent}/**", *who])

    def round(self, number):
        times = {"python -c pass": self.run([self.python, "-c", "pass"])[0]}
        times["session-start (brief)"], brief = self.hook("session-start", {})
        assert "Service" in brief
        for event, fields in SILENT.items():
            # A new file each time, so that no hook is spared by having seen it before.
            fields = json.loads(json.dumps(fields).replace("FILE", str(number)))
            times[f"{event} (silent)"], said = self.hook(event, fields)
            assert not said, said
        return times

    def hook(self, event, fields):
        payload = json.dumps({"session_id": "bench", "cwd": str(self.top)} | fields)
        return self.run([*self.smriti, "hook", event, "--host", "claude-code"], payload)


if __name__ == "__main__":
    main()
