"""Settings of the guard and the hooks that stand beside it."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class PathRule:
    glob: str
    deny: tuple[Literal["read", "write"], ...] = ("write",)
    reason: str = ""
    unless_env: str | None = None


@dataclass(frozen=True)
class CommandRule:
    prefix: str = field(metadata={"min_length": 1})
    decision: Literal["ask", "deny"] = "deny"
    reason: str = ""
    unless_env: str | None = None


@dataclass(frozen=True)
class GuardConfig:
    on_error: Literal["continue", "deny"] = "continue"
    paths: tuple[PathRule, ...] = ()
    commands: tuple[CommandRule, ...] = ()


@dataclass(frozen=True)
class LintCommand:
    glob: str
    command: tuple[str, ...] = field(metadata={"min_length": 1})


@dataclass(frozen=True)
class AdversarialConfig:
    policy: Literal["warn", "gate", "ignore"] = "warn"
    pairs: tuple[tuple[str, str], ...] = (("coder", "reviewer"),)


@dataclass(frozen=True)
class DelegationConfig:
    max_chars: int = field(default=4000, metadata={"ge": 1})


@dataclass(frozen=True)
class PressureConfig:
    warn_threshold: float = field(default=0.7, metadata={"gt": 0, "le": 1})
    critical_threshold: float = field(default=0.9, metadata={"gt": 0, "le": 1})
