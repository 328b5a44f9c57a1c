"""Two agents share one project, through each of the forms that Smriti ships in."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from tooling.workspace import ROOT, cache, python_in

from tests.fixtures.project import new_repo

NOTES = """\
# Rate limiter

## Decisions
- Count requests in Redis
- Answer 429 with a Retry-After header

## Next steps
- [ ] Write the middleware
- [ ] Document the limits
"""
# Read on import, before the home folder is sealed.
BUILD_CACHE = str(cache())
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def bare_python(folder):
    venv.create(folder / "venv", symlinks=os.name != "nt")
    return python_in(folder / "venv")


def pip_install(folder, requirement):
    """The dependencies come from the tests' own environment, so no index is needed."""
    python = bare_python(folder)
    packages = sysconfig.get_path("purelib", "venv", {"base": str(folder / "venv")})
    with open(os.path.join(packages, "dependencies.pth"), "w") as file:
        file.write(sysconfig.get_path("purelib"))
    subprocess.run([python, "-m", "pip", "install", *OFFLINE, requirement], check=True)
    return [python.with_name("smriti")]


def from_zipapp(folder, zipapp):
    return [bare_python(folder), shutil.copy(zipapp, folder)]


def from_wheel(folder, _):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = folder.glob("*.whl")
    return pip_install(folder, wheel)


def from_git_url(folder, _):
    """A copy of the working tree, since the checkout's last commit may be out of date."""
    source = new_repo(folder / "source")
    for name in ("smriti", "templates", "web_assets", "pyproject.toml", "LICENSE", ".gitignore"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, source.path / name)
        elif (ROOT / name).exists():
            shutil.copy(ROOT / name, source.path)
    source.git("add", "--all")
    source.git("commit", "-qm", "Add Smriti")
    program = pip_install(folder, f"git+{source.path.as_uri()}")
    source.path.rename(folder / "gone")
    return program


def agent(name, project, program):
    def run(*arguments, **options):
        return project.as_(name).process(*arguments, program=program, **options)

    return run


def texts(state):
    return {record["text"] for record in state["records"]}


@pytest.mark.parametrize("install", [from_zipapp, from_wheel, from_git_url])
def test_two_agents_share_one_projects_state(install, zipapp, tmp_path):
    program = install(tmp_path, zipapp)
    project = new_repo(tmp_path / "app")
    a = agent("agent-a", project, program)
    b = agent("agent-b", project.worktree("other"), program)

    a("init", "--host", "claude-code")
    assert list(project.path.glob(".claude/skills/*/SKILL.md"))
    added = a("checkpoint", "create", "--extract", "--json", stdin=NOTES).json["added"]
    ids = {record["text"]: record["id"] for record in added}
    a("claim", "create", "--task-id", ids["Write the middleware"])

    seen = b("state", "--json").json
    assert texts(seen) >= set(ids)
    assert [claim["agent"] for claim in seen["claims"]] == ["agent-a"]
    assert "agent-a" in b("claim", "create", "--task-id", ids["Write the middleware"], code=3).err
    assert "Document the limits" in b("claim", "next").out
    old, new = "Count requests in Redis", "Count requests in process memory"
    b("record", "add", "decision", new, "--supersedes", ids[old])

    after = a("state", "--json").json
    assert texts(after) == set(ids) - {old} | {new}
    assert {claim["agent"] for claim in after["claims"]} == {"agent-a", "agent-b"}

    a("report", "--no-open", "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(text in page for text in [*ids, new, "agent-a", "agent-b"])
    assert "<style" in page
    assert "<script" in page


def test_scripts_run_works_in_the_callers_folder_and_prints_only_the_reply(project, zipapp):
    project.add("decision", "Count requests in Redis")
    run = [sys.executable, ROOT / "scripts" / "run"]
    reply = project.process("state", "--json", program=run, env={"SMRITI_BUILD_CACHE": BUILD_CACHE})
    assert texts(reply.json) == {"Count requests in Redis"}
