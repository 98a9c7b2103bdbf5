"""Denies or asks before the few calls that cannot be undone. It works without the plan and state.db."""

from __future__ import annotations

from swarmhooks.calls.shell.script import shown
from swarmhooks.core.scope import Scope
from swarmhooks.events import Event, Outcome
from swarmhooks.features.guard.finding import Finding
from swarmhooks.features.guard.memory import Memory
from swarmhooks.features.guard.verdict import judge
from swarmhooks.text.display import one_line

MAX_PLACE_CHARS = 120
MAX_NAMES = 3


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.tool is None:
        return None
    finding = judge(scope.effects(event), scope.config, Memory(event, scope))
    return finding and Outcome(finding.decision, _explained(finding, scope), finding.rule)


def recheck(event: Event, scope: Scope) -> Outcome | None:
    """For a call whose input a later hook has rewritten."""
    return run(event, scope) if "tool_input" in scope.outcome.rewrite else None


def _explained(finding: Finding, scope: Scope) -> str:
    place, reason = _short(finding.place), one_line(finding.reason)
    if (loss := finding.loss) and loss.kind:
        names = [_short(name) for name in loss.names[:MAX_NAMES]]
        more = len(loss.names) > MAX_NAMES
        reason = scope.say("guard.loss", kind=loss.kind, number=loss.number, names=names, more=more)
    if finding.exclusion:
        form, text = finding.exclusion
        return scope.say(
            "guard.protected_search", place=place, reason=reason, form=form, exclusion=one_line(text)
        )
    return scope.say("guard." + finding.rule.replace("-", "_"), place=place, reason=reason)


def _short(text: str) -> str:
    from swarmhooks.text.secrets import redact

    text = one_line(redact(shown(text[: 10 * MAX_PLACE_CHARS])))
    return text if len(text) <= MAX_PLACE_CHARS else text[:MAX_PLACE_CHARS] + "…"
