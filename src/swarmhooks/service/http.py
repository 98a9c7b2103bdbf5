"""Hooks over HTTP, for one project. The project and the environment are the server's, never a payload's."""

import hmac
import json
import sys
from collections.abc import Mapping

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

NOTICE_HEADER = "Swarmhooks-Notice"
_MAX_NOTICE_CHARS = 600


def build_app(project: Project, env: Mapping[str, str], token: str) -> Starlette:
    async def post(request: Request) -> Response:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
            raise HTTPException(
                401, "send the token as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"}
            )
        if (host := request.path_params["host"]) not in HOSTS:
            raise HTTPException(404, f"unknown host; choose from {', '.join(HOSTS)}")
        body, later = await _body(request), BackgroundTasks()
        reply = await run_in_threadpool(answer, host, request.query_params.get("event"), body, later)
        # Claude Code's compaction hooks answer in plain text.
        kind = "application/json" if reply.stdout[:1] in ("", "{") else "text/plain"
        notice = {NOTICE_HEADER: json.dumps(reply.stderr.strip()[:_MAX_NOTICE_CHARS])} if reply.stderr else {}
        return Response(reply.stdout or "{}", headers=notice, media_type=kind, background=later)

    def answer(host: str, event: str | None, body: bytes, later: BackgroundTasks) -> Reply:
        reply = respond(host, event, body, env, str(project.worktree), defer=later.add_task, project=project)
        sys.stderr.write(reply.stderr)
        if reply.stderr and not reply.stdout:
            try:
                payload.parse(body)
            except SwarmError as error:
                raise HTTPException(400, str(error)) from None
        return reply

    routes = [Route("/health", _health), Route("/hooks/{host}", post, methods=["POST"])]
    return Starlette(routes=routes, exception_handlers={HTTPException: _refusal})


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the body is larger than {payload.MAX_PAYLOAD_BYTES >> 20} MiB")
    if int(request.headers.get("content-length", 0)) > payload.MAX_PAYLOAD_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > payload.MAX_PAYLOAD_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut short") from None
    return bytes(body)


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ok", "version": __version__})


async def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)
