"""Asks a HookBus about a tool call or a prompt. Its verdict can tighten ours, and never loosen it."""

from swarmhooks.core.log_files import chain_id
from swarmhooks.core.scope import Scope
from swarmhooks.events import Candidate, Decision, Event, Kind, Outcome
from swarmhooks.features.evidence import attestation
from swarmhooks.features.evidence.entry import Entry
from swarmhooks.features.evidence.redaction import JUDGED, sentence
from swarmhooks.features.evidence.settings import EVIDENCE

_CONTEXT_PRIORITY = 60
_UNREACHABLE = "bus-unreachable"


def run(event: Event, scope: Scope) -> Outcome | None:
    if not scope.config[EVIDENCE].bus.url:
        return None
    entry = Entry.of(event, scope)
    if not entry.is_gated or entry.relayed:
        return None
    from swarmhooks.features.evidence import bus
    from swarmhooks.features.evidence.delivery import Undelivered

    if attestation.is_due(entry):
        entry.metadata["runtime_attestation"] = attestation.attestation(entry)
    origin = chain_id(scope.project.local)
    try:
        answer = bus.ask(entry.main(JUDGED), scope.config[EVIDENCE].bus, event.env, origin)
    except Undelivered as error:
        return _apply_fail_mode(entry, str(error))
    # HookBus puts each subscriber's name in brackets, and ours would read as a forged delimiter.
    reason = sentence(answer.reason.replace("[swarmhooks] ", ""))
    entry.published = True
    entry.metadata["bus"] = {"verdict": answer.verdict, "reason": reason}
    told = [Candidate("bus", answer.context, priority=_CONTEXT_PRIORITY)] if answer.context else []
    if answer.verdict == "allow":
        return Outcome(candidates=told)
    # No host can hold a prompt back for approval.
    decision: Decision = answer.verdict if event.kind is Kind.BEFORE_TOOL else "deny"
    return Outcome(decision, scope.say(f"evidence.bus_{decision}", reason=reason), "bus", told)


def _apply_fail_mode(entry: Entry, cause: str) -> Outcome | None:
    scope = entry.scope
    closed = scope.config[EVIDENCE].bus.fail_mode == "fail_closed" and scope.enabled(_UNREACHABLE)
    entry.fail_mode_fired("bus", cause, closed=closed)
    effect = "prompts and tool calls are denied" if closed else "only local rules apply"
    scope.report(f"evidence.bus gave no verdict ({cause}); {effect} until it does")
    if not closed:
        return None
    return Outcome("deny", scope.say("evidence.bus_unreachable", cause=cause), _UNREACHABLE)
