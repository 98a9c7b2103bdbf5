"""swarmhooks check: the slop rules on a diff."""

import os
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from swarmhooks.core.cli import JsonOption, RootOption, any_project, print_json, require_config, show
from swarmhooks.errors import SwarmError
from swarmhooks.features.slop import SIZE_RULES
from swarmhooks.text.display import one_line


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


def command(
    targets: Annotated[
        list[str] | None,
        typer.Argument(metavar="[A..B]", help="A range, or one commit. Default: the work tree."),
    ] = None,
    staged: Annotated[
        bool, typer.Option("--staged", help="Check what is staged for the next commit.")
    ] = False,
    output: Annotated[Format, typer.Option("--format", help="How to print the findings.")] = Format.TEXT,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> int:
    """Run the slop rules on a diff. Exits with 1 when they find something."""
    from swarmhooks.core.delivery.prompts import render
    from swarmhooks.features.slop.diff_review import review_diff
    from swarmhooks.features.slop.diffs import advising_a_fetch, read_diff, read_for_pre_commit

    under_pre_commit = staged and os.environ.get("PRE_COMMIT") == "1"
    if targets and not under_pre_commit and (staged or len(targets) > 1):
        raise SwarmError("give either --staged or one range of commits")
    project = any_project(root)
    config = require_config(project)
    files = _within(project.worktree, targets) if under_pre_commit and targets else None
    if under_pre_commit:
        diff = read_for_pre_commit(project.worktree, files, os.environ)
    else:
        diff = read_diff(project.worktree, targets[0] if targets else None, staged=staged)
    with advising_a_fetch(diff.after):
        verdict = review_diff(diff, config)
    # pre-commit leaves out what its `exclude` names, and also what was deleted.
    excluded = set() if files is None else {edit.path for edit in diff.edits if edit.after} - set(files)
    for problem in (*diff.unreadable, *verdict.skipped):
        _remark(problem)
    say = partial(render, project=project, report=_remark)
    findings = [
        {
            "rule": found.rule,
            "path": found.path,
            "line": found.line,
            "message": say(found.macro, found.values),
        }
        for found in verdict.findings
        if found.path not in excluded and not (diff.whole_files and found.rule in SIZE_RULES)
    ]
    if output is Format.SARIF:
        from swarmhooks.features.slop.sarif import sarif

        print_json(sarif(findings, diff))
    elif as_json or output is Format.JSON:
        print_json(findings)
    else:
        for finding in findings:
            show(one_line("{path}:{line}: {rule}: {message}".format(**finding)))
        if not findings:
            show(f"No findings in {len(diff.edits)} changed file{'s' * (len(diff.edits) != 1)}.")
    return 1 if findings else 0


def _remark(problem: str) -> None:
    show(f"swarmhooks: {one_line(problem)}", error=True)


def _within(folder: Path, names: list[str]) -> list[str]:
    paths = (Path.cwd() / name for name in names)
    return [path.relative_to(folder).as_posix() for path in paths if path.is_relative_to(folder)]
