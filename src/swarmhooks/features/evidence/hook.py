"""Writes the event, its outcome and what follows from them to the evidence log."""

from functools import partial

from swarmhooks.core.delivery import notices
from swarmhooks.core.envelope import Record
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.features.evidence import attestation
from swarmhooks.features.evidence.entry import Entry
from swarmhooks.features.evidence.goals import goal_records
from swarmhooks.features.evidence.injection import describe_injection
from swarmhooks.features.evidence.journal import addressed, journal_of
from swarmhooks.features.evidence.redaction import fingerprint, sentence
from swarmhooks.features.evidence.spool import Spool, destinations
from swarmhooks.features.evidence.tool_calls import describe_approval, follow_tool_call

# At these, the user hears of a log that has failed or a receiver that is behind.
_CHECKPOINTS = (Kind.SESSION_START, Kind.PROMPT, Kind.SESSION_END)

_RECORDED = Key("evidence.problem:", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    entry = Entry.of(event, scope)
    if event.kind is Kind.BEFORE_TOOL:
        describe_approval(entry)
    _describe_problems(entry)
    known = len(scope.problems)
    journal = journal_of(scope.project)
    if event.kind in _CHECKPOINTS and not scope.replies_first:
        journal.admit_debt(scope.config, event.env)
    journal.add(partial(_records, entry), scope.config, event.env)
    # No crash may lose the record of a verdict that the host has acted on.
    decided = scope.outcome.decision != "none" or "approval" in entry.metadata
    is_checkpoint = event.kind in _CHECKPOINTS
    if decided or journal.is_failing or (is_checkpoint and not scope.replies_first):
        try:
            journal.flush()
        except SwarmError as error:
            scope.report(str(error))
    else:
        scope.defer(journal.flush)
        if scope.replies_first:
            journal.owe(scope.config, event.env)
    if is_checkpoint:
        _report_outages(scope)
    # The user has already been told of every other hook's problems.
    return Outcome(notices=notices.fresh_lines(event, scope)) if len(scope.problems) > known else None


def _records(entry: Entry) -> list[Record]:
    if attestation.is_due(entry):
        entry.metadata["runtime_attestation"] = attestation.attestation(entry)
    describe_injection(entry)
    main = entry.main()
    rest = list(follow_tool_call(entry)) if entry.event.tool else []
    rest += (entry.record(event_type, metadata) for event_type, metadata in entry.followers)
    rest += goal_records(entry)
    if entry.event.kind is Kind.SESSION_END:
        rest.append(entry.record("EvidenceSeal", {"reason": "session_end"}))
    owed = destinations(entry.scope.config)
    without_bus = [name for name in owed if name != "bus"]
    return [
        *addressed([main], without_bus if entry.published or entry.relayed else owed),
        *addressed(rest, without_bus if entry.relayed else owed),
    ]


def _report_outages(scope: Scope) -> None:
    for name in destinations(scope.config):
        if outage := Spool(scope.project.local, name).cursor().error:
            scope.report(f"evidence.{name} is behind ({outage}); its records are kept and will be sent again")


def _describe_problems(entry: Entry) -> None:
    scope = entry.scope
    if scope.outcome.rule == "guard-error":
        entry.fail_mode_fired("guard", "the guard could not check the call", closed=True)
    for problem in scope.problems:
        message = sentence(problem.partition("\n")[0])
        if scope.session.state.claim(_RECORDED.of(fingerprint(message)["sha256"][:16])):
            entry.followers.append(("ErrorOccurred", {"error_type": "hook_problem", "message": message}))
