"""Settings of the guard."""

from dataclasses import field
from typing import Literal

from swarmhooks.core.feature import Section
from swarmhooks.core.settings.schema import GLOB
from swarmhooks.values import light_dataclass

_ACTION_FIELDS = ("tool", "action", "resource_kind", "resource", "resource_scope", "operation_risk")


@light_dataclass
class PathRule:
    glob: str = field(metadata=GLOB)
    deny: tuple[Literal["read", "write"], ...] = ("write",)
    reason: str = ""
    unless_env: str | None = None


@light_dataclass
class CommandRule:
    prefix: str = field(metadata={"pattern": r"\S"})
    decision: Literal["ask", "deny"] = "deny"
    reason: str = ""
    unless_env: str | None = None


@light_dataclass
class ActionRule:
    """Every field that is given must match. Each is a glob, with `|` between alternatives."""

    tool: str | None = None
    action: str | None = None
    resource_kind: str | None = None
    resource: str | None = None
    resource_scope: str | None = None
    operation_risk: str | None = None
    decision: Literal["ask", "deny"] = "deny"
    reason: str = ""
    unless_env: str | None = None

    def __post_init__(self) -> None:
        if not self.conditions:
            raise ValueError("give at least one of " + ", ".join(_ACTION_FIELDS))

    @property
    def conditions(self) -> dict[str, str]:
        return {name: pattern for name in _ACTION_FIELDS if (pattern := getattr(self, name))}


@light_dataclass
class GuardConfig:
    on_error: Literal["continue", "deny"] = "continue"
    paths: tuple[PathRule, ...] = ()
    commands: tuple[CommandRule, ...] = ()
    actions: tuple[ActionRule, ...] = ()

    @property
    def unreadable(self) -> list[str]:
        return [rule.glob for rule in self.paths if "read" in rule.deny]

    @property
    def variables(self) -> list[str]:
        lists = (self.paths, self.commands, self.actions)
        return [rule.unless_env for rules in lists for rule in rules if rule.unless_env]


GUARD = Section("guard", GuardConfig, kept_at={"on_error": "deny"})
