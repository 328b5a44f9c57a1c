"""A plan shows, in a store of any size, what a timing shows only in a large one."""

import json
import re
import sqlite3

WHOLE = re.compile(r"BLOOM FILTER ON (e|h) |SCAN (e|events|h|heads|r|revisions|l|links)\b")
STOPS_AT_ONCE = re.compile(r"ORDER BY seq DESC LIMIT 1$| IN \(\)")
EVERYDAY = (
    "state",
    "record add decision Memcached --key cache --path api.py",
    "record add task Docs --key docs",
    "record link docs depends_on cache",
    "record add decision Valkey --key cache --path api.py",
    "checkpoint create -m Step",
    "state",
    "claim next",
    "recall redis",
    "context cache",
    "why api.py",
    "check Redis",
    "handoff Half",
    "claim done docs",
)


def test_no_everyday_command_reads_a_whole_table(project, monkeypatch):
    project.add("decision", "Redis", "--key", "cache", "--path", "api.py")
    plans = {}

    class Explaining(sqlite3.Connection):
        def execute(self, sql, values=()):
            if sql not in plans and "SELECT" in sql and not STOPS_AT_ONCE.search(sql):
                steps = super().execute(f"EXPLAIN QUERY PLAN {sql}", values)
                plans[sql] = [step for *_, step in steps if WHOLE.match(step)]
            return super().execute(sql, values)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Explaining))
    reader = project.as_("a", "s1")
    for command in EVERYDAY:
        reader(*command.split())
    edit = {"session_id": "s1", "cwd": str(project.path), "tool_input": {"file_path": "api.py"}}
    reader("hook", "pre-edit", "--host", "claude-code", stdin=json.dumps(edit))
    assert len(plans) > 50
    assert {sql: steps for sql, steps in plans.items() if steps} == {}
