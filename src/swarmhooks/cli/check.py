"""swarmhooks check: the slop rules on a diff."""

import os
from enum import StrEnum
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote

import typer

from swarmhooks import __version__
from swarmhooks.analysis.slop.findings import RULES
from swarmhooks.cli.common import JsonOption, RootOption, any_project, print_json, require_config, show
from swarmhooks.errors import SwarmError
from swarmhooks.text import one_line


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


def command(
    commits: Annotated[
        str | None, typer.Argument(metavar="[A..B]", help="A range, or one commit. Default: the work tree.")
    ] = None,
    staged: Annotated[
        bool, typer.Option("--staged", help="Check what is staged for the next commit.")
    ] = False,
    output: Annotated[Format, typer.Option("--format", help="How to print the findings.")] = Format.TEXT,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> int:
    """Run the slop rules on a diff. Exits with 1 when they find something."""
    from swarmhooks.context.diff_review import review_diff
    from swarmhooks.context.prompts import render
    from swarmhooks.project.diffs import read_diff

    if staged and commits is not None:
        raise SwarmError("give either --staged or a range of commits, not both")
    project = any_project(root)
    config = require_config(project)
    diff = read_diff(project.worktree, commits, staged=staged)
    verdict = review_diff(diff, config)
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
    ]
    if output is Format.SARIF:
        print_json(_sarif(findings))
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


def _sarif(findings: list[dict[str, Any]]) -> dict[str, Any]:
    rules = [{"id": rule, "shortDescription": {"text": summary}} for rule, summary in RULES.items()]
    results = [
        {
            "ruleId": finding["rule"],
            "ruleIndex": list(RULES).index(finding["rule"]),
            "level": "warning",
            "message": {"text": finding["message"]},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(os.fsencode(finding["path"]))},
                        "region": {"startLine": finding["line"]},
                    }
                }
            ],
        }
        for finding in findings
    ]
    driver = {"name": "swarmhooks", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }
