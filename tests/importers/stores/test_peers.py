import hashlib

import pytest

from smriti.model.citations import Content
from smriti.model.links import Evidence
from tests.fixtures.project import Project

MARCH, APRIL, MAY = (f"2026-0{month}-02T09:00:00Z" for month in (3, 4, 5))
REDIS, SQLITE = "314aeefe-4986-4855-aaa3-f5138ad82c3f", "4e814dd9-0b66-4f43-af60-89b2a013e345"


def records(project):
    found = project.json("record", "list", "--status", "any", "--all")["records"]
    return {record["text"]: record for record in found}


def links(project):
    with project.open() as space, space.reading() as ledger:
        get = ledger.records.get
        return [(get(x.source).text, x.relation, get(x.target).text) for x in ledger.links.all()]


def import_twice(project, path):
    first, second = (project.json("import", path) for _ in range(2))
    assert (second["imported"], second["skipped"]) == (0, first["imported"])
    assert first["problems"] == []


def issue(name, title, **more):
    return {
        "id": name,
        "title": title,
        "priority": 2,
        "created_at": MARCH,
        "updated_at": MARCH,
    } | more


def test_beads_issues_become_tasks(project, jsonl):
    edges = [
        {"depends_on_id": "k-1", "type": "blocks"},
        {"depends_on_id": "k-3", "type": "parent-child"},
    ]
    comments = [{"author": "codex", "text": "Mind the relay."}]
    path = jsonl(
        issue(
            "k-2", "Test it", dependencies=edges, comments=comments, created_by="dev", priority=0
        ),
        issue("k-1", "Build it", status="in_progress", assignee="codex"),
        issue("k-3", "The epic", status="closed"),
        {"_type": "memory", "key": "port", "value": "The port is 8080"},
    )
    import_twice(project, path)
    found = records(project)
    assert found.keys() == {"Test it", "Build it", "The epic", "The port is 8080"}
    task = found["Test it"]
    assert (task["key"], task["agent"], task["priority"], task["ready"]) == (
        "k-2",
        "dev",
        90,
        False,
    )
    assert (task["body"], task["created_at"][:10]) == ("codex: Mind the relay.", "2026-03-02")
    assert (found["The epic"]["status"], found["Build it"]["assignee"]) == ("done", "codex")
    assert links(project) == [("The epic", "decomposes", "Test it")]


def test_a_change_in_the_source_revises_the_record_and_an_old_copy_does_not(project, jsonl):
    old = jsonl(issue("k-1", "Build it"), name="old.jsonl")
    project("import", old)
    first = records(project)["Build it"]["id"]
    import_twice(project, jsonl(issue("k-1", "Built", status="closed", updated_at=APRIL)))
    assert project.json("import", old)["imported"] == 0
    assert [(r["id"], r["status"]) for r in records(project).values()] == [(first, "done")]


def test_a_change_made_here_stands_until_the_source_changes_too(project, jsonl):
    project("import", jsonl(issue("k-1", "Build it")))
    project("record", "done", "k-1")
    project("import", jsonl(issue("k-1", "Build it", updated_at=APRIL)))
    assert project.texts() == []
    project("import", jsonl(issue("k-1", "Build it well", updated_at=MAY)))
    with project.open() as space, space.reading() as ledger:
        (conflict,) = ledger.records.conflicts()
    assert {side.text for side in conflict.sides} == {"Build it", "Build it well"}


def test_what_was_purged_does_not_come_back(project, jsonl):
    project("import", jsonl(issue("k-1", "Build the secret thing")))
    project("record", "purge", "k-1", "-y")
    assert project.json("import", jsonl(issue("k-1", "Build the secret thing")))["imported"] == 0


def test_two_machines_share_an_id_only_where_they_saw_the_same(project, jsonl, tmp_path):
    ids = []
    for machine, title in enumerate(["Build it", "Build it", "Built"]):
        other = Project(project.path, {"SMRITI_DB": str(tmp_path / f"{machine}.db")})
        other("init", "--no-hosts")
        other("import", jsonl(issue("k-1", title)))
        ids.append(records(other)[title]["id"])
    assert ids[0] == ids[1] != ids[2]


