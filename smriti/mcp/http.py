"""Serving on loopback, for clients that cannot start a process."""

import hmac
import os
import secrets
import socket

import uvicorn
from mcp.server import Server
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from smriti.model.errors import BadInput, Refused
from smriti.model.values import NamedTuple

TOKEN_VARIABLE = "SMRITI_MCP_TOKEN"
_LOOPBACK = "127.0.0.1"
_SHORTEST_TOKEN = 16


class Listener(NamedTuple):
    socket: socket.socket
    token: str

    @property
    def port(self) -> int:
        return int(self.socket.getsockname()[1])

    @property
    def url(self) -> str:
        return f"http://{_LOOPBACK}:{self.port}/mcp"


def listen(port: int) -> Listener:
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or secrets.token_urlsafe(32)
    if len(token) < _SHORTEST_TOKEN or not token.isascii():
        raise BadInput(
            f"{TOKEN_VARIABLE} must be at least {_SHORTEST_TOKEN} ASCII characters.",
            "Choose a longer one, or unset it to be given one.",
        )
    try:
        return Listener(socket.create_server((_LOOPBACK, port)), token)
    except OSError as error:
        raise Refused(
            f"Port {port} cannot be opened: {os.strerror(error.errno or 0)}.",
            "Choose another with --port; 0 picks a free one.",
        ) from None


def serve(server: Server, listener: Listener) -> None:
    hosts = [f"{name}:{listener.port}" for name in (_LOOPBACK, "localhost")]
    local = TransportSecuritySettings(
        allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
    )
    app = _guarded(server.streamable_http_app(transport_security=local), local, listener.token)
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener.socket])


def _guarded(app: ASGIApp, local: TransportSecuritySettings, token: str) -> ASGIApp:
    """Host and Origin keep web pages out, and the token keeps out this machine's other users."""
    checks = TransportSecurityMiddleware(local)
    unknown = PlainTextResponse(
        "Send the token that `smriti mcp --http` printed, as `Authorization: Bearer TOKEN`.",
        status_code=401,
        headers={"WWW-Authenticate": "Bearer"},
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] != "lifespan":
            request = Request(scope)
            refusal = await checks.validate_request(request)
            if not refusal and not _bears(request, token):
                refusal = unknown
        await (refusal or app)(scope, receive, send)

    return guarded


def _bears(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())
