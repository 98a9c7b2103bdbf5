"""Runs the configured linters on each edited file and hands their errors to the agent."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from swarmhooks.core.scope import Linted, Scope
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.features.lint.settings import LINT, MAX_LINT_SECONDS, LintCommand
from swarmhooks.text.keys import key_of

if TYPE_CHECKING:
    from swarmhooks.system.processes import Finished

RULE = "lint"
MAX_LINE_CHARS = 300
_LINES_SHOWN = (60, 20, 5, 0)
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def run(event: Event, scope: Scope) -> Outcome | None:
    """An untrusted project's commands never get here: the config is loaded without them."""
    if not scope.config[LINT] or event.tool is None:
        return None
    deadline = time.monotonic() + MAX_LINT_SECONDS
    warnings: list[Candidate] = []
    for linter, path in _due(event, scope):
        seconds = min(linter.timeout, deadline - time.monotonic())
        if seconds <= 0:
            scope.report(f"lint: some edited files were skipped, as one event allows {MAX_LINT_SECONDS} s")
            break
        finished = _lint(linter, path, seconds, event, scope)
        scope.linted.append(Linted(linter.command[0], path, finished.exit_code if finished else None))
        if finished and finished.exit_code:
            warnings.append(_warning(linter, path, finished, scope))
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
        matching = [path for path in files if matches(linter.glob, path)]
        takes_file = any("{file}" in word for word in linter.command)
        yield from ((linter, path) for path in (matching if takes_file else matching[:1]))


def _lint(linter: LintCommand, path: str, seconds: float, event: Event, scope: Scope) -> Finished | None:
    from swarmhooks.system.processes import run_command

    # A file may be named like an option or a response file.
    argument = f"./{path}" if path.startswith(("-", "@", "+")) else path
    argv = [word.replace("{file}", argument) for word in linter.command]
    try:
        finished = run_command(
            argv, cwd=scope.project.worktree, env={**event.env, "NO_COLOR": "1"}, timeout=seconds
        )
    except OSError as error:
        scope.report(f"lint: {argv[0]} cannot be run: {error.strerror}")
        return None
    if finished.timed_out:
        scope.report(f"lint: {argv[0]} ran out of time and was stopped")
    return finished


def _warning(linter: LintCommand, path: str, finished: Finished, scope: Scope) -> Candidate:
    from swarmhooks.text.secrets import redact

    output = redact(_COLOUR.sub("", f"{finished.stdout}\n{finished.stderr}"))
    lines = [line.rstrip()[:MAX_LINE_CHARS] for line in output.splitlines() if line.strip()]
    program = os.path.basename(linter.command[0])
    texts = dict.fromkeys(
        scope.say("lint.errors", program=program, path=path, lines=lines[:shown], more=len(lines[shown:]))
        for shown in _LINES_SHOWN
    )
    text, *shorter = texts
    key = f"{RULE}:{path}:{key_of((linter.command, lines))}"
    named = re.search(rf"{re.escape(path)}:(\d{{1,8}})", output)
    line = int(named[1]) if named else 0
    return Candidate.warning(RULE, text, key=key, shorter=tuple(shorter), path=path, line=line)
