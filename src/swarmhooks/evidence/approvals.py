"""Records a person's decision. `swarmhooks approve` is the only place where we witness one."""

from collections.abc import Mapping

from swarmhooks.errors import SwarmError
from swarmhooks.evidence.envelope import envelope
from swarmhooks.evidence.journal import addressed, journal_of
from swarmhooks.evidence.redaction import label, storable
from swarmhooks.evidence.spool import destinations
from swarmhooks.project.approvals import Request
from swarmhooks.project.workspace import Project


def record_approval(project: Project, env: Mapping[str, str], request: Request) -> None:
    """The decision stands whether or not the log can be written."""
    config = project.config(env)
    if "evidence" in config.disable:
        return
    decision = {
        "approval_ref": request.id,
        "approver_ref": f"user:{label(env.get('USER') or env.get('USERNAME') or 'unknown')}",
        "authority": "user",
        "decision": "allow",
        "scope": storable({"call": request.call, "cwd": request.cwd, "rule": request.rule, "uses": 1}),
        "rationale": "ran `swarmhooks approve`",
    }
    record = envelope("HumanDecision", decision, phase="pre_commit", session_id=label(request.session_id))
    journal = journal_of(project)
    journal.add(lambda: addressed([record], destinations(config)), config, env)
    try:
        journal.flush()
    except SwarmError as error:
        project.log_error(str(error))
