"""Settings of the guard and the hooks that stand beside it."""

from dataclasses import field
from typing import Literal

from swarmhooks.values import light_dataclass

GUARD_RULES = tuple(
    """force-push print-token global-git-config self-approval git-reset-hard git-clean git-discard
    git-branch-delete git-stash-drop rm-recursive config-edit unanalysable protected-path
    protected-command protected-action""".split()
)
MAX_LINT_SECONDS = 8
# To .gitignore, whose syntax this is, a leading ! or # and a final backslash would match nothing.
_GLOB = {"pattern": r"^[^!#\s](.*[^\\])?$"}
_ACTION_FIELDS = ("tool", "action", "resource_kind", "resource", "resource_scope", "operation_risk")


@light_dataclass
class PathRule:
    glob: str = field(metadata=_GLOB)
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


@light_dataclass
class LintCommand:
    glob: str = field(metadata=_GLOB)
    command: tuple[str, ...] = field(metadata={"min_length": 1})
    timeout: float = field(default=5, metadata={"gt": 0, "le": MAX_LINT_SECONDS})


@light_dataclass
class AdversarialConfig:
    policy: Literal["warn", "gate", "ignore"] = "warn"
    pairs: tuple[tuple[str, str], ...] = (("coder", "reviewer"),)


@light_dataclass
class DelegationConfig:
    max_chars: int = field(default=4000, metadata={"ge": 1})


@light_dataclass
class PressureConfig:
    warn_threshold: float = field(default=0.7, metadata={"gt": 0, "le": 1})
    critical_threshold: float = field(default=0.9, metadata={"gt": 0, "le": 1})
    context_limit: int = field(default=128_000, metadata={"ge": 1000})
    """The window's size in tokens, where the host does not give it."""
