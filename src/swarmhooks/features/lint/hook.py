"""Runs the configured linters on each edited file, and hands the agent the errors that its edit brought."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from swarmhooks.core.scope import Linted, Scope
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.lint.settings import LINT, MAX_LINT_SECONDS, LintCommand
from swarmhooks.text.keys import key_of

if TYPE_CHECKING:
    from swarmhooks.features.lint.findings import Finding
    from swarmhooks.features.lint.runs import Run

RULE = "lint"
_LINES_SHOWN = (60, 20, 5, 0)


def run(event: Event, scope: Scope) -> Outcome | None:
    """An untrusted project's commands never get here: the config is loaded without them."""
    ahead = event.kind is Kind.BEFORE_TOOL
    if not scope.config[LINT] or event.tool is None or (ahead and scope.outcome.decision != "none"):
        return None
    from swarmhooks.features.lint.runs import Run

    deadline = time.monotonic() + MAX_LINT_SECONDS
    warnings: list[Candidate] = []
    for linter, path in _due(event, scope):
        seconds = min(linter.timeout, deadline - time.monotonic())
        if seconds <= 0:
            scope.report(f"lint: some edited files were skipped, as one event allows {MAX_LINT_SECONDS} s")
            break
        lint = Run(linter, path, scope)
        if not ahead:
            warnings += _after_edit(lint, seconds, event, scope)
        elif lint.may_run_ahead and lint.known_of(lint.text) is None:
            lint.findings(event, seconds)
    return Outcome(candidates=warnings)


def _due(event: Event, scope: Scope) -> Iterator[tuple[LintCommand, str]]:
    from swarmhooks.text.globs import matches

    assert event.tool is not None
    project = scope.project
    written = [] if event.failed else [write.path for write in event.tool.writes]
    named = map(project.relative, (*written, *scope.effects(event).script.writes))
    paths = dict.fromkeys(path for path in (*named, *(edit.path for edit in scope.edits)) if path)
    files = [path for path in paths if os.path.isfile(project.worktree / path)]
    for linter in scope.config[LINT]:
        if linter.takes_file:
            yield from ((linter, path) for path in files if matches(linter.glob, path))
        else:
            # The project's old findings count also where the file is yet to be made.
            candidates = paths if event.kind is Kind.BEFORE_TOOL else files
            yield from [(linter, path) for path in candidates if matches(linter.glob, path)][:1]


def _after_edit(lint: Run, seconds: float, event: Event, scope: Scope) -> list[Candidate]:
    from swarmhooks.features.lint.findings import lines_of, not_among, on_lines

    edit = next((edit for edit in scope.edits if edit.path == lint.path and edit.after), None)
    before = (edit.before or "") if edit else None
    earlier = lint.known_of(before if lint.linter.takes_file else None)
    found = lint.findings(event, seconds)
    scope.linted.append(Linted(lint.linter.command[0], lint.path, lint.exit_code))
    if not found:
        return []
    source, new = lint.source, found
    if earlier is not None:
        new = not_among(found, source, earlier)
    elif before and source:
        # The old text was never linted, so only what stands on a changed line is surely the edit's.
        old = set(map(str.strip, before.split("\n")))
        new = on_lines(found, lambda line: not 0 < line <= len(source) or source[line - 1].strip() not in old)
    lines = lines_of(new, found)
    return [_warning(lint, new, lines, scope)] if lines else []


def _warning(lint: Run, new: list[Finding], lines: list[str], scope: Scope) -> Candidate:
    lines, path = list(filter(None, lines)), lint.path
    texts = dict.fromkeys(
        scope.say("lint.errors", program=lint.program, path=path, lines=lines[:n], more=len(lines[n:]))
        for n in _LINES_SHOWN
    )
    text, *shorter = texts
    key = f"{RULE}:{path}:{key_of((lint.linter.command, lines))}"
    line = next((one.line for one in new if one.line and path in f"{one.title} {one.says}"), 0)
    return Candidate.warning(RULE, text, key=key, shorter=tuple(shorter), path=path, line=line)
