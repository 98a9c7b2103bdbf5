"""Records a person's decision. `swarmhooks approve` is the only place where we witness one."""

from collections.abc import Mapping
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.evidence.envelope import PUBLISHER, envelope
from swarmhooks.evidence.journal import addressed, journal_of
from swarmhooks.evidence.redaction import label, storable
from swarmhooks.evidence.spool import destinations
from swarmhooks.project.workspace import Project


def record_decision(
    project: Project,
    env: Mapping[str, str],
    *,
    approval_ref: str,
    approved: bool,
    scope: Mapping[str, Any],
    session_id: str | None = None,
) -> None:
    """The decision stands whether or not the log can be written."""
    config = project.config(env)
    if "evidence" in config.disable:
        return
    decision = {
        "approval_ref": approval_ref,
        "approver_ref": f"user:{label(env.get('USER') or env.get('USERNAME') or 'unknown')}",
        "authority": "user",
        "decision": "allow" if approved else "deny",
        "scope": storable(scope),
        "rationale": "ran `swarmhooks approve`",
    }
    record = envelope(
        "HumanDecision", decision, phase="pre_commit", session_id=label(session_id or PUBLISHER)
    )
    journal = journal_of(project)
    journal.add(lambda: addressed([record], destinations(config)), config, env)
    try:
        journal.flush()
    except SwarmError as error:
        project.log_error(str(error))
