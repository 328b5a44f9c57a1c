"""A loopback server that speaks the providers' wire formats, and answers from a script."""

import contextlib
import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "test-key-4f9a1c77e2"
HANG = object()
"""As a part of a body: stay silent until the server stops."""

_SYNONYMS = {"automobile": "car", "vehicle": "car", "sedan": "car", "physician": "doctor"}


class Answer(NamedTuple):
    parts: list
    status: int = 200
    headers: tuple = (("content-type", "text/event-stream"),)


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict


def event(data, name=None):
    return (
        f"event: {name}\n" if name else ""
    ) + f"data: {json.dumps(data, ensure_ascii=False)}\n\n"


def body(data, status=200, **headers):
    named = [(name.replace("_", "-"), value) for name, value in headers.items()]
    return Answer([json.dumps(data)], status, (("content-type", "application/json"), *named))


class OpenAI:
    path = "/v1/chat/completions"

    @staticmethod
    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        return event({**head, "choices": [choice]})

    @classmethod
    def begin(cls, *pieces):
        opening = [": OPENROUTER PROCESSING\n\n", cls.chunk({"role": "assistant", "content": ""})]
        return opening + [cls.chunk({"content": piece}) for piece in pieces]

    @classmethod
    def end(cls, stop="stop"):
        return [cls.chunk({}, stop), "data: [DONE]\n\n"]

    @staticmethod
    def error(kind, message, **more):
        return {"error": {"message": message, "type": kind, "param": None, "code": None, **more}}

    @staticmethod
    def overload():
        choice = {"index": 0, "delta": {"content": ""}, "finish_reason": "error"}
        return event({"error": {"code": 503, "message": "Overloaded"}, "choices": [choice]})


class Anthropic:
    path = "/v1/messages"

    @staticmethod
    def named(name, **data):
        return event({"type": name, **data}, name)

    @classmethod
    def begin(cls, *pieces):
        usage = {"input_tokens": 9, "output_tokens": 1}
        message = {"id": "m1", "type": "message", "role": "assistant", "model": "m", "content": []}
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
        return [
            cls.named("message_start", message={**message, "stop_reason": None, "usage": usage}),
            cls.named("content_block_start", index=0, content_block={"type": "text", "text": ""}),
            cls.named("ping"),
            *(cls.named("content_block_delta", index=0, delta=delta) for delta in deltas),
        ]

    @classmethod
    def end(cls, stop="end_turn"):
        return [
            cls.named("content_block_stop", index=0),
            cls.named("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": 3}),
            cls.named("message_stop"),
        ]

    @staticmethod
    def error(kind, message, **more):
        return {"type": "error", "error": {"type": kind, "message": message, **more}}

    @classmethod
    def overload(cls):
        return event(cls.error("overloaded_error", "Overloaded"), "error")


def bag_of_words(text):
    """A toy embedding in which a few synonyms meet."""
    vector = [0.0] * 256
    for word in text.lower().replace(".", " ").split():
        vector[zlib.crc32(_SYNONYMS.get(word, word).encode()) % len(vector)] += 1
    return vector


class ModelServer(ThreadingHTTPServer):
    """Answers with each entry of `script` in turn: an `Answer`, or what the model is to say."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = [], []
        self.stopping = threading.Event()

    @property
    def environment(self):
        """Sets every provider up, and points every one of them here."""
        return {
            "SMRITI_GENERIC_API_URL": f"{self.url}/v1",
            "SMRITI_GENERIC_MODEL": "tiny",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENROUTER_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
            **{
                f"{name}_API_KEY": KEY
                for name in ("SMRITI_GENERIC", "OPENAI", "OPENROUTER", "ANTHROPIC")
            },
        }

    def will(self, *answers):
        self.script.extend(answers)

    def sent(self, index=-1):
        return json.dumps(self.requests[index].body, ensure_ascii=False)

    def answer(self, request):
        self.requests.append(request)
        if self.script and isinstance(self.script[0], Answer):
            return self.script.pop(0)
        if request.path == "/v1/embeddings":
            vectors = enumerate(map(bag_of_words, request.body["input"]))
            return body({"data": [{"index": i, "embedding": v} for i, v in vectors][::-1]})
        if not (wire := {OpenAI.path: OpenAI, Anthropic.path: Anthropic}.get(request.path)):
            return body({"error": "no such path"}, 404)
        said = self.script.pop(0) if self.script else "Noted."
        text = said if isinstance(said, str) else json.dumps(said)
        return Answer(wire.begin(text[:3], text[3:]) + wire.end())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.answer(Request(self.path, headers, sent))
        with contextlib.suppress(ConnectionError):
            self.send_response(answer.status)
            for header in answer.headers:
                self.send_header(*header)
            self.end_headers()
            for part in answer.parts:
                if part is HANG:
                    self.server.stopping.wait()
                else:
                    self.wfile.write(part if isinstance(part, bytes) else part.encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(monkeypatch):
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
