"""Retake the pictures in docs/ from the quickstart story.

Run it with the test tools' Python, with Chromium on PATH. The pictures in the docs were taken with
the fonts Inter and Noto Serif installed. Given a report and a folder, it instead takes every view
of that report, in both themes and at both widths, to look over after a change.
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, ViewportSize, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
VIEWS = ("now", "timeline", "map", "records", "metrics")
SCREENS = {
    "desktop": ViewportSize(width=1440, height=900),
    "phone": ViewportSize(width=390, height=844),
}
# The name in docs/, then the view and the theme.
PICTURES = {
    "report": ("now", "light"),
    "report-timeline": ("timeline", "light"),
    "report-map": ("map", "dark"),
}


def demo_report(home: Path) -> Path:
    env = {"HOME": str(home), "PATH": os.defpath, "PYTHONPATH": str(ROOT)}
    for arguments in (["quickstart"], ["report", "smriti-demo", "-o", "demo.html"]):
        command = [sys.executable, "-m", "smriti", *arguments]
        subprocess.run(command, cwd=home, env=env, check=True, stdout=subprocess.DEVNULL)
    return home / "demo.html"


def shoot(
    browser: Browser, report: Path, picture: Path, view: str, theme: str, screen: str
) -> None:
    scheme = "dark" if theme == "dark" else "light"
    page = browser.new_page(viewport=SCREENS[screen], color_scheme=scheme, device_scale_factor=1.5)
    page.goto(f"{report.resolve().as_uri()}#/{view}")
    page.screenshot(path=picture)
    page.close()
    print(picture)


def main(browser: Browser, arguments: list[Path]) -> None:
    if len(arguments) == 2:
        report, folder = arguments
        for shot in itertools.product(VIEWS, ("light", "dark"), SCREENS):
            shoot(browser, report, folder / f"{'-'.join(shot)}.png", *shot)
    elif arguments:
        sys.exit("Usage: screenshots.py [REPORT FOLDER]")
    else:
        with tempfile.TemporaryDirectory() as home:
            report = demo_report(Path(home))
            for name, (view, theme) in PICTURES.items():
                shoot(browser, report, ROOT / "docs" / f"{name}.png", view, theme, "desktop")


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        main(chromium, [Path(argument) for argument in sys.argv[1:]])
