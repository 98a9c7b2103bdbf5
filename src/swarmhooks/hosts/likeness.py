"""Checksums that tell a duplicate of an event from a new one that only has the same id."""

import json
import os
import zlib

from swarmhooks.core.delivery.window import SOURCES
from swarmhooks.core.project import Project
from swarmhooks.core.scope import Scope
from swarmhooks.events import Event, Kind
from swarmhooks.system.files import signature
from swarmhooks.system.folders import project_state_dir


def checksum(*parts: object) -> int:
    return zlib.crc32(json.dumps(parts, sort_keys=True, default=str).encode())


def call_of(event: Event) -> int | None:
    """The same before and after the tool. Without its name, which differs between Copilot's dialects."""
    tool = event.tool
    return None if tool is None else checksum(tool.arguments, bool(tool.writes), tool.cwd)


def content_of(event: Event, call: int | None, *, stamped: bool) -> int:
    payload = event.native.get("source") if stamped or event.tool else event.native
    return checksum(event.kind, event.text, event.cwd, event.parent_id and event.agent, call, payload)


def circumstances(event: Event, project: Project, *, stopped: bool) -> int:
    """What the answer rests on, besides the payload. `stopped`: it was an ask or a deny."""
    settings, env = project.settings(event.env), event.env
    parts: list[object] = [settings.trusted, settings.fingerprint, env.get("SWARMHOOKS_ROLE")]
    parts += map(env.get, settings.config.lifting_variables)
    files = [os.path.join(project.swarm, "config.toml")]
    if stopped:
        files.append(os.path.join(project_state_dir(env, project.root), "approvals"))
    if event.kind is not Kind.BEFORE_TOOL:
        plan = Scope(event, project, settings.config).plan
        parts.append(plan and plan.digest)
        files += (write.path for write in (event.tool.writes if event.tool else ()))
        files += (os.path.join(project.swarm, name) for name in SOURCES)
    return checksum(parts, [signature(file) for file in files])
