"""`swarmhooks uninstall`"""

import os
from typing import Annotated

import typer

from swarmhooks.cli.wiring import DryRunOption, UserOption, for_each_site
from swarmhooks.core.cli import RootOption, any_project, show
from swarmhooks.core.project import Project
from swarmhooks.setup.merging import MergeSetup
from swarmhooks.setup.site import Site, all_sites, wiring_for


def command(
    hosts: Annotated[
        list[str] | None, typer.Option("--host", metavar="HOST", help="Only this host. Can be repeated.")
    ] = None,
    user: UserOption = False,
    dry_run: DryRunOption = False,
    root: RootOption = None,
) -> None:
    """Remove our hooks from the hosts' config, and the merge driver from git's. .swarm/ stays."""
    where = None if user else any_project(root).worktree
    sites = [Site(wiring_for(host), where, os.environ) for host in hosts or ()] or all_sites(
        where, os.environ
    )
    removed = []

    def unwire(site: Site) -> None:
        if not site.installed():
            return
        change = site.plan_uninstall()
        removed.append(site)
        if wrapped := site.wrapped():
            show(
                f"{site.wiring.host}: left alone: {wrapped} is your own, and still calls us. Edit it by hand."
            )
        if not change.needed:
            return
        if dry_run:
            show(change.diff(site.name))
        else:
            site.uninstall(change)
            show(
                f"{site.wiring.host}: removed {'' if change.after is None else 'our hooks from '}{site.name}"
            )

    had_driver = not (user or hosts) and _remove_driver(any_project(root), dry_run)
    for_each_site(sites, unwire)
    if not (removed or had_driver):
        show("Nothing to remove." + ("" if user else " Hooks for all projects are removed with --user."))
    elif not dry_run:
        show(".swarm/ stays as it is.")


def _remove_driver(project: Project, dry_run: bool) -> bool:
    if (setup := MergeSetup.find(project)) is None:
        return False
    change = setup.plan_uninstall()
    if not dry_run:
        setup.uninstall(change)
    if change.needed:
        show(change.diff(project.files.name(change.path)) if dry_run else "git: removed the merge driver")
    return change.needed
