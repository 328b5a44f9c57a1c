import os
import time

import pytest

from smriti.git.run import TIMED_OUT, collect, operand, run, start
from smriti.model.errors import BadInput, Unreachable
from smriti.system import process
from tests.fixtures.repos import replace_git


@pytest.fixture(params=["posix_spawn", "subprocess"], autouse=True)
def either_way_of_starting(request, monkeypatch):
    if request.param == "subprocess":
        monkeypatch.setattr(process, "_Spawned", process._Portable)


def test_input_and_output_larger_than_a_pipe_pass_whole(app):
    data = os.urandom(300_000)
    blob = run(app.repo.top, "hash-object", "-w", "--stdin", input=data).checked().text
    assert run(app.repo.top, "cat-file", "blob", blob).out == data


def test_a_hung_git_is_killed_with_all_that_it_started(tmp_path, monkeypatch):
    replace_git(monkeypatch, tmp_path / "bin", f"(sleep 0.4; touch '{tmp_path}/late') & sleep 60")
    answers = collect([start(".", "status") for _ in range(2)], timeout=0.05)
    time.sleep(0.5)
    assert [answer.code for answer in answers] == [TIMED_OUT] * 2
    assert not (tmp_path / "late").exists()


def test_a_finished_answer_is_read_even_after_another_call_used_up_the_time(tmp_path, monkeypatch):
    replace_git(monkeypatch, tmp_path / "bin", 'case "$*" in *status) sleep 60;; esac; echo ready')
    hung, quick = start(".", "status"), start(".", "version")
    assert [answer.text for answer in collect([hung, quick], timeout=1)] == ["", "ready"]


def test_the_repository_of_a_calling_hook_is_not_inherited(app, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/nowhere")
    monkeypatch.setenv("GIT_INDEX_FILE", "/nowhere")
    assert run(app.repo.top, "ls-files", "-z").fields == ["api.py", "db.py"]


def test_a_failure_gives_the_reason(app, monkeypatch):
    with pytest.raises(Unreachable, match=r"`git cat-file` failed: Not a valid object name nope"):
        run(app.repo.top, "cat-file", "-t", "nope").checked()
    monkeypatch.setenv("PATH", str(app.path))
    with pytest.raises(Unreachable, match="Install git"):
        run(app.repo.top, "status").checked()


def test_stored_text_is_never_an_option():
    with pytest.raises(BadInput):
        operand("--output=x")
