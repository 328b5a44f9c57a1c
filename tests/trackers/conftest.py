"""The real trackers, from the Python that SMRITI_TEST_TRACKERS names, or else from this one."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from urllib.request import ProxyHandler, Request, build_opener

import pytest

PYTHON = os.environ.get("SMRITI_TEST_TRACKERS", sys.executable)

TRAINING = """
import trackio
open("model.txt", "w").write("abc")
trackio.init(project="my.model", name="base", config={"lr": 0.1, "api_key": "hunter2", "opt": {"name": "adam"}})
for logged in ({"loss": 1.0, "acc": 0.5}, {"loss": float("nan"), "note": "text"}, {"loss": 0.25}):
    trackio.log(logged)
trackio.log_artifact("model.txt", name="weights", type="model")
trackio.finish()
trackio.init(project="my.model", name="tuned", config={"lr": 0.01})
trackio.log({"loss": 0.125})
trackio.finish()
"""  # noqa: E501


def require(package):
    probe = f"import importlib.util as u; raise SystemExit(not u.find_spec('{package}'))"
    if subprocess.run([PYTHON, "-c", probe]).returncode:
        reason = f"{package} is not installed: see scripts/tracker-requirements.txt"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class MlflowServer:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self._open = build_opener(ProxyHandler({})).open

    def send(self, path, data, method="POST"):
        headers = {"Content-Type": "application/json"}
        request = Request(f"{self.url}/api/2.0/{path}", data, headers, method=method)
        with self._open(request, timeout=30) as response:
            return json.loads(response.read() or "{}")

    def post(self, endpoint, **body):
        return self.send(f"mlflow/{endpoint}", json.dumps(body).encode())

    def run(self, name, experiment="0", status="FINISHED", params=(), **metrics):
        created = self.post("runs/create", experiment_id=experiment, run_name=name)
        run_id = created["run"]["info"]["run_id"]
        pairs = [{"key": key, "value": value} for key, value in dict(params).items()]
        self.post("runs/log-batch", run_id=run_id, params=pairs)
        self.log(run_id, **metrics)
        self.post("runs/update", run_id=run_id, status=status)
        return run_id

    def log(self, run_id, **metrics):
        now = int(time.time() * 1000)
        points = [
            {"key": key, "value": value, "step": step, "timestamp": now}
            for key, values in metrics.items()
            for step, value in enumerate(values)
        ]
        self.post("runs/log-batch", run_id=run_id, metrics=points)

    def upload(self, run_id, path, data):
        self.send(f"mlflow-artifacts/artifacts/0/{run_id}/artifacts/{path}", data, "PUT")

    def answers(self):
        try:
            return self._open(f"{self.url}/health", timeout=5).close() is None
        except OSError:
            return False


@pytest.fixture(scope="session")
def mlflow_server(tmp_path_factory):
    require("mlflow")
    folder = tmp_path_factory.mktemp("mlflow")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --workers 1 --backend-store-uri sqlite:///runs.db"
    env = {
        "HOME": str(folder),
        "PATH": os.environ["PATH"],
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_MODEL_CATALOG_URI": "",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = [PYTHON, "-m", "mlflow", "server", *options.split()]
    with open(folder / "log", "w") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=env, stdout=log, stderr=log, start_new_session=True
        )
    try:
        server, deadline = MlflowServer(port), time.monotonic() + 180
        while not server.answers():
            alive = process.poll() is None and time.monotonic() < deadline
            assert alive, (folder / "log").read_text()
            time.sleep(0.1)
        yield server
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def mlflow(mlflow_server, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", mlflow_server.url)
    return mlflow_server


@pytest.fixture(scope="session")
def trackio_store(tmp_path_factory):
    require("trackio")
    folder = tmp_path_factory.mktemp("trackio")
    env = {"HOME": str(folder), "TRACKIO_DIR": str(folder / "store"), "HF_HUB_OFFLINE": "1"}
    subprocess.run([PYTHON, "-c", TRAINING], cwd=folder, env=env, check=True, capture_output=True)
    return folder / "store"


@pytest.fixture
def trackio(trackio_store, monkeypatch):
    monkeypatch.setenv("TRACKIO_DIR", str(trackio_store))
    return trackio_store
