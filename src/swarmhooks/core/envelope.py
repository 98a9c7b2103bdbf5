"""The AgentHook envelope, and the names of our events in it."""

import os
import re
import time
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal

from swarmhooks.events import Kind

Record = dict[str, Any]
Phase = Literal["pre_commit", "post_hoc", "observational"]

PUBLISHER = "swarmhooks"
NORMALISED_FIELDS = ("action", "resource_kind", "resource", "resource_scope", "operation_risk")
CORE_EVENTS = tuple(
    """SessionStart UserPromptSubmit PreLLMCall PostLLMCall PreToolUse PostToolUse ModelResponse
    SessionEnd AgentHandoff ErrorOccurred""".split()
)
EVENT_TYPES: Mapping[Kind, str] = {
    Kind.SESSION_START: "SessionStart",
    Kind.PROMPT: "UserPromptSubmit",
    Kind.SYSTEM_TRANSFORM: "PreLLMCall",
    Kind.MESSAGES_TRANSFORM: "MessagesTransform",
    Kind.MODEL_REPLY: "PostLLMCall",
    Kind.BEFORE_TOOL: "PreToolUse",
    Kind.AFTER_TOOL: "PostToolUse",
    Kind.COMPACTING: "PreCompact",
    Kind.COMPACTED: "PostCompact",
    Kind.SUBAGENT_START: "AgentHandoff",
    Kind.SUBAGENT_STOP: "SessionEnd",
    Kind.RUN_END: "ModelResponse",
    Kind.SESSION_END: "SessionEnd",
}
_WITH_TOOL_CALLS = ("ToolActivity", "HumanApprovalRequested", "HumanDecision", "IncidentSignal")
_ON_EVERY_HOST = tuple(
    """ErrorOccurred RuntimeContractLoaded ContextInject EvidenceSeal GoalSet GoalStatus
    GoalCleared""".split()
)


def published_types(kinds: Iterable[Kind]) -> set[str]:
    """Every event type that can be recorded for a host which exposes these kinds."""
    types = {EVENT_TYPES[kind] for kind in kinds} | set(_ON_EVERY_HOST)
    return types | set(_WITH_TOOL_CALLS) if "PreToolUse" in types else types


def envelope(
    event_type: str, metadata: Record, *, phase: Phase = "observational", at: float | None = None, **rest: Any
) -> Record:
    """`rest` holds further top-level keys, and may replace `source` and `session_id`."""
    return {
        "schema_version": 1,
        "event_id": new_id(),
        "event_type": event_type,
        "timestamp": timestamp(time.time() if at is None else at),
        "source": PUBLISHER,
        "session_id": PUBLISHER,
        "evidence_phase": phase,
        **rest,
        "metadata": metadata,
    }


def new_id() -> str:
    """A version 4 UUID. The uuid module alone would add a tenth to a cold hook's start."""
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:]}"


def is_id(value: object) -> bool:
    uuid = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    return isinstance(value, str) and re.fullmatch(uuid, value) is not None


def timestamp(at: float) -> str:
    return f"{_second(int(at))}.{int(at % 1 * 1000):03}Z"


def present(**values: Any) -> Record:
    """Leaves out what we do not know, as the specification asks."""
    return {key: value for key, value in values.items() if value is not None and value != ""}


@lru_cache(maxsize=4)
def _second(at: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(at))
