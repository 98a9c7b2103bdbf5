"""Findings that are normal half-way through a change. They wait for a pause, and are judged again then."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from typing import Any

from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.pauses import heir, pause_at
from swarmhooks.events import Event
from swarmhooks.features.slop.findings import Edit, Finding

MAX_WAITING = 100

_HALF_WAY_RULES = ("unused-import", "syntax-error", "duplicate-function")
_WAITING = Key("slop:waiting", list[list[Any]], SESSION, __name__)


def waits(finding: Finding, edits: Sequence[Edit]) -> bool:
    """A new test may get its assertions with the next edit. An old one that lost them is wrong at once."""
    if finding.values.get("how") != "empty":
        return finding.rule in _HALF_WAY_RULES
    name = re.compile(rf"(?<!\w){re.escape(str(finding.values['name']))}[(<\"'`]".replace("…", ".*"))
    return not any(name.search(edit.before) for edit in edits if edit.path == finding.path)


def hold(findings: Iterable[Finding], session: Session) -> None:
    if new := [list(astuple(finding)) for finding in findings]:
        session.state.update(_WAITING, lambda known: [*known, *new][-MAX_WAITING:])


def due(event: Event, scope: Scope) -> list[Finding]:
    """If the event is a pause, what waited for it and still stands."""
    state = scope.session.state
    pause = pause_at(event, scope) if state[_WAITING] else None
    if pause is None:
        return []
    with scope.project.database.transaction():
        waiting = [Finding(*fields) for fields in state.take(_WAITING)]
        hold((finding for finding in waiting if not pause.covers(finding.path)), scope.session)
    taken = [finding for finding in waiting if pause.covers(finding.path)]
    if pause.ends_turn and (parent := heir(scope)):
        hold(taken, parent)
        return []
    return list(
        {(one.rule, one.path, one.values.get("name")): one for one in _standing(taken, scope)}.values()
    )


def _standing(findings: list[Finding], scope: Scope) -> Iterator[Finding]:
    from swarmhooks.features.slop import parsing
    from swarmhooks.features.slop.exemptions import is_waived
    from swarmhooks.system.revisions import WorkTree
    from swarmhooks.system.worker import ParseFailed, isolated

    tree = WorkTree(scope.project.worktree)
    for path in dict.fromkeys(finding.path for finding in findings):
        if not (text := tree.read(path)):
            continue
        own = [finding for finding in findings if finding.path == path]
        try:
            standing = isolated(parsing.standing, path, text, own)
        except ParseFailed as error:
            scope.report(f"{path} was not checked: {error}")
            continue
        for finding in own:
            if finding.rule == "duplicate-function":
                home = str(finding.values["where"]).rpartition(":")[0]
                standing += _still_a_copy(finding, text, home, tree.read(home) or "")
        yield from (finding for finding in standing if not is_waived(finding, text))


def _still_a_copy(finding: Finding, text: str, home: str, text_of_home: str) -> list[Finding]:
    from swarmhooks.features.slop.judge import functions_of

    name, original = str(finding.values["name"]), str(finding.values["original"])
    lines = {
        one.shape: one.line for one in functions_of(home, text_of_home, (original,)) if one.name == original
    }
    return [
        replace(finding, line=copy.line, values={**finding.values, "where": f"{home}:{lines[copy.shape]}"})
        for copy in functions_of(finding.path, text, (name,))
        if copy.name == name and copy.shape in lines
    ]
