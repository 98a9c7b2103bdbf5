"""Warns the agent about the edit it just made."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.slop.settings import SLOP

if TYPE_CHECKING:
    from swarmhooks.features.slop.findings import Edit, Finding

MAX_WARNINGS_A_RULE = 3
MAX_SECONDS_AN_EVENT = 4
MAX_REMEMBERED = 500

_TASK = Key("slop:task", str, SESSION, __name__)
_OWN = Key("slop:own", list[str], SESSION, __name__)
_EXPORTS = Key("slop:exports", list[tuple[str, str]], SESSION, __name__)
_PERIOD = Key("slop:period:", object, SESSION, __name__)
"""The three below, which begin afresh with each task."""
_REMOVED = Key("slop:period:removed", list[str], SESSION, __name__)
_TALLY = Key("slop:period:tally", dict[str, Any], SESSION, __name__)
_TOLD = Key("slop:period:told:", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    state = scope.session.state
    task = scope.task.key if scope.task else None
    # Totals run over the current task; with none, over the prompt.
    begins = state[_TASK] != (task or "") or (task is None and event.kind is Kind.PROMPT)
    if not (scope.edits or scope.ticked or begins):
        return None
    written = {scope.project.relative(write.path) for write in event.tool.writes} if event.tool else set()
    edits = _edits(scope)
    # What the shell changed comes to light late, and belongs to the work that has just ended.
    late = [edit for edit in edits if begins and edit.path not in written]
    findings = _review(edits, scope) + _measure(late, scope)
    if scope.ticked:
        findings += _dead_exports(scope)
    if begins:
        state.clear(_PERIOD)
        state[_TASK] = task or ""
    findings += _measure([edit for edit in edits if edit not in late], scope)
    return Outcome(candidates=list(_warnings(findings, scope))) if findings else None


def _edits(scope: Scope) -> list[Edit]:
    if not scope.edits:
        return []
    from swarmhooks.features.slop.findings import Edit
    from swarmhooks.features.slop.judge import judged

    plan = scope.plan.path if scope.plan else None
    edits = (
        Edit(edit.path, edit.before or "", edit.after or "") for edit in scope.edits if edit.path != plan
    )
    return judged(edits, scope.config[SLOP])


def _review(edits: list[Edit], scope: Scope) -> list[Finding]:
    if not edits:
        return []
    from swarmhooks.features.slop.function_index import FunctionIndex
    from swarmhooks.features.slop.judge import judge

    session = scope.session
    index = FunctionIndex(scope.project) if scope.enabled("duplicate-function") else None
    earlier = session.state[_REMOVED]
    verdict = judge(edits, index, earlier, MAX_SECONDS_AN_EVENT)
    for problem in verdict.skipped:
        scope.report(problem)
    if index and any(review.new_functions for review in verdict.reviews.values()):
        scope.defer(index.keep_fresh)
    # A fault that the agent was warned of, took out and puts back is not someone else's moved code.
    own = session.state[_OWN]
    if moved := [evidence for evidence in verdict.removed if evidence not in own]:
        session.state[_REMOVED] = [*earlier, *moved][-MAX_REMEMBERED:]
    if verdict.findings:
        session.state[_OWN] = [*own, *(found.evidence for found in verdict.findings)][-MAX_REMEMBERED:]
    if exports := [export for export in verdict.new_exports if f"export:{export[1]}" not in earlier]:
        ticker = session.find(session.parent_id) or session
        ticker.state.update(_EXPORTS, lambda known: [*known, *exports][-MAX_REMEMBERED:])
    return verdict.findings


def _measure(edits: list[Edit], scope: Scope) -> list[Finding]:
    if not edits:
        return []
    from swarmhooks.features.slop.judge import measure
    from swarmhooks.features.slop.size import Tally

    state = scope.session.state
    with scope.project.database.transaction():
        tally = Tally(**state[_TALLY])
        findings = measure(edits, tally, scope.config[SLOP])
        if state.find(_TOLD.of("oversized-diff")):
            tally.lines.clear()  # It is said once, so the lines are of no more use.
        state[_TALLY] = vars(tally)
    return [
        finding
        for finding in findings
        if not state.find(_TOLD.of(finding.rule))
        and not _may_be_a_move(finding, edits, scope)
        and state.claim(_TOLD.of(finding.rule))
    ]


def _may_be_a_move(finding: Finding, edits: list[Edit], scope: Scope) -> bool:
    """The totals keep the copy, so if the original stays, the next edit brings the warning."""
    from swarmhooks.features.slop.judge import is_copied
    from swarmhooks.system.revisions import WorkTree

    tree, own = WorkTree(scope.project.worktree), scope.session.edited_files
    return any(
        is_copied(edit, lambda lines: (tree.read(path) for path in tree.mentioning(lines) if path not in own))
        for edit in edits
        if edit.path == finding.path
    )


def _dead_exports(scope: Scope) -> list[Finding]:
    exports = scope.session.state[_EXPORTS]
    if not exports or not scope.enabled("dead-export"):
        return []
    from swarmhooks.features.slop.dead_exports import dead_exports
    from swarmhooks.system.revisions import WorkTree

    del scope.session.state[_EXPORTS]
    return dead_exports(exports, WorkTree(scope.project.worktree))


def _warnings(findings: list[Finding], scope: Scope) -> Iterable[Candidate]:
    for rule in filter(scope.enabled, dict.fromkeys(finding.rule for finding in findings)):
        found = [finding for finding in findings if finding.rule == rule]
        for finding in found[:MAX_WARNINGS_A_RULE]:
            place = f"{finding.path}:{finding.line}"
            message = scope.say(finding.macro, **finding.values)
            more = len(found) - MAX_WARNINGS_A_RULE if finding is found[:MAX_WARNINGS_A_RULE][-1] else 0
            text = scope.say("slop.warning", rule=rule, place=place, message=message, more=more)
            short = scope.say("slop.warning_short", rule=rule, place=place)
            key = f"{rule}:{finding.path}:{finding.evidence or (scope.session.state.find(_TASK), text)}"
            yield Candidate.warning(
                rule, text, key=key, shorter=(short,), path=finding.path, line=finding.line
            )
