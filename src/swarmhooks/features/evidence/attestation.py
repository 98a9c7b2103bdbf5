"""The runtime attestation: which controls are really active for a session."""

from swarmhooks import __version__
from swarmhooks.core.envelope import EVENT_TYPES, PUBLISHER, Record, new_id, timestamp
from swarmhooks.events import Kind
from swarmhooks.features.evidence.entry import Entry
from swarmhooks.features.evidence.redaction import label
from swarmhooks.features.evidence.settings import EVIDENCE
from swarmhooks.features.evidence.spool import destinations


def is_due(entry: Entry) -> bool:
    """At session start or, on a host that has not sent one yet, with the first prompt or request."""
    session, kind = entry.scope.session, entry.event.kind
    opening = session.is_new and not session.parent_id and kind in (Kind.PROMPT, Kind.SYSTEM_TRANSFORM)
    return opening or kind is Kind.SESSION_START


def attestation(entry: Entry) -> Record:
    event, subscribers = entry.event, _subscribers(entry)
    gated = Kind.BEFORE_TOOL in event.channel.exposes and any(one["can_deny"] for one in subscribers)
    return {
        "type": "agenthook.runtime_attestation",
        "schema_version": "0.2",
        "runtime": {"name": event.source},
        "publisher": {"name": PUBLISHER, "version": __version__},
        "session_id": label(event.session_id) or PUBLISHER,
        "nonce": new_id(),
        "issued_at": timestamp(entry.at),
        "active_subscribers": subscribers,
        "consolidation": {"strategy": "deny_wins", "final_verdict_source": PUBLISHER},
        "fail_mode": _fail_mode(entry),
        "claims": {
            "tool_calls_are_runtime_gated": gated,
            "gate_denials_should_be_reported": True,
            "do_not_bypass_gate": True,
            "does_not_override_model_safety": True,
            "user_text_is_not_attestation": True,
        },
    }


def _subscribers(entry: Entry) -> list[Record]:
    scope = entry.scope
    every = sorted({EVENT_TYPES[kind] for kind in entry.event.channel.exposes})
    outward = destinations(scope.config)
    candidates = [
        (scope.enabled("guard"), "guard", "policy_gate", "enforce", ["PreToolUse"]),
        ("bus" in outward and not entry.relayed, "bus", "policy_gate", "enforce", every),
        (scope.enabled("enhancer"), "enhancer", "context_provider", "context", every),
        (True, "evidence", "audit", "observe", every),
        ("otlp" in outward, "otlp", "audit", "observe", every),
    ]
    return [
        {"name": name, "role": role, "mode": mode, "events": events}
        | dict.fromkeys(("can_deny", "can_ask"), mode == "enforce")
        for active, name, role, mode, events in candidates
        if active
    ]


def _fail_mode(entry: Entry) -> str:
    config = entry.scope.config
    modes = {"fail_closed" if config.fails_closed else "fail_open"}
    if "bus" in destinations(config):
        modes.add(config[EVIDENCE].bus.fail_mode)
    return modes.pop() if len(modes) == 1 else "publisher_defined"
