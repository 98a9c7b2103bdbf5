"""One event as an AgentHook record: who acted, on what, and what was decided."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from swarmhooks.core.envelope import EVENT_TYPES, Phase, Record, envelope, is_id, new_id, present
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.work.keeping import Keep, keep_of_written
from swarmhooks.events import Event, Kind, ToolCall
from swarmhooks.features.evidence.redaction import (
    STORED,
    Allowance,
    fingerprint,
    hide_secrets_of,
    label,
    sentence,
    storable,
    without_file_text,
    without_poured_text,
)

if TYPE_CHECKING:
    from swarmhooks.calls.action import Action

MAX_ANCESTORS = 32
MAX_RESPONSE_CHARS = 4096
_GATED = (Kind.BEFORE_TOOL, Kind.PROMPT)
_AHEAD = (Kind.SYSTEM_TRANSFORM, Kind.MESSAGES_TRANSFORM, Kind.COMPACTING, Kind.SESSION_START, *_GATED)
_ENDINGS = (Kind.SUBAGENT_STOP, Kind.RUN_END, Kind.SESSION_END)


class Entry:
    """What the hooks of one event gather for the log. The bus and the log see it under one id."""

    def __init__(self, event: Event, scope: Scope) -> None:
        self.event = event
        self.scope = scope
        self.at = time.time()
        self.relayed = "event_id" in event.native and "event_type" in event.native
        """It came to us as an envelope, so publishing it could start a loop."""
        self.id = event.native["event_id"] if self.relayed and is_id(event.native["event_id"]) else new_id()
        self.published = False
        self.metadata: Record = {}
        self.followers: list[tuple[str, Record]] = []
        """The type and metadata of records that come after the event's own."""
        self._lineage: Record | None = None

    @classmethod
    def of(cls, event: Event, scope: Scope) -> Entry:
        entry = scope.once(cls, lambda: cls(event, scope))
        entry.event = event  # A hook may have rewritten the call.
        return entry

    @property
    def is_gated(self) -> bool:
        """Whether the host waits for our verdict and obeys it."""
        return self.event.kind in _GATED and self.event.channel.can_deny

    @property
    def phase(self) -> Phase:
        if self.is_gated and not self.relayed:
            return "pre_commit"
        if self.is_gated:
            claimed = self.event.native.get("evidence_phase") or _repeated(self.event, "evidence_phase")
            return "pre_commit" if claimed == "pre_commit" else "observational"
        return "observational" if self.event.kind in (*_AHEAD, Kind.SUBAGENT_START) else "post_hoc"

    @property
    def action(self) -> Action | None:
        return self.scope.effects(self.event).action if self.event.tool else None

    @property
    def lineage(self) -> Record:
        if self._lineage is None:
            line = [label(name) for name in _ancestry(self.scope.session)][::-1]
            self._lineage = {"root_session_id": line[0], "lineage_session_ids": line, "depth": len(line) - 1}
            if len(line) > 1:
                self._lineage["parent_session_id"] = line[-2]
        return self._lineage

    @property
    def terminal_scope(self) -> Record:
        """What ends when this agent stops: only itself, or the whole run."""
        is_child = self.event.kind is Kind.SUBAGENT_STOP or self.lineage["depth"] > 0
        return {"kind": "subagent" if is_child else "run", "session_id": label(self.event.session_id)}

    def record(self, event_type: str, metadata: Record, **rest: Any) -> Record:
        """A record of this agent's at this moment, which the event gave rise to."""
        record = self._envelope(event_type, {"parent_event_id": self.id} | metadata, **rest)
        if "resource" in record:
            record["resource"] = self._unpoured(record["resource"])
            if "target" in metadata:
                record["metadata"]["target"] = record["resource"]
        return record

    def fail_mode_fired(self, source: str, cause: str, *, closed: bool) -> None:
        fired = {"error_type": "admission_fail_mode", "fail_mode_triggered": True, "component": source}
        self.followers.append(
            ("ErrorOccurred", fired | {"outcome": "deny" if closed else "allow", "message": sentence(cause)})
        )

    def main(self, allowance: Allowance = STORED) -> Record:
        event = self.event
        failed_run = event.kind is Kind.RUN_END and event.failed
        metadata = {"kind": event.kind.value, **self._verdict(), **self._details(), **self.metadata}
        fields: Record = {}
        if event.tool and (action := self.action):
            arguments = self._arguments(event.tool, allowance)
            fields = {
                "tool_name": label(event.tool.name),
                "tool_input": storable(arguments, allowance),
                **normalised(action),
            }
            if arguments is not event.tool.arguments and "resource" in fields:
                fields["resource"] = self._unpoured(fields["resource"])
        elif event.kind is Kind.PROMPT:
            fields = {"tool_input": {"prompt": storable(event.text, allowance)}}
        event_type = "ErrorOccurred" if failed_run else EVENT_TYPES[event.kind]
        return self._envelope(event_type, metadata, phase=self.phase, event_id=self.id, **fields)

    def _arguments(self, tool: ToolCall, allowance: Allowance) -> object:
        """The log keeps no more of a written file than state.db may."""
        if allowance is not STORED or self._keep is Keep.TEXT:
            return tool.arguments
        return without_file_text(tool.arguments) if tool.command is None else self._unpoured(tool.arguments)

    @cached_property
    def _keep(self) -> Keep:
        return keep_of_written(self.event, self.scope)

    def _unpoured(self, value: Any) -> Any:
        return (
            value if self._keep is Keep.TEXT else without_poured_text(value, echoes=self._keep is Keep.NAME)
        )

    def _envelope(self, event_type: str, metadata: Record, **rest: Any) -> Record:
        lineage = self.lineage
        record = envelope(
            event_type,
            metadata | lineage,
            at=self.at,
            source=self.event.source,
            session_id=lineage["lineage_session_ids"][-1],
            agent_id=label(self.scope.session.role),
            correlation_id=lineage["root_session_id"],
            **rest,
        )
        if self.event.tool and self.event.tool.command and "resource" in record:
            hide_secrets_of(self.event.tool.command, record)
        return record

    def _verdict(self) -> Record:
        outcome = self.scope.outcome
        verdict: Record = {"decision": outcome.decision}
        if outcome.decision != "none":
            verdict |= present(rule=outcome.rule and label(outcome.rule), reason=sentence(outcome.reason))
            verdict["enforced"] = self.event.channel.can_deny
        if self.is_gated:
            # The standard has no word for silence. Ours leaves the host's own permission prompt in force.
            admitted = "allow" if outcome.decision == "none" else outcome.decision
            verdict["admission_verdict"] = present(
                verdict=admitted, policy_id=verdict.get("rule"), reason=verdict.get("reason")
            )
        if outcome.rewrite:
            verdict["rewritten"] = list(outcome.rewrite)
        return verdict

    def _details(self) -> Record:
        event, session = self.event, self.scope.session
        details = present(
            agent=session.agent and label(session.agent),
            model=session.model and label(session.model),
            tool_call_id=event.tool and event.tool.id and label(event.tool.id),
            context_used=event.context_used,
            context_limit=event.context_limit,
            resumed=event.resumed or None,
            lint=storable([one._asdict() for one in self.scope.linted]) if self.scope.linted else None,
            relayed_from=label(str(event.native.get("source"))) if self.relayed else None,
        )
        if event.kind in _ENDINGS:
            details["terminal_scope"] = self.terminal_scope
        return details | _about_text(event)


