"""Build the zipapp: one file that runs Smriti on CPython 3.11 to 3.14 for one platform."""

import argparse
import os
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from _interpreter import this_platform

from tooling import layers
from tooling.platforms import PLATFORMS, SHORT_NAMES
from tooling.workspace import ROOT, SCRIPTS, ZIPAPP, say

MAX_BYTES = 60_000_000
LAUNCHER = {file.name: file for file in sorted((SCRIPTS / "launcher").glob("*.py"))}
LAUNCHER["_folders.py"] = ROOT / "smriti" / "system" / "folders.py"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/build", description=__doc__)
    parser.add_argument(
        "--platform", choices=[*SHORT_NAMES, *PLATFORMS], help="default: this machine's"
    )
    parser.add_argument(
        "--output", type=Path, help="default: dist/smriti.pyz, or dist/smriti-PLATFORM.pyz"
    )
    asked = parser.parse_args()
    platform = SHORT_NAMES.get(asked.platform, asked.platform) or this_platform()
    if platform not in PLATFORMS:
        sys.exit(f"There is no zipapp for {platform}. Install with `pip install .` instead.")
    default = ZIPAPP.with_stem(f"smriti-{platform}") if asked.platform else ZIPAPP
    target = asked.output or default
    build(platform, target)
    say(f"Built {target} for {platform}: {target.stat().st_size / 1e6:.1f} MB")


def build(platform: str, target: Path) -> None:
    started = time.time()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".build-") as scratch:
        folder = Path(scratch, "layers")
        folder.mkdir()
        libraries = layers.add_libraries(folder, platform)
        built = assemble(folder, layers.add_app(folder), libraries, platform)
        if (size := built.stat().st_size) > MAX_BYTES:
            sys.exit(f"The zipapp would be {size:,} bytes, and the limit is {MAX_BYTES:,}.")
        # A source that was edited during the build must count as newer than the result.
        os.utime(built, (started, started))
        built.replace(target)


def assemble(folder: Path, app: str, libraries: str, platform: str) -> Path:
    """Make a folder of layers into a zipapp beside it."""
    stock, built = folder.with_suffix(".shiv"), folder.with_suffix(".pyz")
    blanks = {
        "@APP@": app,
        "@LIBRARIES@": libraries,
        "@PLATFORM@": platform,
        "@CACHE_VARIABLE@": "LOCALAPPDATA" if "windows" in platform else "XDG_CACHE_HOME",
    }
    layers.shiv(folder, stock, compressed=False)
    add_launcher(stock, built, blanks)
    built.chmod(0o755)
    return built


def add_launcher(stock: Path, target: Path, blanks: dict[str, str]) -> None:
    """Copy shiv's archive, with our `__main__` for its own. Stored entries need no zlib."""
    with open(stock, "rb") as source, open(target, "wb") as copy:
        copy.write(source.readline())
        with zipfile.ZipFile(source) as old, zipfile.ZipFile(copy, "w") as new:
            for entry in old.infolist():
                if entry.filename not in LAUNCHER:
                    new.writestr(zipfile.ZipInfo(entry.filename), old.read(entry))
            for name, file in LAUNCHER.items():
                text = file.read_text(encoding="utf-8")
                for blank, value in blanks.items():
                    text = text.replace(blank, value)
                new.writestr(zipfile.ZipInfo(name), text)