def test_waymark_keeps_what_replaced_what_and_its_one_handoff(project, sqlite_file):
    def node(name, text, **more):
        return {"id": name, "project_id": "p", "name": text, "description": text} | more

    def log(name, summary):
        return {"id": name, "project_id": "p", "summary": summary, "outcome": "partial"}

    steps = "Done: half\n\nNext steps:\n- finish eviction\n\nFiles touched: cache.py"
    path = sqlite_file(
        projects=[{"id": "p", "root_path": str(project.path)}, {"id": "q", "name": "other"}],
        memory_nodes=[
            node(REDIS, "Use Redis", type="decision", status="superseded"),
            node(
                SQLITE, "Use SQLite", type="decision", supersedes_id=REDIS, created_by_agent="codex"
            ),
            node("m3", "Of another project", project_id="q"),
            node("m4", "Likes tabs", project_id=None, type="user", body="token=sk-" + "aB3" * 12),
            node("m5", "auto-handoff:p", body=steps, origin_session="s2"),
        ],
        tasks=[{"id": "t1", "title": "Build"}, {"id": "t2", "title": "Test"}],
        task_dependencies=[{"task_id": "t2", "depends_on_task_id": "t1"}],
        sessions=[log("s1", "A start"), log("s2", "Half of it")],
    )
    import_twice(project, path)
    found = records(project)
    assert project.texts() == ["Build", "Likes tabs", "Test", "Use SQLite"]
    assert found["Use Redis"]["superseded_by"] == SQLITE.replace("-", "")
    assert (found["Use SQLite"]["agent"], found["Test"]["ready"]) == ("codex", False)
    assert "aB3" not in found["Likes tabs"]["body"]
    handoffs = project.json("state")["handoffs"]
    assert [(h["summary"], h["next"]) for h in handoffs] == [("Half of it", ["finish eviction"])]


def event(number, record, kind, actor="claude", /, **payload):
    envelope = {"event_id": f"e{number}", "project": "demo", "record_id": record, "at": MARCH}
    return envelope | {"event_type": kind, "actor": actor, "payload": payload}


def test_agentroots_events_become_revisions(project, jsonl):
    path = jsonl(
        event(1, "a", "proposed", type="claim", title="It is slow", status="candidate"),
        event(2, "b", "proposed", type="decision", title="Use Redis", status="candidate"),
        event(3, "a", "revised", title="It polls", status="candidate"),
        event(4, "a", "reviewed", "codex", verdict="accepted"),
        event(5, "b", "reviewed", "codex", verdict="rejected", comment="One more service"),
        event(6, "a", "linked", target_id="b", relation="contradicts"),
    )
    import_twice(project, path)
    finding, decision = records(project)["It polls"], records(project)["Use Redis"]
    assert (finding["kind"], finding["trust"]) == ("finding", "accepted")
    assert (finding["agent"], finding["updated_by"]) == ("claude", "codex")
    assert (decision["status"], decision["comment"]) == ("rejected", "One more service")
    assert links(project) == [("It polls", "contradicts", "Use Redis")]


def test_agentroots_file_evidence_is_fresh_only_if_the_file_is_unchanged(project, read, jsonl):
    data = (project.path / "README.md").read_bytes()
    cites = [
        event(n, "a", "evidence_linked", kind="git-file", uri="README.md", content_hash=digest)
        for n, digest in enumerate([hashlib.sha256(data).hexdigest(), "0" * 64], 2)
    ]
    reading = read(jsonl(event(1, "a", "proposed", title="x"), *cites), roots=[project.path])
    assert [Content(data).find(evidence) for evidence in reading.of(Evidence)] == [(), None]


