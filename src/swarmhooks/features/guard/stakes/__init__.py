"""Once a rule has matched: what the call would really lose. Where that cannot be told, the rule stands."""

from __future__ import annotations

from collections.abc import Iterator

from swarmhooks.calls.destructive.forms import Match
from swarmhooks.core.feature import resolve
from swarmhooks.features.guard.finding import Finding, Loss
from swarmhooks.features.guard.stakes.look import Look

_SCALES = {
    "default-branch-delete": "pushes:default_branch",
    "history-rewrite": "commits:history",
    "git-reset-hard": "changes:reset",
    "git-clean": "changes:cleaned",
    "git-discard": "changes:discarded",
    "git-branch-delete": "commits:branches",
    "git-stash-drop": "commits:stashes",
    "rm-recursive": "files:trees",
    "data-delete": "files:data",
    "database-drop": "databases:dropped",
}
"""Each gives the loss, or None for nothing. Any other rule has something at stake whenever it matches."""


def weigh(match: Match, look: Look) -> Iterator[Finding]:
    if match.rule == "force-push":
        from swarmhooks.features.guard.stakes.pushes import forced

        yield from forced(match, look)
        return
    scale = _SCALES.get(match.rule)
    if loss := resolve(f"{__name__}.{scale}")(match, look) if scale else Loss():
        yield Finding(match.rule, "ask", match.command.text, loss=loss)
