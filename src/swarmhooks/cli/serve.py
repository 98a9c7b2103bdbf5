"""`swarmhooks serve`: hooks over HTTP."""

import ipaddress
import os
import re
import secrets
import socket
from contextlib import suppress
from typing import Annotated

import typer

from swarmhooks.core.cli import RootOption, require_config, require_project, show
from swarmhooks.errors import SwarmError

TOKEN_VARIABLE = "SWARMHOOKS_TOKEN"
DEFAULT_PORT = 8765
_SHUTDOWN_SECONDS = 30


def command(
    root: RootOption = None,
    bind: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = DEFAULT_PORT,
) -> None:
    """Answer POST /hooks/HOST for this project. The bearer token is SWARMHOOKS_TOKEN, or a new one."""
    import uvicorn

    from swarmhooks.service.http import build_app
    from swarmhooks.system.worker import keep_isolated

    project = require_project(root)
    require_config(project)
    # Taken out, so that no handler or lint command inherits it.
    chosen = os.environ.pop(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", chosen):
        raise SwarmError(f"{TOKEN_VARIABLE} must be printable ASCII without spaces")
    token = chosen or secrets.token_urlsafe(32)
    keep_isolated()
    app = build_app(project, dict(os.environ), token)
    with _listen(bind, port) as listener, suppress(KeyboardInterrupt):
        _announce(listener, None if chosen else token)
        config = uvicorn.Config(
            app, log_level="warning", ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        uvicorn.Server(config).run([listener])


def _listen(address: str, port: int) -> socket.socket:
    if not address:
        raise SwarmError("--bind needs an address")
    try:
        listener = socket.create_server(
            (address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET
        )
    except OSError as error:
        raise SwarmError(f"cannot listen: {error.strerror}; choose another --port or --bind") from None
    # Connections inherit this. Without it, each reply on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(listener: socket.socket, new_token: str | None) -> None:
    address, port = listener.getsockname()[:2]
    show(f"Serving http://{f'[{address}]' if ':' in address else address}:{port}")
    if new_token:
        show(f"Token: {new_token}")
    if not ipaddress.ip_address(address).is_loopback:
        show("swarmhooks: other machines can reach this, and it has no TLS; put a proxy in front", error=True)
