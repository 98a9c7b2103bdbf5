"""Warns the agent about its edits: at once, or at a pause if the fault still stands then."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from swarmhooks.core.feature import ENDS
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.ledger import LateEdit
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.features.slop import waiting
from swarmhooks.features.slop.settings import SLOP
from swarmhooks.text.scrubbing import scrub

if TYPE_CHECKING:
    from swarmhooks.features.slop.findings import Edit, Finding

MAX_WARNINGS_A_RULE = 3
MAX_FINDINGS_A_NOTICE = 3
MAX_SECONDS_AN_EVENT = 4
MAX_REMEMBERED = 500

_TASK = Key("slop:task", str, SESSION, __name__)
_OWN = Key("slop:own", list[str], SESSION, __name__)
_EXPORTS = Key("slop:exports", list[tuple[str, str]], SESSION, __name__)
_PERIOD = Key("slop:period:", object, SESSION, __name__)
"""The three below, which begin afresh with each task."""
_REMOVED = Key("slop:period:removed", list[str], SESSION, __name__)
_TALLY = Key("slop:period:tally", dict[str, Any], SESSION, __name__, masked=True)
"""Checksums and counts, apart from the names of classes."""
_TOLD = Key("slop:period:told:", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.kind in ENDS:
        left = [finding for finding in waiting.due(event, scope) if scope.enabled(finding.rule)]
        return Outcome(notices=[_for_person(left, scope)]) if left else None
    edits = _edits(scope)
    found = _review(edits, scope)
    later = [finding for finding in found if waiting.waits(finding, edits)]
    waiting.hold(later, scope.session)
    findings = [finding for finding in found if finding not in later]
    findings += waiting.due(event, scope) + _sizes(edits, event, scope)
    if scope.ticked:
        findings += _dead_exports(scope)
    return Outcome(candidates=list(_warnings(findings, scope))) if findings else None


def _sizes(edits: list[Edit], event: Event, scope: Scope) -> list[Finding]:
    """Totals run over a plan task. With none, nothing says how large the work should be."""
    state = scope.session.state
    earlier, task = state[_TASK], scope.task.key if scope.task else ""
    late = {edit.path for edit in scope.edits if isinstance(edit, LateEdit)}
    edits = [edit for edit in edits if edit.path not in late]
    findings = []
    if task != earlier:
        written = {scope.project.relative(write.path) for write in event.tool.writes} if event.tool else set()
        # What the shell changed comes to light late, and belongs to the work that has just ended.
        findings = _measure([edit for edit in edits if earlier and edit.path not in written], scope)
        edits = [edit for edit in edits if edit.path in written]
        state.clear(_PERIOD)
        state[_TASK] = task
    return findings + _measure(edits, scope) if task else findings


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
    findings: list[Finding] = []
    is_said = state.find(_TOLD.of("oversized-diff"))

    def add(known: dict[str, Any]) -> dict[str, Any]:
        tally = Tally(**known)
        findings[:] = measure(edits, tally, scope.config[SLOP])
        if is_said:
            tally.lines.clear()  # It is said once, so the lines are of no more use.
        return vars(tally.bounded()) | {"classes": scrub(tally.classes)}

    state.update(_TALLY, add)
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
    from swarmhooks.features.slop.dead_exports import awaited, dead_exports
    from swarmhooks.plan import Status
    from swarmhooks.system.revisions import WorkTree

    tasks = scope.plan.tasks if scope.plan else ()
    to_come = (task for task in tasks if task.status not in (Status.DONE, Status.SKIPPED))
    text = "\n".join(line for task in to_come for line in (task.text, *task.details, task.acceptance or ""))
    scope.session.state[_EXPORTS] = later = awaited(exports, text)
    return dead_exports([one for one in exports if one not in later], WorkTree(scope.project.worktree))


def _for_person(findings: list[Finding], scope: Scope) -> str:
    named = [
        {"rule": one.rule, "place": f"{one.path}:{one.line}", "name": one.values.get("name", "")}
        for one in sorted(findings, key=lambda one: one.rule != "syntax-error")[:MAX_FINDINGS_A_NOTICE]
    ]
    return scope.say("slop.left_standing", findings=named, more=len(findings) - len(named))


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
