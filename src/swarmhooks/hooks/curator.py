"""Stores the lessons and retractions that appear in the plan, the notes and retrospectives."""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

from swarmhooks.config.schema import NOTES_PATH, Config
from swarmhooks.context.scope import Scope
from swarmhooks.errors import SwarmError
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.files import is_settled, signature
from swarmhooks.project.workspace import Project

if TYPE_CHECKING:
    from swarmhooks.project.knowledge.curation import Remark
    from swarmhooks.project.plan import Plan

LOCK_WAIT_SECONDS = 1.5
MAX_RETROSPECTIVES = 5000
MAX_WARNINGS = 3
MAX_NOTICES = 5
_MAX_WAITING_REMARKS = 500
_QUOTED_CHARACTERS = 60
_PLANS_FOLLOWED = 2
_EVIDENCE = ".swarm/evidence"
_ENDS = (Kind.SUBAGENT_STOP, Kind.RUN_END, Kind.SESSION_END)
_turn = threading.Lock()


def run(event: Event, scope: Scope) -> Outcome | None:
    _curate(scope.project, scope.plan, event.env, _may_have_retrospectives(event, scope), scope.report)
    # An agent that is leaving would never read them.
    return None if event.kind in _ENDS else _pass_on_remarks(scope)


def curate(project: Project, config: Config) -> None:
    """For a change that no event brought. What there is to say waits for the next one."""
    from swarmhooks.project.plan import load_plan

    _curate(project, load_plan(project, config.plan.path), os.environ, True, project.log_error)


def _may_have_retrospectives(event: Event, scope: Scope) -> bool:
    """Walking the evidence folder is too slow for every event."""
    if (tool := event.tool) is None:
        return event.kind not in (Kind.SYSTEM_TRANSFORM, Kind.MESSAGES_TRANSFORM) or scope.briefing
    named = " ".join([tool.name, tool.command or "", *(write.path for write in tool.writes), *tool.mentions])
    return bool(scope.ticked or tool.delegation) or any(
        hint in named for hint in ("evidence", "retro", "phase")
    )


def _curate(
    project: Project, plan: Plan | None, env: Mapping[str, str], walk: bool, report: Callable[[str], None]
) -> None:
    # Work trees that share one .swarm/ each have their own copy of a tracked plan.
    key = f"curated:{project.worktree}"
    seen = project.shared.get(key, {})
    # A plan that gave way to another when it was finished is where its lessons get written.
    plans = [*([plan.path] if plan else []), *(path for path in seen if path not in (NOTES_PATH, _EVIDENCE))]
    paths = [
        *[path for path in dict.fromkeys(plans) if not path.endswith(".json")][:_PLANS_FOLLOWED],
        NOTES_PATH,
    ]
    marks = {path: _mark(project.find(path)) for path in paths}
    # A new retrospective usually comes in a new folder, which shows in the time of the one above it.
    evidence = _mark(os.path.join(project.root, _EVIDENCE))
    due = [path for path in paths if marks[path] is None or marks[path] != seen.get(path)]
    retrospectives: dict[str, str | None] = {}
    if evidence != "None" and (walk or evidence is None or evidence != seen.get(_EVIDENCE)):
        read = project.shared.get("curated:evidence", {})
        retrospectives = dict(islice(_retrospectives(project), MAX_RETROSPECTIVES))
        due += [path for path, mark in retrospectives.items() if mark is None or mark != read.get(path)]
    if due:
        # Agents that notice one change together would each do all the work.
        with _one_at_a_time():
            _store(project, plan, env, due, report)
        if retrospectives:
            project.shared.set("curated:evidence", retrospectives)
    if (marks := marks | {_EVIDENCE: evidence}) != seen:
        project.shared.set(key, marks)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    is_first = _turn.acquire(timeout=LOCK_WAIT_SECONDS)
    try:
        yield
    finally:
        if is_first:
            _turn.release()


