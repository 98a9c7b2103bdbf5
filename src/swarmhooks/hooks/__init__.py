"""The hooks, in the order they run. Each module is imported when an event first needs it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.values import light_dataclass

if TYPE_CHECKING:
    from swarmhooks.context.scope import Scope

Hook = Callable[[Event, "Scope"], Outcome | None]

EVERY = frozenset(Kind)
_BEFORE = frozenset({Kind.BEFORE_TOOL})
_AFTER = frozenset({Kind.AFTER_TOOL})
_STARTS = frozenset({Kind.SESSION_START, Kind.SUBAGENT_START})
_TELLING = _STARTS | _AFTER | {Kind.PROMPT, Kind.COMPACTED, Kind.SYSTEM_TRANSFORM, Kind.MESSAGES_TRANSFORM}
_ENDS = frozenset({Kind.SUBAGENT_STOP, Kind.RUN_END, Kind.SESSION_END})


@light_dataclass
class Step:
    name: str
    """What `disable` and error reports call it."""
    kinds: frozenset[Kind]
    hook: Hook | str = ""
    """A callable, or `module:function` in this package; by default the `run` of the module so named."""
    previewed: bool = False
    """Takes part in `swarmhooks context`."""
    required: bool = False
    """The pipeline's own machinery, which cannot be switched off."""
    guarding: bool = False
    """Its failure denies the call under guard.on_error = "deny"."""


OPENING = (
    Step("progress", EVERY, previewed=True, required=True),
    Step("edits", _STARTS | _BEFORE | _AFTER | _ENDS | {Kind.PROMPT}),
    Step("activity", _AFTER),
    Step("contract", _STARTS | _BEFORE | {Kind.PROMPT}),
    Step("guard", _BEFORE, guarding=True),
    Step("adversarial", _STARTS | _BEFORE | {Kind.PROMPT}),
    Step("delegation", _BEFORE | {Kind.MESSAGES_TRANSFORM}),
    Step(
        "pressure", _AFTER | {Kind.PROMPT, Kind.MESSAGES_TRANSFORM, Kind.SYSTEM_TRANSFORM, Kind.MODEL_REPLY}
    ),
    Step("curator", _TELLING | _BEFORE | _ENDS | {Kind.COMPACTING}),
    Step("enhancer", _TELLING, previewed=True),
    Step("handoff", _TELLING, previewed=True),
    Step("decisions", _TELLING, previewed=True),
    Step("lessons", _TELLING, previewed=True),
    Step("sharing", _TELLING | _BEFORE | _ENDS, previewed=True),
    Step("languages", _TELLING, previewed=True),
    Step("compaction", frozenset({Kind.COMPACTING}), previewed=True),
    Step("slop", _AFTER | {Kind.PROMPT}),
    Step("lint", _AFTER),
    Step("dark_matter", _AFTER | {Kind.SESSION_START, Kind.PROMPT, Kind.SYSTEM_TRANSFORM}),
)
# Users' own hooks run between the two lists.
CLOSING = (
    Step("declared", EVERY),
    Step("guard", _BEFORE, "guard:recheck", guarding=True),
    Step("bus", _BEFORE | {Kind.PROMPT}),
    Step("consent", _BEFORE, required=True, guarding=True),
    Step("delivery", EVERY, previewed=True, required=True),
    Step("notices", EVERY, required=True),
    Step("evidence", EVERY),
)
