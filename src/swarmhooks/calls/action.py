"""A call in AgentHook's normalised terms. A field is None where it cannot be told."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from swarmhooks.calls.shell.credentials import holds_credentials
from swarmhooks.calls.shell.script import is_known, shown

_FIELDS = ("action", "resource_kind", "resource", "resource_scope", "operation_risk")
_SENSITIVE = re.compile(
    r"/(\.env(\.(?!example|sample|template)\w+)?|id_(rsa|ecdsa|ed25519)|\.netrc|[^/]+\.(pem|key))$"
)
_URL = re.compile(r"https?://(?:[^/@\s]*@)?(\[[^\]]*\]|[^/:?#\s]+)", re.I)
_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0")
_PRIVATE = re.compile(
    r"(10\.\d+|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}|[^.]+|.*\.(local|internal|lan)"
)


class Action(NamedTuple):
    action: str | None = None
    resource_kind: str | None = None
    resource: str | None = None
    resource_scope: str | None = None
    operation_risk: str | None = None
    parts: tuple[Action, ...] = ()
    """The steps of a compound command, or the files of a patch."""
    activity: str = "tool.call"

    def fields(self) -> dict[str, str]:
        return {name: value for name in _FIELDS if (value := getattr(self, name))}


def on_file(action: str, path: str, root: str) -> Action:
    """`action` is read, write, edit or delete."""
    inside = os.path.join(path, "").startswith(os.path.join(root, ""))
    scope = "unknown" if not is_known(path) else "workspace" if inside else "local"
    if action != "read":
        risk = "destructive_write" if action == "delete" else "write"
    elif holds_credentials(path):
        risk = "credential_access"
    else:
        risk = "sensitive_read" if _SENSITIVE.search(path.replace("\\", "/")) else ""
    kind = "directory" if os.path.isdir(path) else "file"
    return Action(action, kind, shown(path), scope, risk or None, activity=f"file.{action}")


def on_url(text: str, *, sends: bool = False) -> Action | None:
    """None where the text is no web address."""
    url = _URL.match(text)
    if url is None:
        return None
    host = url[1].lower()
    scope = "internal_network" if _PRIVATE.fullmatch(host) else "public_web"
    if _THIS_MACHINE.fullmatch(host):
        scope = "local"
    risk = "external_transfer" if sends and scope != "local" else None
    return Action("send" if sends else "read", "url", shown(text), scope, risk, activity="network.request")
