"""What the zipapp's launcher costs over the same code installed in a venv.

Run `scripts/build` first. Times are medians of interleaved runs.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

ZIPAPP = Path(__file__).resolve().parents[2] / "dist" / "smriti.pyz"
ROUNDS = 100
FIRST_RUNS = 3


def seconds(command: list[str | Path], folder: Path) -> float:
    env = {"HOME": str(folder), "PATH": os.defpath}
    started = time.perf_counter()
    subprocess.run(command, env=env, cwd=folder, input=b"{}", capture_output=True, check=True)
    return time.perf_counter() - started


def first_run(command: list[str | Path], folder: Path) -> float:
    shutil.rmtree(folder / ".cache", ignore_errors=True)
    return seconds(command, folder)


def install(folder: Path) -> Path:
    """Copy the unpacked layers into a venv, beside a script like the one that pip writes."""
    venv.create(folder / "installed", symlinks=True)
    (packages,) = folder.glob("installed/lib/*/site-packages")
    for layer in folder.glob(".cache/smriti/zipapp/*/site-packages"):
        shutil.copytree(layer, packages, dirs_exist_ok=True)
    script = folder / "installed/bin/smriti"
    script.write_text("import sys\nfrom smriti.__main__ import main\nsys.exit(main())\n")
    return script


def main(folder: Path) -> None:
    venv.create(folder / "bare", symlinks=True)
    python = folder / "bare/bin/python"
    for arguments in (["hook", "session-start"], ["--version"]):
        times = [first_run([python, ZIPAPP, *arguments], folder) for _ in range(FIRST_RUNS)]
        print(f"first run, {' '.join(arguments)}: {statistics.median(times):.2f} s")
    script = install(folder)
    commands: dict[str, list[str | Path]] = {
        "python -c pass": [python, "-c", "pass"],
        "installed --version": [script.with_name("python"), script, "--version"],
        "zipapp --version": [python, ZIPAPP, "--version"],
    }
    rounds = [[seconds(command, folder) for command in commands.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name}: {median * 1000:.1f} ms, {median / medians[0]:.2f} x")
    extra = statistics.median(packed - installed for _, installed, packed in rounds)
    print(f"launcher on {sys.version.split()[0]}: {extra / medians[0]:+.2f} x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
