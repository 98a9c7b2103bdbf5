"""Classifies a tool call the same way whichever tool, or the shell, does the work."""

from __future__ import annotations

from collections.abc import Mapping

from swarmhooks.analysis.action import Action, on_file
from swarmhooks.analysis.finding import Site
from swarmhooks.analysis.shell import analyse_call
from swarmhooks.events import ToolCall

__all__ = ["Action", "classify"]

_RISK_ORDER = (
    None,
    "sensitive_read",
    "write",
    "runtime_change",
    "external_transfer",
    "publication",
    "destructive_write",
    "credential_access",
)


def classify(call: ToolCall, root: str, env: Mapping[str, str]) -> Action:
    if call.command is not None:
        return _shell(call, Site((root,), env, lambda *_: ""))
    if call.delegation:
        return Action("handoff", "agent", call.delegation.agent or None, "local", activity="agent.handoff")
    parts = [on_file("read", path, root) for path in call.reads]
    for write in call.writes:
        parts += [on_file("delete", write.moved_from, root)] if write.moved_from else []
        verb = "delete" if write.deleted else "edit" if write.content is None else "write"
        parts.append(on_file(verb, write.path, root))
    if parts:
        return _whole(parts, max(parts, key=_risk))
    from swarmhooks.analysis.action_tools import action_of

    return action_of(call, root)


def _shell(call: ToolCall, site: Site) -> Action:
    from swarmhooks.analysis.action_commands import actions_of

    script = analyse_call(call, site.env)
    parts = [action for command in script.commands for action in actions_of(command, site)]
    if script.leak is not None and all(part.operation_risk != "credential_access" for part in parts):
        parts.append(
            Action("read", "secret", script.leak, "local", "credential_access", activity="secret.read")
        )
    scopes = {part.resource_scope for part in parts}
    scope = next(
        (wide for wide in ("public_web", "remote", "internal_network", "local") if wide in scopes),
        "workspace",
    )
    risk = max(parts, key=_risk, default=Action()).operation_risk
    return _whole(
        parts, Action("execute", "shell", call.command, scope, risk, activity="shell.process_spawn")
    )


def _whole(parts: list[Action], summary: Action) -> Action:
    return parts[0] if len(parts) == 1 else summary._replace(parts=tuple(parts))


def _risk(action: Action) -> int:
    return _RISK_ORDER.index(action.operation_risk)
