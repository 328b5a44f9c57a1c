"""Turn wheels into layers: the archives inside the zipapp that its launcher unpacks."""

import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from _interpreter import VERSIONS
from _start import IN_USE
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from shiv.bootstrap.environment import Environment
from shiv.builder import create_archive

from tooling import platforms
from tooling.platforms import PLATFORMS, Platform
from tooling.workspace import LOCKS, ROOT, SCRIPTS, cached, call, digest, say

LOCK = LOCKS / "zipapp.txt"
NOT_RUN = re.compile(r"\.(pyi|pyx|pxd|c|h|hpp|cpp|chm)$|/(tests?|[Dd]emos)/|\.data/|/sboms/")


def shiv(folder: Path, target: Path, *, compressed: bool) -> None:
    """The date is fixed, so that the same sources give the same bytes."""
    settings = Environment(
        built_at="2020-01-01 00:00:00",
        shiv_version=version("shiv"),
        entry_point="smriti.__main__:main",
        reproducible=True,
    )
    python = "/usr/bin/env python3"
    create_archive([folder], target, python, "_bootstrap:bootstrap", settings, compressed)


def pack(wheels: Iterable[Path], target: Path, extra: Iterable[Path] = ()) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for wheel in wheels:
            with zipfile.ZipFile(wheel) as packed:
                ours = wheel.name.startswith("smriti-")
                packed.extractall(
                    folder, [n for n in packed.namelist() if ours or not NOT_RUN.search(n)]
                )
        for file in extra:
            shutil.copyfile(file, folder / file.name)
        (folder / IN_USE).touch()
        shiv(folder, target, compressed=True)


def add_app(folder: Path) -> str:
    """Add the layer that holds Smriti's own wheel, and return its name."""
    with tempfile.TemporaryDirectory() as scratch:
        wheels = WheelBuilder(str(ROOT)).build(directory=scratch, versions=["standard"])
        layer = Path(scratch, "app.zip")
        pack(map(Path, wheels), layer, extra=[SCRIPTS / "launcher" / "_start.py"])
        name = f"app-{digest(layer.read_bytes())}"
        shutil.move(layer, folder / f"{name}.zip")
    return name


def add_libraries(folder: Path, platform: str) -> str:
    """Add a layer of the wheels that suit every Python, and one more for each Python."""
    recipe = [LOCK, Path(__file__), Path(platforms.__file__)]
    name = f"libraries-{digest(platform, *VERSIONS, *(file.read_bytes() for file in recipe))}"
    for layer in cached(name, lambda into: pack_libraries(into, platform)).glob("*.zip"):
        shutil.copyfile(layer, folder / layer.name)
    return name


def pack_libraries(into: Path, platform: str) -> None:
    say(f"Fetching the libraries for {platform} (once)")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        found = list(
            pool.map(lambda v: download(PLATFORMS[platform], v, Path(scratch, v)), VERSIONS)
        )
        shared = set.intersection(*(set(wheels) for wheels in found))
        layers = {into.name: [found[0][name] for name in shared]}
        for python, wheels in zip(VERSIONS, found, strict=True):
            own = [wheel for name, wheel in wheels.items() if name not in shared]
            layers[f"{into.name}-cpython-{python.replace('.', '')}"] = own
        list(pool.map(lambda name: pack(layers[name], into / f"{name}.zip"), layers))


def download(platform: Platform, python: str, folder: Path) -> dict[str, Path]:
    """The locked wheels for one Python on one platform, by file name."""
    folder.mkdir()
    wanted = folder / "wanted.txt"
    wanted.write_text("\n".join(pins(LOCK.read_text(), platform.markers(python))))
    call(
        *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"),
        *("--implementation=cp", f"--python-version={python}"),
        *(f"--platform={tag}" for tag in platform.wheel_tags),
        *("--require-hashes", "--requirement", wanted, "--dest", folder),
        failure=f"Could not fetch the wheels in {LOCK} for Python {python} on {platform.system}.",
    )
    return {wheel.name: wheel for wheel in folder.glob("*.whl")}


def pins(lock: str, markers: dict[str, str]) -> Iterable[str]:
    """The lock's lines that apply to a platform, without their markers."""
    for line in lock.replace("\\\n", " ").splitlines():
        pin, flag, hashes = line.partition("#")[0].partition("--hash")
        if pin.strip():
            wanted = Requirement(pin.strip())
            if wanted.marker is None or wanted.marker.evaluate(markers):
                yield f"{wanted.name}{wanted.specifier} {flag}{hashes}"
