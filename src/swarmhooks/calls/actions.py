"""Classifies a tool call the same way whichever tool, or the shell, does the work."""

from __future__ import annotations

from swarmhooks.calls.action import Action, on_file
from swarmhooks.calls.effects import Effects
from swarmhooks.calls.site import Site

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


def classify(effects: Effects) -> Action:
    call, root = effects.call, effects.site.roots[0]
    if call.command is not None:
        return _shell(effects)
    if call.delegation:
        return Action("handoff", "agent", call.delegation.agent or None, "local", activity="agent.handoff")
    parts = [on_file("read", path, root) for path in call.reads]
    for write in call.writes:
        parts += [on_file("delete", write.moved_from, root)] if write.moved_from else []
        verb = "delete" if write.deleted else "edit" if write.content is None else "write"
        parts.append(on_file(verb, write.path, root))
    if parts:
        return _whole(parts, max(parts, key=_risk))
    from swarmhooks.calls.action_tools import action_of

    return action_of(call, root)


def _shell(effects: Effects) -> Action:
    from swarmhooks.calls.action_commands import actions_of

    script = effects.script
    # A record of a call is not worth asking git.
    site = Site(effects.site.roots[:1], effects.site.env, lambda *_: "")
    commands = effects.by_command[: len(script.commands)]
    parts = [action for command, git in commands for action in actions_of(command, git, site)]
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
        parts, Action("execute", "shell", effects.call.command, scope, risk, activity="shell.process_spawn")
    )


def _whole(parts: list[Action], summary: Action) -> Action:
    return parts[0] if len(parts) == 1 else summary._replace(parts=tuple(parts))


def _risk(action: Action) -> int:
    return _RISK_ORDER.index(action.operation_risk)
