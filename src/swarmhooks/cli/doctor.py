"""`swarmhooks doctor`"""

import os
from dataclasses import asdict

import typer

from swarmhooks.core.cli import JsonOption, RootOption, any_project, print_json, show
from swarmhooks.setup.checks import examine
from swarmhooks.text.display import one_line


def command(root: RootOption = None, as_json: JsonOption = False) -> None:
    """Test the set-up and say how to fix each problem. Exit 1 if something is broken."""
    project = any_project(root)
    findings = examine(project, os.environ)
    broken = sum(finding.status == "broken" for finding in findings)
    if as_json:
        print_json({"ok": not broken, "root": str(project.root), "findings": list(map(asdict, findings))})
    else:
        for finding in findings:
            show(f"{finding.status:<8} {one_line(finding.message)}")
            for line in finding.fix.splitlines():
                show(f"{'':<8}   {one_line(line)}")
        show(f"\n{broken} to fix." if broken else "\nNothing to fix.")
    if broken:
        raise typer.Exit(1)
