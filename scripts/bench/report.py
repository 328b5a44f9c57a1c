"""The report's size, the time to write it, and how the page responds in Chromium.

Run `scripts/build` first, then this with the test tools' Python: `report.py [RECORDS...]`.
A space has a checkpoint for every ten records. Times are medians, each also given as a multiple
of `python -c pass` in the same run. A time in the browser runs to the next painted frame.
"""

import resource
import shutil
import statistics
import sys
import tempfile
import venv
from pathlib import Path
from typing import NamedTuple

sys.path.insert(1, str(Path(__file__).resolve().parents[2]))

from launcher import ZIPAPP, seconds
from long_project import LongProject
from playwright.sync_api import Browser, sync_playwright

from smriti.actions import spaces
from smriti.actions.opening import caller_from, open_space

SIZES = (10_000, 100_000)
ROUNDS = 3
TIMED = """async () => {{
    const started = performance.now();
    {}
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return [started, performance.now()];
}}"""
TAB = "document.querySelector('nav [href^=\"#/{}\"]').click();"
INPUT = """const input = document.querySelector('[type={}]');
    input.value = {}; input.dispatchEvent(new Event('input'));"""
STEPS = {
    "move the slider": INPUT.format("range", "Math.round(input.max * 0.9)"),
    "back to now": INPUT.format("range", "input.max"),
    "open Timeline": TAB.format("timeline"),
    "open Map": TAB.format("map"),
    "open Metrics": TAB.format("metrics"),
    "open Records": TAB.format("records"),
    "first search": INPUT.format("search", "'queue'"),
    "next search": INPUT.format("search", "'queue billing'"),
    "open a record": "document.querySelector('tbody a').click();",
    "trace it": "document.querySelector('.panel a.button').click();",
}


class Cost(NamedTuple):
    wall: float
    cpu: float
    """Of the process, or of the page's main thread. A busy machine hardly changes it."""


def seed(db: Path, records: int) -> None:
    caller = caller_from(space="long", db=str(db))
    spaces.create(caller, "long")
    with open_space(caller) as space, space.writing() as ledger:
        ledger.append_all(LongProject(records, ledger.now).values())


def run(command: list[str | Path], folder: Path) -> Cost:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall = seconds(command, folder)
    return Cost(wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def browse(browser: Browser, report: Path) -> dict[str, Cost]:
    page = browser.new_page()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(report.as_uri(), timeout=0)
    costs, spent = {}, 0.0
    for name, step in {"load": "", **STEPS}.items():
        started, painted = page.evaluate(TIMED.format(step))
        metrics = {
            m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]
        }
        wall = (painted - started if step else painted) / 1000
        costs[name], spent = Cost(wall, metrics["TaskDuration"] - spent), metrics["TaskDuration"]
    page.close()
    return costs


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def measure(browser: Browser, folder: Path, records: int) -> None:
    python, db, report = folder / "bare/bin/python", folder / f"{records}.db", folder / "r.html"
    seed(db, records)
    write: list[str | Path] = [python, ZIPAPP, "report", "long", "--db", db, "-o", report]
    run(write, folder)
    rounds = [
        {
            "python -c pass": median([run([python, "-c", "pass"], folder) for _ in range(9)]),
            "write": run(write, folder),
            **browse(browser, report),
        }
        for _ in range(ROUNDS)
    ]
    medians = {name: median([costs[name] for costs in rounds]) for name in rounds[0]}
    print(f"{records:,} records: {report.stat().st_size / 1e6:.1f} MB")
    for name, cost in medians.items():
        pairs = zip(Cost._fields, cost, medians["python -c pass"], strict=True)
        shown = (
            f"{field} {time * 1000:,.0f} ms, {time / unit:.1f} x" for field, time, unit in pairs
        )
        print(f"  {name}: {'; '.join(shown)}", flush=True)


def main(folder: Path) -> None:
    venv.create(folder / "bare", symlinks=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        for records in map(int, sys.argv[1:] or SIZES):
            measure(browser, folder, records)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
