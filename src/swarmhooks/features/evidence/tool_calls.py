"""What follows a tool call's own record: its parts, a request for approval, an incident."""

from collections.abc import Iterator

from swarmhooks.core.envelope import Record, present
from swarmhooks.core.state import WINDOW, Key
from swarmhooks.events import Kind
from swarmhooks.features.evidence.entry import Entry, normalised
from swarmhooks.features.evidence.redaction import label, sentence

MAX_PARTS = 50
_SEVERITY_BY_RULE = {
    "force-push": "high",
    "print-token": "high",
    "global-git-config": "high",
    "self-approval": "high",
    "runtime-contract": "high",
    "protected-path": "medium",
    "protected-command": "medium",
    "protected-action": "medium",
}
_SERIOUS_RISKS = ("credential_access", "destructive_write", "external_transfer", "publication")
_FAULTS = ("guard-error", "bus-unreachable")

_ASKED = Key("evidence.asked:", str, WINDOW, __name__)
_ANSWERED = Key("evidence.answered:", bool, WINDOW, __name__)


def describe_approval(entry: Entry) -> None:
    """Needs the session's state as it is now, so it cannot wait until after the reply."""
    consent = entry.scope.approval
    if consent and consent.given:
        entry.metadata["approval"] = {"required": True, "status": "approved", "workflow_id": consent.id}
        entry.followers.append(("ToolUseResumed", {"approval_ref": consent.id, "basis": "approve"}))
    elif consent or entry.scope.outcome.decision == "ask":
        _request_approval(entry, consent.id if consent else None)


def follow_tool_call(entry: Entry) -> Iterator[Record]:
    if entry.event.kind is Kind.BEFORE_TOOL:
        yield from _parts(entry)
        yield from _incident(entry)
    elif not entry.event.failed and (asked := entry.scope.session.state[key := _asked_key(entry)]):
        # The host let it run. Whether a person or a permission mode did that, it does not say.
        del entry.scope.session.state[key]
        yield entry.record("ToolUseResumed", {"approval_ref": asked, "basis": "host"}, phase="post_hoc")


def answer_to_ask(entry: Entry, approved: bool, words: str) -> Record | None:
    """Once for each request, however often a resumed run comes by. The program does not say whom it asked."""
    state = entry.scope.session.state
    if not (asked := state.find(_asked_key(entry))) or not state.claim(_ANSWERED.of(asked)):
        return None
    decision = {
        "parent_event_id": asked,
        "approval_ref": asked,
        "approver_ref": "application",
        "authority": "user",
        "decision": "allow" if approved else "deny",
        "scope": _subject(entry),
        "rationale": sentence(words) or "answered through the framework's approval",
    }
    return entry.record("HumanDecision", decision)


def _request_approval(entry: Entry, code: str | None) -> None:
    reference, outcome = code or entry.id, entry.scope.outcome
    entry.metadata["approval"] = {
        "required": True,
        "status": "pending",
        "workflow_id": reference,
        "resume_policy": "manual_retry" if code else "publisher_waits",
    }
    request = {
        "approval_ref": reference,
        "authority": "user",
        "scope": _subject(entry),
        "rationale": sentence(outcome.reason),
    }
    entry.followers.append(("HumanApprovalRequested", request))
    if code is None and entry.event.tool and entry.event.tool.id:
        entry.scope.session.state[_asked_key(entry)] = reference


def _asked_key(entry: Entry) -> Key[str]:
    return _ASKED.of(label((entry.event.tool and entry.event.tool.id) or ""))


def _subject(entry: Entry) -> Record:
    tool, action, rule = entry.event.tool, entry.action, entry.scope.outcome.rule
    named = present(tool_name=tool and label(tool.name), rule=rule and label(rule))
    return named | (normalised(action) if action else {})


def _parts(entry: Entry) -> Iterator[Record]:
    """Read from the call before it runs: they are what it sets out to do, and all share its verdict."""
    parts, decision = entry.action.parts if entry.action else (), entry.scope.outcome.decision
    for number, part in enumerate(parts[:MAX_PARTS], 1):
        fields = normalised(part)
        metadata = present(
            activity_type=part.activity,
            target=fields.get("resource"),
            decision="observe" if decision == "none" else decision,
            part=number,
            parts=len(parts),
        )
        yield entry.record("ToolActivity", metadata, **fields)


def _incident(entry: Entry) -> Iterator[Record]:
    outcome = entry.scope.outcome
    if outcome.decision != "deny" or outcome.rule in _FAULTS or "approval" in entry.metadata:
        return
    risky = entry.action is not None and entry.action.operation_risk in _SERIOUS_RISKS
    if severity := _SEVERITY_BY_RULE.get(outcome.rule or "", "medium" if risky else None):
        incident = {"incident_ref": entry.id, "severity": severity, "reason": sentence(outcome.reason)}
        yield entry.record("IncidentSignal", incident | {"rule": outcome.rule, "scope": _subject(entry)})
