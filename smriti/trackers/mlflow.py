"""MLflow, read over its REST API. The server and the token come from MLflow's own variables."""

import base64
import contextlib
import json
import os
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from http.client import HTTPException, HTTPResponse
from itertools import islice
from urllib.error import HTTPError
from urllib.parse import SplitResult, unquote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from smriti.model.codec import Json
from smriti.model.errors import BadInput, NotFound, SmritiError, Unreachable, did_you_mean
from smriti.model.text import one_line
from smriti.model.times import EPOCH
from smriti.trackers.runs import MOST_ARTIFACTS, Artifact, Dataset, Point, Run, masked, number

PAGE_SIZE = 1_000
_MOST_PAGES = 1_000
_MOST_BYTES = 100_000_000
_CHECK_ADDRESS = "Check that MLFLOW_TRACKING_URI is the address of a running `mlflow server`."


class Mlflow:
    def __init__(self) -> None:
        self._server = _Server()
        self.address = self._server.address

    def get(self, run: str) -> Run:
        with self._understanding():
            found = self._run(self._server.call("runs/get", run_id=run)["run"])
        if found.status == "deleted":
            return found
        return found._replace(artifacts=tuple(self.artifacts(run, MOST_ARTIFACTS)))

    def search(self, experiments: list[str], where: str, order: list[str], limit: int) -> list[Run]:
        with self._understanding():
            query = {"experiment_ids": self._ids(experiments), "filter": where, "order_by": order}
            size = min(limit, PAGE_SIZE)
            runs = self._server.pages("runs/search", "runs", max_results=size, **query)
            return [self._run(run) for run in islice(runs, limit)]

    def history(self, run: str, metric: str) -> list[Point]:
        query = {"run_id": run, "metric_key": metric, "max_results": PAGE_SIZE * 25}
        with self._understanding():
            points = [
                Point(int(p.get("step", 0)), number(p.get("value", 0)), _time(p.get("timestamp")))
                for p in self._server.pages("metrics/get-history", "metrics", **query)
            ]
        return sorted(points, key=lambda point: (point.step, point.at or EPOCH))

    def artifacts(self, run: str, limit: int) -> list[Artifact]:
        with self._understanding():
            return list(islice(self._files(run), limit))

    def _files(self, run: str) -> Iterator[Artifact]:
        folders = [""]
        for folder in islice(folders, _MOST_PAGES):
            entries = self._server.pages("artifacts/list", "files", run_id=run, path=folder)
            for entry in sorted(entries, key=lambda entry: entry["path"]):
                if entry.get("is_dir"):
                    folders.append(entry["path"])
                else:
                    yield Artifact(str(entry["path"]), int(entry.get("file_size", 0)))

    def _ids(self, experiments: list[str]) -> list[str]:
        found = self._server.pages("experiments/search", "experiments", max_results=PAGE_SIZE)
        by_name = {entry["name"]: entry["experiment_id"] for entry in found}
        known = {id_: id_ for id_ in by_name.values()} | by_name
        if unknown := next((name for name in experiments if name not in known), None):
            raise NotFound(
                f"MLflow has no experiment `{one_line(unknown, 80)}`.",
                f"{did_you_mean(unknown, by_name)}Leave it out to search them all.",
            )
        return [known[name] for name in experiments or by_name]

    def _run(self, run: Json) -> Run:
        info, data = run["info"], run.get("data", {})
        run_id, experiment = str(info["run_id"]), str(info["experiment_id"])
        metrics = {str(m["key"]): number(m.get("value", 0)) for m in data.get("metrics", ())}
        return Run(
            ref=f"mlflow:{run_id}",
            name=str(info.get("run_name") or run_id),
            experiment=experiment,
            metrics=metrics,
            params=masked(_pairs(data.get("params"))),
            tags=masked(_pairs(data.get("tags"))),
            status="deleted"
            if info.get("lifecycle_stage") == "deleted"
            else info["status"].lower(),
            url=f"{self.address}/#/experiments/{experiment}/runs/{run_id}",
            started_at=_time(info.get("start_time")),
            ended_at=_time(info.get("end_time")),
            datasets=tuple(map(_dataset, run.get("inputs", {}).get("dataset_inputs", ()))),
        )

    @contextlib.contextmanager
    def _understanding(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
            message = f"The answer from {self.address} is not MLflow's."
            raise Unreachable(message, _CHECK_ADDRESS) from None


def _pairs(entries: Json) -> dict[str, str]:
    return {str(entry["key"]): str(entry.get("value", "")) for entry in entries or ()}


def _dataset(entry: Json) -> Dataset:
    context = _pairs(entry.get("tags")).get("mlflow.data.context", "")
    return Dataset(str(entry["dataset"]["name"]), str(entry["dataset"].get("digest", "")), context)


def _time(milliseconds: Json) -> datetime | None:
    return EPOCH + timedelta(milliseconds=int(milliseconds)) if milliseconds else None


class _Server:
    def __init__(self) -> None:
        uri = _tracking_uri()
        self.address = f"{uri.scheme}://{uri.netloc.rpartition('@')[2]}{uri.path.rstrip('/')}"
        self._authorization = _authorization(uri)
        timeout = os.environ.get("MLFLOW_HTTP_REQUEST_TIMEOUT", "")
        self._timeout = int(timeout[:5]) if timeout.isdecimal() else 10
        local = uri.hostname in ("localhost", "127.0.0.1", "::1")
        self._opener = build_opener(_NoRedirects, ProxyHandler({} if local else None))

    def pages(self, endpoint: str, key: str, **query: Json) -> Iterator[Json]:
        token = ""
        for _ in range(_MOST_PAGES):
            page = self.call(endpoint, **query, page_token=token)
            yield from page.get(key, ())
            if not (token := page.get("next_page_token")):
                return
        raise Unreachable(f"MLflow gave more than {_MOST_PAGES:,} pages.", "Ask for less.")

    def call(self, endpoint: str, **query: Json) -> Json:
        given = {name: value for name, value in query.items() if value}
        url = f"{self.address}/api/2.0/mlflow/{endpoint}"
        if endpoint.endswith("/search"):
            request = Request(url, json.dumps(given).encode(), {"Content-Type": "application/json"})
        else:
            request = Request(f"{url}?{urlencode(given)}")
        if self._authorization:
            request.add_header("Authorization", self._authorization)
        try:
            with self._opener.open(request, timeout=self._timeout) as response:
                return json.loads(self._body(response))
        except HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except (OSError, HTTPException) as error:
            reason = one_line(str(getattr(error, "reason", error)), 200)
            message = f"MLflow at {self.address} did not answer: {reason}."
            raise Unreachable(message, _CHECK_ADDRESS) from None

    def _body(self, response: HTTPResponse) -> bytearray:
        body, deadline = bytearray(), time.monotonic() + self._timeout
        while chunk := response.read1(1 << 16):
            body += chunk
            if time.monotonic() > deadline or len(body) > _MOST_BYTES:
                raise TimeoutError("its reply does not end")
        return body

    def _refusal(self, error: HTTPError) -> SmritiError:
        if error.code in (401, 403):
            return Unreachable(
                f"MLflow at {self.address} refused access (HTTP {error.code}).",
                "Set MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and _PASSWORD.",
            )
        code, said = "", ""
        with contextlib.suppress(ValueError, AttributeError, OSError, HTTPException):
            reply = json.loads(error.read(10_000))
            code, said = reply.get("error_code"), one_line(str(reply.get("message")), 300)
        if code == "RESOURCE_DOES_NOT_EXIST":
            return NotFound(f"MLflow says: {said}.", "Run `smriti tracker search` to list runs.")
        if code == "INVALID_PARAMETER_VALUE":
            return BadInput(f"MLflow says: {said.rstrip('.')}.", "Correct it and try again.")
        return Unreachable(f"MLflow at {self.address} answered HTTP {error.code}.", _CHECK_ADDRESS)


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the token to an address that the user never named."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _tracking_uri() -> SplitResult:
    with contextlib.suppress(ValueError):
        uri = urlsplit(os.environ.get("MLFLOW_TRACKING_URI", "").strip())
        if uri.scheme in ("http", "https") and uri.hostname and uri.port != 0:
            return uri
    raise Unreachable(
        "MLFLOW_TRACKING_URI is not set to an http or https address.",
        "Start `mlflow server`, and set the variable to its address.",
    )


def _authorization(uri: SplitResult) -> str:
    """As in MLflow's own client, a user name and password come before a token."""
    user = os.environ.get("MLFLOW_TRACKING_USERNAME") or unquote(uri.username or "")
    password = os.environ.get("MLFLOW_TRACKING_PASSWORD") or unquote(uri.password or "")
    if user and password:
        return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
    token = os.environ.get("MLFLOW_TRACKING_TOKEN", "").strip()
    return token and f"Bearer {token}"
