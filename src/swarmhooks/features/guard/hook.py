"""Denies or asks before the few calls that cannot be undone. It needs neither the plan nor state.db."""

from __future__ import annotations

from swarmhooks.core.scope import Scope
from swarmhooks.events import Event, Outcome
from swarmhooks.features.guard.finding import Finding
from swarmhooks.features.guard.verdict import judge
from swarmhooks.text.display import one_line

MAX_PLACE_CHARS = 120


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.tool is None:
        return None
    finding = judge(scope.effects(event), scope.config)
    return finding and Outcome(finding.decision, _explained(finding, scope), finding.rule)


def recheck(event: Event, scope: Scope) -> Outcome | None:
    """For a call whose input a later hook has rewritten."""
    return run(event, scope) if "tool_input" in scope.outcome.rewrite else None


def _explained(finding: Finding, scope: Scope) -> str:
    from swarmhooks.text.secrets import redact

    place = one_line(redact(finding.place[: 10 * MAX_PLACE_CHARS]))
    place = place if len(place) <= MAX_PLACE_CHARS else place[:MAX_PLACE_CHARS] + "…"
    if finding.exclusion:
        form, text = finding.exclusion
        reason = one_line(finding.reason)
        return scope.say(
            "guard.protected_search", place=place, reason=reason, form=form, exclusion=one_line(text)
        )
    return scope.say("guard." + finding.rule.replace("-", "_"), place=place, reason=one_line(finding.reason))
