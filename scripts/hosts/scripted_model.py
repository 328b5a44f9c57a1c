"""A stand-in for a model's API on loopback, so that a real host runs a whole conversation.

It answers each request with the next step of a script, and keeps what the host sent it.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class ScriptedModel(HTTPServer):
    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.steps, self.requests = list(steps), []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        dialect = _responses if "/responses" in self.path else _gemini
        if not self.server.steps or not ("/responses" in self.path or "stream" in self.path):
            self.send_error(400)
            return
        self.server.requests.append(body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(self.server.steps.pop(0), len(self.server.requests)):
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *args):
        pass


def _responses(step, number):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        step = {"type": "message", "role": "assistant", "content": content}
    yield {"type": "response.created", "response": {"id": f"r{number}"}}
    yield {"type": "response.output_item.done", "item": {"call_id": f"c{number}"} | step}
    yield {"type": "response.completed", "response": {"id": f"r{number}"}}


def _gemini(step, number):
    part = {"text": step} if isinstance(step, str) else {"functionCall": step}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
