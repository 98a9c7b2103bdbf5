"""swarmhooks trust: lets a project's config and hooks start commands and loosen the guard."""

import os
import sys
from typing import Annotated

import tomlkit
import typer

from swarmhooks.core.cli import (
    JsonOption,
    RootOption,
    any_project,
    print_json,
    require_config,
    require_project,
    show,
)
from swarmhooks.core.settings.loader import Settings, forget_rules
from swarmhooks.core.settings.trust_record import TrustRecord
from swarmhooks.errors import SwarmError
from swarmhooks.text.display import one_line


def command(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw the trust, in every worktree.")] = False,
    forget: Annotated[
        bool,
        typer.Option("--forget-rules", help="Drop the guard rules of a missing or empty config."),
    ] = False,
    root: RootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Trust this project's commands, hooks and guard exceptions as they are now."""
    project = any_project(root) if forget else require_project(root)
    record = TrustRecord(os.environ, project.root)
    if forget and revoke:
        raise SwarmError("give either --revoke or --forget-rules")
    if forget:
        if kept := project.settings(os.environ).keeps_rules:
            forget_rules(os.environ, project.root)
        said = "The last rules no longer apply." if kept else "No rules of a missing config are kept."
        print_json({"forgotten": kept}) if as_json else show(said)
        return
    if revoke:
        record.revoke()
        print_json({"trusted": False}) if as_json else show("This project is no longer trusted.")
        return
    require_config(project)
    settings = project.settings(os.environ)
    if settings.content:
        show(_overview(settings), error=as_json)
        if not (yes or settings.trusted):
            _confirm()
        # What was shown is recorded, so a change made meanwhile is not trusted.
        record.add(settings.content)
    if as_json:
        print_json({"trusted": True, "settings": settings.privileged, "hook_files": settings.hook_files})
    else:
        show("Trusted until any of this changes." if settings.fingerprint else "Nothing here needs trust.")


def _overview(settings: Settings) -> str:
    files = "".join(f"  .swarm/hooks/{one_line(name)}\n" for name in settings.hook_files)
    values = "".join(f"  {line}\n" for line in tomlkit.dumps(settings.privileged).strip().splitlines())
    changes = "".join(f"  {one_line(change)}\n" for change in settings.changes)
    sections = (
        ("Settings that need your trust:", values),
        ("Hook files that may run:", files),
        ("Since you trusted them:", changes),
    )
    return "\n".join(f"{title}\n{body}" for title, body in sections if body)


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise SwarmError("there is no terminal to ask on; read the above and run `swarmhooks trust --yes`")
    typer.confirm("Trust them?", abort=True, err=True)
