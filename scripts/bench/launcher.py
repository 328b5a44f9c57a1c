"""What the zipapp's launcher costs over the same code installed in a venv.

Run `scripts/build` first. Times are medians of interleaved runs.
"""

import shutil
import statistics
import sys
import venv
from pathlib import Path

from harness import BASELINE, Machine, print_medians, scratch_machine

ROUNDS = 100
FIRST_RUNS = 3
INSTALLED = "installed --version"
PACKED = "zipapp --version"


def first_run(machine: Machine, arguments: list[str]) -> float:
    shutil.rmtree(machine.home / ".cache", ignore_errors=True)
    return machine.smriti(*arguments, stdin="{}").seconds


def install(folder: Path) -> Path:
    """Copy the unpacked layers into a venv, beside a script like the one that pip writes."""
    venv.create(folder / "installed", symlinks=True)
    (packages,) = folder.glob("installed/lib/*/site-packages")
    for layer in folder.glob(".cache/smriti/zipapp/*/site-packages"):
        shutil.copytree(layer, packages, dirs_exist_ok=True)
    script = folder / "installed/bin/smriti"
    script.write_text("import sys\nfrom smriti.__main__ import main\nsys.exit(main())\n")
    return script


def main(machine: Machine) -> None:
    for arguments in (["hook", "session-start"], ["--version"]):
        times = [first_run(machine, arguments) for _ in range(FIRST_RUNS)]
        print(f"first run, {' '.join(arguments)}: {statistics.median(times):.2f} s")
    script = install(machine.home)
    rounds = [
        {
            BASELINE: machine.baseline().seconds,
            INSTALLED: machine.run(script.with_name("python"), script, "--version").seconds,
            PACKED: machine.smriti("--version").seconds,
        }
        for _ in range(ROUNDS)
    ]
    print_medians(rounds)
    extra = statistics.median(times[PACKED] - times[INSTALLED] for times in rounds)
    unit = statistics.median(times[BASELINE] for times in rounds)
    print(f"launcher on {sys.version.split()[0]}: {extra / unit:+.2f} x")


if __name__ == "__main__":
    with scratch_machine() as scratch:
        main(scratch)