def test_snipara_keeps_its_graveyard_and_distrusts_what_it_mined(project, jsonl):
    def memory(name, content, **more):
        return {"id": name, "namespace_id": "n", "type": "DECISION", "content": content} | more

    memories = [
        memory("a", "Use Redis", status="GRAVEYARD", superseded_by_id="b"),
        memory("b", "Use SQLite", status="ACTIVE"),
        memory("c", "because it rains", tags=["imported"]),
    ]
    clash = {"namespace_id": "n", "status": "DETECTED", "memory_a_id": "b", "memory_b_id": "c"}
    import_twice(project, jsonl({"memories": memories, "graveyard": [], "contradictions": [clash]}))
    found = records(project)
    assert found["Use Redis"]["superseded_by"] == found["Use SQLite"]["id"]
    assert found["because it rains"]["trust"] == "candidate"
    assert links(project) == [("Use SQLite", "contradicts", "because it rains")]


def test_centri_keeps_every_rejection_in_force(project, sqlite_file):
    def decision(name, statement, stance, successor=None):
        row = {"id": name, "topic": "cache", "statement": statement, "stance": stance}
        return row | {"superseded_by": successor}

    said = {"id": "e", "type": "user.utterance", "source": "ui", "ts": MARCH, "repo_id": None}
    path = sqlite_file(
        events=[said | {"payload_json": {"text": "Why is it slow?"}}],
        mem_decisions=[
            decision("1", "Redis", "adopted", "2"),
            decision("2", "SQLite", "adopted"),
            decision("3", "Memcached", "rejected", "4"),
            decision("4", "files", "rejected"),
        ],
        mem_facts=[{"id": "f", "topic": "ambient-standing-context", "statement": "{}"}],
        mem_open_loops=[{"id": "l", "intent": "Add eviction", "state": "done"}],
        mem_profile=[{"key": "editor", "value": "vim"}],
    )
    import_twice(project, path)
    assert project.texts("--kind", "failure") == ["cache: Memcached", "cache: files"]
    assert project.texts("--kind", "decision") == ["cache: SQLite"]
    assert project.texts("--status", "done") == ["Add eviction"]
    assert len(records(project)) == 6
    with project.open() as space, space.reading() as ledger:
        assert ledger.turns.count() == 1


def test_hef_objects_become_research_records(project, jsonl):
    objects = [{"kind": kind, "id": f"{kind}001", "title": kind} for kind in "HEF"]
    result = project.json("import", jsonl(*objects, {"kind": "X", "title": "?"}))
    kinds = {text: record["kind"] for text, record in records(project).items()}
    assert kinds == {"H": "hypothesis", "E": "experiment", "F": "finding"}
    assert [problem["line"] for problem in result["problems"]] == [4]


def test_a_signac_job_gains_its_results(project):
    project.write("workspace/9bfd29/signac_statepoint.json", '{"lr": 0.1}')
    project("import", "workspace")
    project.write("workspace/9bfd29/signac_job_document.json", '{"loss": 0.25}')
    import_twice(project, "workspace")
    ((text, run),) = records(project).items()
    assert (text, run["kind"]) == ("signac job 9bfd29: lr=0.1", "run")
    assert 'Results: {"loss": 0.25}' in run["body"]


@pytest.mark.parametrize(
    ("name", "count", "text", "status"),
    [
        ("agentroots-events.jsonl", 10, "Use Redis for cache", "superseded"),
        ("agentroots.db", 10, "Use SQLite for cache", "active"),
        ("beads-issues.jsonl", 23, "Add PostgreSQL backend", "done"),
        ("snipara-store.json", 10, "We use Redis for the cache.", "superseded"),
        ("waymark-hub.db", 27, "Use Redis for cache", "superseded"),
    ],
)
def test_stores_that_the_tools_wrote(project, samples, name, count, text, status):
    import_twice(project, samples / "peers" / name)
    assert (len(records(project)), records(project)[text]["status"]) == (count, status)
    assert "FAKEFAKE" not in project("export").out


def test_a_deleted_beads_issue_retires_its_task_and_is_otherwise_left_out(project, jsonl):
    project("import", jsonl(issue("k-1", "Build it")))
    gone = [issue(k, "Build it", status="tombstone", updated_at=APRIL) for k in ("k-1", "k-2")]
    assert project.json("import", jsonl(*gone))["imported"] == 1
    assert [(r["key"], r["status"]) for r in records(project).values()] == [("k-1", "archived")]
