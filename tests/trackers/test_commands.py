import pytest


@pytest.fixture
def finding(project):
    return project.add("finding", "A lower rate helps", "--key", "rate")


def test_a_linked_run_that_changes_makes_the_record_stale(
    project, finding, mlflow, home, monkeypatch
):
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", "plainwordtoken")
    project.add("experiment", "Sweep the rate", "--key", "sweep")
    run_id = mlflow.run("tuned", loss=[0.5])
    link = ("tracker", "link", "rate", f"mlflow:{run_id}", "--experiment", "sweep")
    first, again = project.json(*link), project.json(*link)
    assert (first["id"], first["run"]["id"]) == (again["id"], again["run"]["id"])
    with project.open() as space, space.reading() as ledger:
        assert [link.relation for link in ledger.links.all()] == ["supports", "produced"]
    assert project.json("evidence", "check")["counts"] == {"intact": 2}

    mlflow.log(run_id, loss=[0.5, 0.9])
    assert finding["id"] in [r["id"] for r in project.json("evidence", "check")["stale"]]
    assert project.json(*link)["trust"] == "provisional"
    assert project.texts("--kind", "run") == ["tuned (finished): loss 0.9"]
    assert not any(b"plainword" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_deleted_run_is_stale_and_an_unknown_tracker_is_not(project, finding, mlflow):
    run_id = mlflow.run("gone")
    project("evidence", "add", "rate", f"mlflow:{run_id}")
    mlflow.post("runs/delete", run_id=run_id)
    assert project.json("evidence", "check", "--dry-run")["counts"] == {"missing": 1}
    project.env["MLFLOW_TRACKING_URI"] = ""
    checked = project.json("evidence", "check")
    assert (checked["counts"], checked["stale"]) == ({"unchecked": 1}, [])


def test_runs_of_two_trackers_compare(project, mlflow, trackio):
    ref = f"mlflow:{mlflow.run('other', params={'lr': '0.1'}, loss=[0.75])}"
    table = project("tracker", "compare", ref, "trackio:my.model/base").out
    assert "| loss | 0.75 | 0.25 |" in table and "| lr |" not in table


def test_lists_are_bounded_and_say_so(project, mlflow, trackio):
    ref = f"mlflow:{mlflow.run('long', loss=range(101))}"
    history = project.json("tracker", "history", ref, "loss", "--limit", "3")
    assert ([point["step"] for point in history["points"]], history["omitted"]) == (
        [0, 50, 100],
        98,
    )
    assert "Did you mean `loss`" in project("tracker", "history", ref, "los", code=1).err
    assert project.json("tracker", "search", "--tracker", "trackio", "--limit", "1")["more"]


def test_a_trackio_run_is_shown_and_cited(project, finding, trackio):
    assert "- opt.name: adam" in project("tracker", "get", "trackio:my.model/base").out
    assert "model.txt (3 bytes)" in project("tracker", "artifacts", "trackio:my.model/base").out
    project("evidence", "add", "rate", "trackio:my.model/tuned")
    assert project.json("evidence", "check")["counts"] == {"intact": 1}