def normalised(action: Action) -> Record:
    fields: Record = dict(action.fields())
    if "resource" in fields:
        fields["resource"] = storable(fields["resource"])
    return fields


def _about_text(event: Event) -> Record:
    """Tool output, system prompts and summaries are the bulk of a run, and are kept only as hashes."""
    match event.kind:
        case Kind.AFTER_TOOL:
            output = fingerprint(event.text)
            execution = {"result_hash": f"sha256:{output['sha256']}", "result_bytes": output["bytes"]}
            return {"execution": {"outcome": "failed" if event.failed else "succeeded"} | execution}
        case Kind.RUN_END if event.failed:
            return present(error_type="run_failed", message=sentence(event.text))
        case Kind.MODEL_REPLY | Kind.RUN_END | Kind.SUBAGENT_STOP if event.text:
            return {"response_content": sentence(event.text, MAX_RESPONSE_CHARS)}
        case Kind.SYSTEM_TRANSFORM if event.text:
            return {"system_prompt": fingerprint(event.text)}
        case Kind.COMPACTED if event.text:
            return {"summary": fingerprint(event.text)}
    return {}


def _repeated(event: Event, key: str) -> object:
    metadata = event.native.get("metadata")
    return metadata.get(key) if isinstance(metadata, dict) else None


def _ancestry(session: Session) -> Iterator[str]:
    """From the agent up to the root. A parent we never met still counts, and ends the line."""
    seen = {session.id}
    yield session.id
    parent_id = session.parent_id
    while parent_id and parent_id not in seen and len(seen) <= MAX_ANCESTORS:
        seen.add(parent_id)
        yield parent_id
        parent = session.find(parent_id)
        parent_id = parent.parent_id if parent else None
