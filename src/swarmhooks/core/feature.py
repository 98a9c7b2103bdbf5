"""What a feature's manifest may say. Every process reads them all, so they name their code by string."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field, replace
from enum import IntEnum, auto
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.values import light_dataclass

if TYPE_CHECKING:
    from swarmhooks.core.scope import Scope

T = TypeVar("T")
Hook = Callable[[Event, "Scope"], Outcome | None]

EVERY = frozenset(Kind)
BEFORE = frozenset({Kind.BEFORE_TOOL})
AFTER = frozenset({Kind.AFTER_TOOL})
PROMPT = frozenset({Kind.PROMPT})
STARTS = frozenset({Kind.SESSION_START, Kind.SUBAGENT_START})
ENDS = frozenset({Kind.SUBAGENT_STOP, Kind.RUN_END, Kind.SESSION_END})
TELLING = STARTS | AFTER | PROMPT | {Kind.COMPACTED, Kind.SYSTEM_TRANSFORM, Kind.MESSAGES_TRANSFORM}


class Phase(IntEnum):
    """Within a phase, hooks run in the order of their features, which is also the order of their text."""

    OBSERVE = auto()
    DECIDE = auto()
    ADVISE = auto()
    EXTEND = auto()
    """Users' own hooks, then declared ones."""
    RECHECK = auto()
    """Sees the call as those have rewritten it."""
    SETTLE = auto()
    """The decision is complete."""
    DELIVER = auto()
    RECORD = auto()


@light_dataclass
class Step:
    name: str
    """What `disable` and error reports call it."""
    phase: Phase
    kinds: frozenset[Kind]
    hook: Hook | str
    """A callable, `module:function`, or a module that has `run`."""
    rules: tuple[str, ...] = ()
    """Ids that `disable` takes too."""
    previewed: bool = False
    """Takes part in `swarmhooks context`."""
    required: bool = False
    """The pipeline's own machinery. It cannot be switched off, and it alone may amend the outcome."""
    guarding: bool = False
    """Its failure denies the call under guard.on_error = "deny"."""
    needs_trust: bool = False
    """Only a trusted project can switch it or its rules off."""


@light_dataclass
class Section(Generic[T]):
    """A top-level key of the config, read as `config[SECTION]`. A field's `metadata` constrains it."""

    name: str
    kind: type[T]
    """Called with no arguments, it gives the defaults."""
    needs_trust: bool = False
    """It starts a command, sends a request or changes what is recorded."""
    keys_needing_trust: tuple[str, ...] = ()
    """The same, for some of its keys."""
    kept_at: Mapping[str, object] = field(default_factory=dict)
    """Values that only a trusted project can change, once the user's own config has them."""
    locked_at: Mapping[str, object] = field(default_factory=dict)
    """Values that in the user's own config make the section, and the hook of its name, need trust."""


@light_dataclass
class Feature:
    package: str
    """Its modules are named from here."""
    steps: tuple[Step, ...]
    settings: tuple[Section[Any], ...] = ()
    checks: tuple[str, ...] = ()
    """For `doctor`: each a `module:function` that takes the project and the environment."""
    commands: Mapping[str, str] = field(default_factory=dict)
    """Each one's module, which has a function `command` or a Typer `app`."""
    declared_names: str = ""
    """A `module:function` like a check, which gives the project's further names for `disable`."""


@cache
def features() -> tuple[Feature, ...]:
    """The core's only way to the features above it."""
    return tuple(import_module("swarmhooks.builtin").FEATURES)


@cache
def steps() -> tuple[Step, ...]:
    named = (replace(step, hook=f"{one.package}.{step.hook}") for one in features() for step in one.steps)
    return tuple(sorted(named, key=lambda step: step.phase))


@cache
def sections() -> dict[str, Section[Any]]:
    return {section.name: section for one in features() for section in one.settings}


def switches() -> set[str]:
    """Every built-in name that `disable` takes."""
    return {name for step in steps() if not step.required for name in (step.name, *step.rules)}


@cache
def resolve(reference: str) -> Any:
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name or "run")
