"""The report's size, the time to write it, and how the page responds in Chromium.

Run `scripts/build` first, then this with the test tools' Python: `report.py [RECORDS...]`.
A space has a checkpoint for every ten records. Times are medians, each also given as a multiple
of `python -c pass` in the same run. A time in the browser runs to the next painted frame.
"""

import shutil
import statistics
import sys
import tempfile
import venv
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parents[2]))

from launcher import ZIPAPP, seconds
from long_project import LongProject
from playwright.sync_api import Browser, sync_playwright

from smriti.actions import spaces
from smriti.actions.opening import caller_from, open_space

SIZES = (10_000, 100_000)
ROUNDS = 5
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


def seed(db: Path, records: int) -> None:
    caller = caller_from(space="long", db=str(db))
    spaces.create(caller, "long")
    with open_space(caller) as space, space.writing() as ledger:
        ledger.append_all(LongProject(records, ledger.now).values())


def browse(browser: Browser, report: Path) -> dict[str, float]:
    page = browser.new_page()
    page.goto(report.as_uri(), timeout=0)
    times = {"load": page.evaluate(TIMED.format(""))[1] / 1000}
    for name, step in STEPS.items():
        started, painted = page.evaluate(TIMED.format(step))
        times[name] = (painted - started) / 1000
    page.close()
    return times


def measure(browser: Browser, folder: Path, records: int) -> None:
    python, db, report = folder / "bare/bin/python", folder / f"{records}.db", folder / "r.html"
    seed(db, records)
    write: list[str | Path] = [python, ZIPAPP, "report", "long", "--db", db, "-o", report]
    nothing: list[str | Path] = [python, "-c", "pass"]
    seconds(write, folder)
    rounds = [
        {
            "python -c pass": statistics.median(seconds(nothing, folder) for _ in range(9)),
            "write": seconds(write, folder),
            **browse(browser, report),
        }
        for _ in range(ROUNDS)
    ]
    medians = {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}
    print(f"{records:,} records: {report.stat().st_size / 1e6:.1f} MB")
    for name, median in medians.items():
        print(f"  {name}: {median * 1000:,.0f} ms, {median / medians['python -c pass']:.1f} x")


def main(folder: Path) -> None:
    venv.create(folder / "bare", symlinks=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for records in map(int, sys.argv[1:] or SIZES):
            measure(browser, folder, records)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
