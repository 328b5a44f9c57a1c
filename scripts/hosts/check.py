#!/usr/bin/env python3
"""Try the zipapp in the real Codex and Gemini CLIs, and inside Codex's sandbox. Linux only.

Usage: scripts/hosts/check.py [ZIPAPP], with `codex` and `gemini` on PATH
       (npm install @openai/codex @google/gemini-cli)

It needs no login. Everything runs in a throwaway home and a network namespace of its own, where
the only server is a scripted model on loopback.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scripted_model import ScriptedModel

DECISION = "Fire the kiln at night"
LAST_WORDS = "The glaze is still missing."
SANDBOX = ("codex", "sandbox", "-c", 'sandbox_mode="workspace-write"')


class Trial:
    """A new project with `smriti` on PATH, wired for one host."""

    failures = 0

    def __init__(self, folder, zipapp, host):
        self.home, self.top = folder / "home", folder / "kiln"
        for path in (self.home / "bin", self.home / f".{host}", self.top):
            path.mkdir(parents=True)
        (self.home / "bin/smriti").symlink_to(zipapp)
        (self.home / "bin/python3").symlink_to(os.path.realpath(sys.executable))
        self.env = {"HOME": str(self.home), "PATH": f"{self.home}/bin:{os.environ['PATH']}"}
        # Codex runs hooks and commands in a login shell, which sets PATH anew.
        (self.home / ".profile").write_text(f'export PATH="{self.env["PATH"]}"\n')
        self.run("git", "init", "-q")
        self.smriti("init", "--host", host)
        self.smriti("record", "add", "decision", DECISION)
        self.smriti("record", "add", "task", "Mix the glaze", "--key", "glaze")
        self.smriti("claim", "create", "--path", "a.py", "--agent", "neighbour")

    def run(self, *command, **env):
        options = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL}
        done = subprocess.run(command, cwd=self.top, env=self.env | env, timeout=180, **options)
        if command[0] != "smriti":
            self.hosts_output = done.stdout + done.stderr
        return done

    def smriti(self, *arguments):
        done = self.run("smriti", *arguments, "--json")
        if done.returncode:
            raise SystemExit(f"smriti {' '.join(arguments)} failed: {done.stderr}{done.stdout}")
        return json.loads(done.stdout)

    def expect(self, claim, holds):
        print(f"{'ok  ' if holds else 'FAIL'} {claim}", flush=True)
        if not holds:
            Trial.failures += 1
            print(self.hosts_output[-2000:])

    def codex_config(self, more=""):
        trust = f'[projects."{self.top}"]\ntrust_level = "trusted"\n'
        (self.home / ".codex/config.toml").write_text(more + trust)


def codex_sandbox(trial):
    trial.codex_config()
    listed = trial.run("codex", "mcp", "get", "smriti", "--json").stdout
    trial.expect("Codex reads our server from the project's config", '"mcp"' in listed)

    def inside(*arguments, settings=()):
        return trial.run(*SANDBOX, *settings, "--", "smriti", *arguments)

    trial.expect("`state` works in the sandbox", DECISION in inside("state").stdout)
    write = inside("record", "add", "fact", "The kiln is electric")
    trial.expect("a write there is queued", "Queued" in write.stdout)
    trial.expect("and shows in its reads", "electric" in inside("record", "list").stdout)
    claim = inside("claim", "create", "--task-id", "glaze")
    trial.expect("a claim on a task is refused", claim.returncode == 1 and "MCP" in claim.stderr)
    trial.run("smriti", "hook", "stop")
    exported = trial.run("smriti", "export", "--space", "kiln").stdout
    trial.expect("the write reaches the store, once", exported.count("electric") == 1)
    steps = "".join(trial.smriti("init", "--host", "codex")["next_steps"])
    offered = re.search(r"`(writable_roots = .*?)`", steps)[1]
    settings = ("-c", f"sandbox_workspace_write.{offered}")
    claim = inside("claim", "create", "--task-id", "glaze", settings=settings)
    trial.expect("with the line that `init` offers, the claim is granted", claim.returncode == 0)


def codex_conversation(trial):
    def call(name, arguments, **more):
        return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)} | more

    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\n"
    steps = [
        # Codex does not wait for servers to start, and no real model answers as fast as this one.
        call("exec_command", {"cmd": "smriti record add fact 'Cone six'; sleep 6"}),
        call("smriti_claim", {"task_id": "glaze"}, namespace="mcp__smriti"),
        {"type": "custom_tool_call", "name": "apply_patch", "input": patch},
        LAST_WORDS,
    ]
    with ScriptedModel(steps) as model:
        trial.codex_config(
            'model = "gpt-5.5"\nmodel_provider = "scripted"\n[model_providers.scripted]\n'
            f'name = "scripted"\nbase_url = "{model.url}/v1"\nwire_api = "responses"\n'
        )
        # The flag stands in for a person's approval in `/hooks`; the only hooks here are ours.
        trial.run("codex", "exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", "Go")
    judge_conversation(trial, "Codex", model.requests)


def gemini_conversation(trial):
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    (trial.home / ".gemini/settings.json").write_text(json.dumps(settings))
    trial.env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_API_KEY": "none"}
    # It allows five seconds, which a first start on a busy machine can exceed.
    tries = (trial.run("gemini", "mcp", "list") for _ in range(3))
    connected = any("- Connected" in done.stdout + done.stderr for done in tries)
    trial.expect("Gemini connects to our server", connected)
    steps = [
        {"name": "mcp_smriti_smriti_claim", "args": {"task_id": "glaze"}},
        {"name": "run_shell_command", "args": {"command": "smriti record add fact 'Cone six'"}},
        {"name": "write_file", "args": {"file_path": "a.py", "content": "x"}},
        LAST_WORDS,
    ]
    with ScriptedModel(steps) as model:
        command = ("gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", "Go")
        trial.run(*command, GOOGLE_GEMINI_BASE_URL=model.url)
    judge_conversation(trial, "Gemini", model.requests)


def judge_conversation(trial, host, requests):
    first, last = (requests[0], requests[-1]) if requests else ("", "")
    trial.expect(f"{host}'s first request holds the brief, once", first.count(DECISION) == 1)
    trial.expect("and our instructions", "Smriti: shared project memory" in first)
    trial.expect("and offers the skill", "smriti/SKILL.md" in first)
    trial.expect("an edit under another's claim is warned of", "a.py is claimed by" in last)
    state = trial.smriti("state")
    made = [
        [claim for claim in state["claims"] if claim["task_id"] == "glaze"],
        [r for r in trial.smriti("record", "list")["records"] if r["text"] == "Cone six"],
        [h for h in state["handoffs"] if h["automatic"] and h["files"] == ["a.py"]],
    ]
    trial.expect("MCP claims, the shell records, and the end leaves a handoff", all(made))
    actors = {(item["agent"], item["session"]) for items in made for item in items}
    trial.expect(f"all as one session: {actors}", len(actors) == 1)
    summary = "".join(handoff["summary"] for handoff in made[2])
    trial.expect("with the claim and the last message", "Mix" in summary and LAST_WORDS in summary)


def main():
    if missing := [name for name in ("codex", "gemini", "unshare", "ip") if not shutil.which(name)]:
        raise SystemExit(f"Not on PATH: {', '.join(missing)}.\n\n{__doc__}")
    if "--isolated" not in sys.argv:
        unshare = ["unshare", "-n" if os.getuid() == 0 else "-rn"]
        os.execvp("unshare", [*unshare, sys.executable, *sys.argv, "--isolated"])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    given = [argument for argument in sys.argv[1:] if argument != "--isolated"]
    zipapp = Path(given[0] if given else Path(__file__).parents[2] / "dist/smriti.pyz").resolve()
    for check in (codex_sandbox, codex_conversation, gemini_conversation):
        host = check.__name__.partition("_")[0]
        # Not under /tmp, which the sandbox leaves writable.
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
            trial = Trial(Path(folder), zipapp, host)
            print(f"# {check.__name__}: {trial.run(host, '--version').stdout.strip()}")
            check(trial)
    sys.exit(Trial.failures > 0)


if __name__ == "__main__":
    main()
