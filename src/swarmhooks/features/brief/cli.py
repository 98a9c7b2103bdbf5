"""`swarmhooks handoff`: write the brief for a successor."""

import os
from typing import Annotated

import typer

from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_config, require_project, show
from swarmhooks.core.notes import load_notes
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.work.own_plan import plan_led_by
from swarmhooks.core.work.record import load_record
from swarmhooks.core.work.record_text import render_record
from swarmhooks.errors import SwarmError
from swarmhooks.events import Event, Kind
from swarmhooks.features.brief import statements
from swarmhooks.features.brief.handoff import HANDOFF_PATH, SNAPSHOT, offer_again
from swarmhooks.system.files import write_atomically
from swarmhooks.text.display import printable
from swarmhooks.text.secrets import redact

MAX_NOTE_CHARACTERS = 4000
_RECENT_DECISIONS = 5


def command(
    note: Annotated[str, typer.Option(metavar="TEXT", help="What the successor should know.")] = "",
    root: RootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write .swarm/handoff.md, which the next new session is given once."""
    project = require_project(root)
    if len(note) > MAX_NOTE_CHARACTERS:
        raise SwarmError(
            f"--note holds at most {MAX_NOTE_CHARACTERS:,} characters; put the rest in a file it names"
        )
    scope = Scope(
        Event(Kind.SESSION_START, "handoff", env=os.environ), project, require_config(project), preview=True
    )
    text = _compose(scope, note)
    path = project.files.confine(project.root / HANDOFF_PATH)
    # One written by a person or another tool may hold what cannot be generated again.
    if path.exists() and SNAPSHOT[0].encode() not in (earlier := path.read_bytes()):
        write_atomically(project.files.confine(project.swarm / "handoff-previous.md"), earlier)
        scope.report("the earlier handoff.md is kept as .swarm/handoff-previous.md")
    write_atomically(path, printable(text) + "\n")
    offer_again(project)
    for problem in scope.problems:
        show(f"swarmhooks: {problem}", error=True)
    if as_json:
        print_json({"path": HANDOFF_PATH, "text": text})
    else:
        show(f"{text}\n\nWrote {HANDOFF_PATH}.")


def _compose(scope: Scope, note: str) -> str:
    last = scope.session.last_worker()
    plan = plan_led_by(last, scope.project, scope.config, scope.plan) if last else scope.plan
    scope.work_on(plan)
    position = statements.whole_position(scope, scope.position) if plan and scope.position else []
    return scope.say(
        "handoff.file",
        marks=SNAPSHOT,
        position=[candidate.text for candidate in position],
        decisions=load_notes(scope.project).decisions[-_RECENT_DECISIONS:],
        last_session=_last_session(scope, last) if last else "",
        note=redact(note.strip()),
    )


def _last_session(scope: Scope, last: Session) -> str:
    record = load_record(last)
    record = record._replace(request=record.request or last.assignment.get("text", "") or last.last_prompt)
    text = render_record(record, scope.say)
    return scope.say("handoff.last_session", host=last.source, model=last.model or "", record=text)
