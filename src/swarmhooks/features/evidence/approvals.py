"""Records a person's decision. We witness one only at `swarmhooks approve` and in a framework's approval."""

from collections.abc import Mapping

from swarmhooks.core.envelope import Record, envelope
from swarmhooks.core.project import Project
from swarmhooks.core.scope import Scope
from swarmhooks.errors import SwarmError
from swarmhooks.events import Event
from swarmhooks.features.evidence.entry import Entry
from swarmhooks.features.evidence.journal import addressed, journal_of
from swarmhooks.features.evidence.redaction import label, storable
from swarmhooks.features.evidence.spool import destinations
from swarmhooks.features.evidence.tool_calls import answer_to_ask


def record_approval(
    project: Project, env: Mapping[str, str], session_id: str, reference: str, call: Mapping[str, str]
) -> None:
    decision = {
        "approval_ref": reference,
        "approver_ref": f"user:{label(env.get('USER') or env.get('USERNAME') or 'unknown')}",
        "authority": "user",
        "decision": "allow",
        "scope": storable({**call, "uses": 1}),
        "rationale": "ran `swarmhooks approve`",
    }
    record = envelope("HumanDecision", decision, phase="pre_commit", session_id=label(session_id))
    _write(record, project, env)


def record_answer(project: Project, call: Event, approved: bool, words: str) -> None:
    entry = Entry(call, Scope(call, project, project.config(call.env)))
    if record := answer_to_ask(entry, approved, words):
        _write(record, project, call.env)


def _write(record: Record, project: Project, env: Mapping[str, str]) -> None:
    """The decision stands whether or not the log can be written."""
    config = project.config(env)
    if "evidence" in config.disable:
        return
    journal = journal_of(project)
    journal.add(lambda: addressed([record], destinations(config)), config, env)
    try:
        journal.flush()
    except SwarmError as error:
        project.log_error(str(error))
