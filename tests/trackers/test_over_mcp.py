"""The tracker tools, against a store that Trackio wrote."""


def test_an_agent_finds_compares_and_links_runs(connect, project, trackio):
    agent = connect(project, full=True)
    base, tuned = "trackio:mymodel/base", "trackio:mymodel/tuned"
    assert "tuned" in agent("search_runs", tracker="trackio")
    assert "adam" in agent("show_run", run=base)
    assert "NaN" in agent("show_run", run=base, metric="loss")
    assert "model.txt" in agent("show_run", run=base, artifacts=True)
    assert "loss" in agent("compare_runs", runs=[base, tuned])
    agent("record", kind="finding", text="The base model is enough", key="enough")
    agent("link_run", id="enough", run=base)
    assert "trackio:" in agent("show", id="enough")
