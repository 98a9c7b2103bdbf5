"""The one list of hosts. A host's module is loaded when something about it is first needed."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, cast

from swarmhooks.errors import SwarmError

if TYPE_CHECKING:
    from swarmhooks.hosts.adapter import Adapter, Capabilities
    from swarmhooks.hosts.wiring import Wiring

HOSTS = (
    "opencode",
    "claude-code",
    "codex",
    "copilot",
    "gemini",
    "pi",
    "qwen",
    "kilo",
    "cursor",
    "open-agent-harness",
    "agenthook",
)


def load_adapter(host: str) -> Adapter:
    if host not in HOSTS:
        raise SwarmError(f"Unknown host {host!r}. Choose from: {', '.join(HOSTS)}.")
    return cast("Adapter", import_module(f"swarmhooks.hosts.{host.replace('-', '_')}"))


def all_capabilities() -> list[Capabilities]:
    return [load_adapter(host).CAPABILITIES for host in HOSTS]


@cache
def wirings() -> dict[str, Wiring]:
    return {host: wiring for host in HOSTS if (wiring := load_adapter(host).WIRING)}
