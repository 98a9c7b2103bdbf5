"""`swarmhooks uninstall`"""

import os
from typing import Annotated

import typer

from swarmhooks.cli.wiring import DryRunOption, UserOption, for_each_site
from swarmhooks.core.cli import RootOption, any_project, show
from swarmhooks.setup.site import Site, all_sites, wiring_for


def command(
    hosts: Annotated[
        list[str] | None, typer.Option("--host", metavar="HOST", help="Only this host. Can be repeated.")
    ] = None,
    user: UserOption = False,
    dry_run: DryRunOption = False,
    root: RootOption = None,
) -> None:
    """Remove our hooks from the hosts' config. .swarm/ stays."""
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

    for_each_site(sites, unwire)
    if not removed:
        show("Nothing to remove." + ("" if user else " Hooks for all projects are removed with --user."))
    elif not dry_run:
        show(".swarm/ stays as it is.")
