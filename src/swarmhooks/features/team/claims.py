"""Tells an agent what became of its claim, and the work that others did on its task."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from swarmhooks.core.delivery import window
from swarmhooks.core.roles import role_of
from swarmhooks.core.scope import Scope
from swarmhooks.core.team.presence import agent_of, machine, worktree_of
from swarmhooks.core.team.store import storable
from swarmhooks.core.work.holding import INHERITED, NEWS, WORK
from swarmhooks.core.work.stake import STAKE, holder_of
from swarmhooks.events import Candidate, Delegation, Event, Kind, Outcome

RULE = "claim"
_MAX_FILES = 40
_MAX_CHECKS = 6
_PRIORITY = 90


def run(event: Event, scope: Scope) -> Outcome | None:
    state = scope.session.state
    stake, candidates = state[STAKE], []
    if (news := state.take(NEWS)) and scope.enabled(RULE):
        text = scope.say(f"claims.{news['macro']}", **news["values"])
        candidates.append(Candidate.warning(RULE, text, key=f"{text} {news['at']}"))
    if event.kind is Kind.BEFORE_TOOL and event.tool and event.tool.delegation and scope.enabled(RULE):
        candidates += _already_held(event.tool.delegation, scope)
    if _adds_to_work(event) and (stake.stage == "held" or (stake.stage == "done" and scope.ticked)):
        scope.defer(partial(_post_work, scope, stake.task))
    if scope.briefing or window.carries_updates(event):
        if stake.stage == "held" and (inherited := state[INHERITED]):
            candidates += _inherited(scope, inherited)
        elif stake.stage == "checks":
            candidates += _under_review(scope, stake.task)
    return Outcome(candidates=candidates) if candidates else None


def _adds_to_work(event: Event) -> bool:
    if event.kind is Kind.AFTER_TOOL and event.tool:
        return bool(event.tool.writes or not event.tool.reads)
    return event.kind in (Kind.PROMPT, Kind.RUN_END, Kind.MODEL_REPLY)


def _post_work(scope: Scope, key: str) -> None:
    """As it goes, since a killed agent leaves no last word. Files are those edited for this task."""
    from swarmhooks.core.work.checks import check_runs
    from swarmhooks.core.work.record import load_record

    team, me = scope.project.team, agent_of(scope)
    known = team.find(WORK, key)
    before = known.body if known and not known.foreign and known.body["worktree"] == me.worktree else None
    edited = [*(before["record"]["edited"] if before else ()), *(edit.path for edit in scope.edits)]
    files = tuple(path for path in dict.fromkeys(edited) if not path.startswith(".swarm/"))
    if known and known.body["holder"] != me.id and not scope.edits:
        return  # Until it has work of its own, the last holder's is what a successor needs.
    checks = [[run.command, bool(run.failures)] for run in check_runs(scope.session)[-_MAX_CHECKS:]]
    record = load_record(scope.session)._replace(edited=files[-_MAX_FILES:]).to_json()
    place = {"worktree": me.worktree, "branch": me.branch, "machine": me.machine}
    team.post(WORK, key, {"holder": me.id, **place, "checks": checks, "record": record})


def _inherited(scope: Scope, work: Mapping[str, Any]) -> Iterator[Candidate]:
    from swarmhooks.core.work.record import Record
    from swarmhooks.core.work.record_text import record_candidates
    from swarmhooks.core.work.succession import TAKEN_OVER

    session = scope.session
    is_told = not scope.briefing and session.was_told("inherited", f"{work['task']} edited")
    if is_told or session.state[TAKEN_OVER]:
        return
    record = Record.from_json(work["record"])
    record = record._replace(edited=tuple(dict.fromkeys((*_uncommitted(scope, work), *record.edited))))
    heading = scope.say("claims.inherited", holder=work["holder"][-40:], **_place(scope, work))
    for part in record_candidates(record, scope.say, heading, scope.config.context.max_injection_tokens // 2):
        key = f"{work['task']} {part.kind}"
        yield Candidate("inherited", part.text, part.shorter, _PRIORITY, key=key, heading=heading)


def _uncommitted(scope: Scope, work: Mapping[str, Any]) -> list[str]:
    """An agent that was killed during an edit never reported it. Its worktree is asked once."""
    from pathlib import Path

    from swarmhooks.system.checkout import find_checkout, uncommitted
    from swarmhooks.system.git import GitError

    if "uncommitted" in work:
        return list(work["uncommitted"])
    folder, paths = Path(work["worktree"]), []
    team = scope.project.team
    others = {
        one.worktree for one in team.claims().values() if one.is_held(team.now()) and one.task != work["task"]
    }
    if work["machine"] == machine() and folder.is_dir() and work["worktree"] not in others:
        try:
            paths = uncommitted(folder, checkout) if (checkout := find_checkout(folder)) else []
        except GitError as error:
            scope.project.log_error(f"the last holder's files cannot be listed: {error}")
    paths = [path for path in paths if not path.startswith(".swarm/")][:_MAX_FILES]
    scope.session.state[INHERITED] = {**work, "uncommitted": paths}
    return paths


def _under_review(scope: Scope, key: str) -> Iterator[Candidate]:
    if post := scope.project.team.find(WORK, key):
        work = post.body
        files, checks = work["record"]["edited"], work["checks"]
        text, short = (
            scope.say(
                "claims.work",
                holder=work["holder"][-40:],
                files=files[:n],
                count=len(files),
                checks=checks[-n:],
                **_place(scope, work),
            )
            for n in (_MAX_FILES, 3)
        )
        yield Candidate("reviewed", text, (short,), _PRIORITY, key=key, version=text)


def _place(scope: Scope, work: Mapping[str, Any]) -> dict[str, str]:
    is_here = (work["worktree"], work["machine"]) == (worktree_of(scope), machine())
    folder = work["worktree"] if work["machine"] == machine() else f"{work['machine']}:{work['worktree']}"
    return {"worktree": "" if is_here else folder, "branch": work["branch"]}


def _already_held(delegation: Delegation, scope: Scope) -> Iterator[Candidate]:
    from swarmhooks.core.work.assignment import task_for

    team = scope.project.team
    if role_of(delegation.agent or "coder", scope.config.roles) != "coder" or not team.claims():
        return
    named = task_for(delegation.prompt, "coder", scope)
    claim = team.claims().get(named.task.key) if named and named.purpose == "work" else None
    if named and claim and claim.is_held(team.now()) and claim.holder != storable(scope.session.id):
        by = holder_of(scope.project, claim)._asdict()
        yield Candidate.warning(RULE, scope.say("claims.delegated", task=named.task.id, by=by))
