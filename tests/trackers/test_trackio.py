import pytest

from smriti.model.errors import NotFound, Unreachable
from smriti.trackers.trackio import Trackio


def test_a_run_is_read_as_trackio_wrote_it(trackio):
    before = (trackio / "mymodel.db").read_bytes()
    run = Trackio().get("my.model/base")

    assert run.metrics == {"loss": 0.25, "acc": 0.5}
    assert run.params == {"lr": "0.1", "api_key": "[REDACTED]", "opt.name": "adam"}
    assert run.artifacts == (("weights:v0/model.txt", 3),)
    assert Trackio().get(run.ref.removeprefix("trackio:")) == run
    assert (trackio / "mymodel.db").read_bytes() == before


def test_runs_are_listed_newest_first_and_history_in_order(trackio):
    assert [run.name for run in Trackio().search([], "", [], 10)] == ["tuned", "base"]
    history = Trackio().history("mymodel/base", "loss")
    assert [point[:2] for point in history] == [(0, 1.0), (1, "NaN"), (2, 0.25)]


def test_a_miss_suggests_the_nearest(trackio):
    with pytest.raises(NotFound, match="Did you mean `tuned`"):
        Trackio().get("mymodel/tunde")
    with pytest.raises(NotFound, match="Did you mean `mymodel`"):
        Trackio().get("mymodle/base")


def test_a_damaged_store_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKIO_DIR", str(tmp_path))
    (tmp_path / "broken.db").write_text("not a database" * 100)
    with pytest.raises(Unreachable, match=r"broken\.db cannot be read"):
        Trackio().get("broken/run")