def _mark(path: str | os.PathLike[str]) -> str | None:
    """None while a further write could go unnoticed."""
    found = signature(os.fspath(path))
    return str(found) if found is None or is_settled(found) else None


def _retrospectives(project: Project) -> Iterator[tuple[str, str | None]]:
    top = project.root / _EVIDENCE
    below_root = len(os.fspath(project.root)) + 1
    for folder, _, names in () if top.is_symlink() else os.walk(top):
        for path in (os.path.join(folder, name) for name in names if name.endswith(".json")):
            yield path[below_root:].replace(os.sep, "/"), _mark(path)


def _store(
    project: Project,
    plan: Plan | None,
    env: Mapping[str, str],
    paths: list[str],
    report: Callable[[str], None],
) -> None:
    from swarmhooks.project.knowledge import sources

    found: list[sources.Sighting] = []
    for path in sorted(set(paths)):
        parse = sources.parse_retrospective if path.endswith(".json") else sources.parse_markdown
        try:
            written = project.files.load(project.find(path), parse) or ()
        except SwarmError as error:
            # Whoever reads the plan or the notes for the brief reports these in their own words.
            if path.endswith(".json"):
                report(str(error))
            continue
        found += sources.sightings(written, path, sources.current_phase(plan)) if written else ()
    if not found:
        return
    from swarmhooks.project.knowledge.index import open_index

    # Once the lock has cost one event its patience, later ones only try it.
    wait = 0.0 if project.shared.get("curated:busy") else LOCK_WAIT_SECONDS
    index = open_index(project, env, wait)
    bullets = hashlib.sha256("".join(one.mark for one in found).encode()).hexdigest()[:16]
    if project.shared.get("curated:bullets") == bullets + index.revision:
        return
    from swarmhooks.project.knowledge.curation import store
    from swarmhooks.project.knowledge.lock import StoreBusy

    try:
        remarks = store(index, found, sources.project_name(project, plan), wait)
    except StoreBusy:
        project.shared.set("curated:busy", True)
        raise
    project.shared.delete("curated:busy")
    project.shared.set("curated:bullets", bullets + index.revision)
    fresh = [
        _portable(one) for one in remarks if project.shared.claim(f"remarked:{one.rule}:{one.sighting.mark}")
    ]
    if fresh:
        project.shared.update("remarks", lambda waiting: [*waiting, *fresh][-_MAX_WAITING_REMARKS:], [])


def _portable(remark: Remark) -> dict[str, Any]:
    from swarmhooks.analysis.lessons.screening import objection

    text = remark.sighting.text[:1000]
    return {
        "rule": remark.rule,
        "place": remark.sighting.source,
        "start": ""
        if objection(text)
        else text[:_QUOTED_CHARACTERS] + "…" * (len(text) > _QUOTED_CHARACTERS),
        "reason": remark.reason,
        "lessons": [
            {"id": one.id, "text": "" if objection(one.text) else one.text} for one in remark.lessons
        ],
    }


def _pass_on_remarks(scope: Scope) -> Outcome | None:
    shared = scope.project.shared
    if not shared.get("remarks"):
        return None
    with scope.project.database.transaction():
        remarks = shared.get("remarks", [])
        shared.delete("remarks")
    warnings: list[Candidate] = []
    for remark in (dict(remark) for remark in remarks if scope.enabled(remark["rule"])):
        file, colon, line = remark["place"].partition(":")
        remark["place"] = scope.project.shown(file) + colon + line
        text = scope.say(f"lessons.{remark['rule'].replace('-', '_')}", remark=remark)
        tell = scope.report if len(warnings) < MAX_NOTICES else scope.project.log_error
        tell(" ".join(text.split()))
        warnings.append(Candidate.warning(remark["rule"], text))
    if len(warnings) > MAX_NOTICES:
        scope.report(f"{len(warnings) - MAX_NOTICES} more remarks on lessons are in .swarm/local/errors.log")
    return Outcome(candidates=warnings[:MAX_WARNINGS])
