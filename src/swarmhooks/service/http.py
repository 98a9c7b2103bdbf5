"""Hooks over HTTP, for one project. The project and the environment are the server's, never a payload's."""

import hmac
import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from starlette.applications import Starlette
from starlette.background import BackgroundTasks
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from swarmhooks import __version__
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.hosts import payload
from swarmhooks.hosts.adapter import Reply
from swarmhooks.hosts.dispatch import respond
from swarmhooks.hosts.registry import HOSTS

MAX_BODY_BYTES = payload.MAX_PAYLOAD_BYTES
NOTICE_HEADER = "Swarmhooks-Notice"
_MAX_NOTICE_CHARS = 600


def build_app(project: Project, env: Mapping[str, str], token: str) -> Starlette:
    routes = [
        Route("/health", _health),
        Route("/hooks/{host}", _Hooks(project, env, token).post, methods=["POST"]),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _refusal})


@dataclass(frozen=True)
class _Hooks:
    project: Project
    env: Mapping[str, str]
    token: str

    async def post(self, request: Request) -> Response:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), self.token.encode()):
            raise HTTPException(
                401, "send the token as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"}
            )
        if (host := request.path_params["host"]) not in HOSTS:
            raise HTTPException(404, f"unknown host; choose from {', '.join(HOSTS)}")
        body, afterwards = await _body(request), BackgroundTasks()
        event = request.query_params.get("event")
        reply = await run_in_threadpool(self._answer, host, event, body, afterwards.add_task)
        # Claude Code's compaction hooks answer in plain text.
        kind = "application/json" if reply.stdout[:1] in ("", "{") else "text/plain"
        notice = {NOTICE_HEADER: json.dumps(reply.stderr.strip()[:_MAX_NOTICE_CHARS])} if reply.stderr else {}
        return Response(reply.stdout or "{}", headers=notice, media_type=kind, background=afterwards)

    def _answer(
        self, host: str, event: str | None, body: bytes, defer: Callable[[Callable[[], None]], None]
    ) -> Reply:
        reply = respond(
            host, event, body, self.env, str(self.project.worktree), defer=defer, project=self.project
        )
        sys.stderr.write(reply.stderr)
        if reply.stderr and not reply.stdout:
            try:
                payload.parse(body)
            except SwarmError as error:
                raise HTTPException(400, str(error)) from None
        return reply


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the body is larger than {MAX_BODY_BYTES >> 20} MiB")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut short") from None
    return bytes(body)


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ok", "version": __version__})


async def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)
