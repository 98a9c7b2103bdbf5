"""`swarmhooks init`"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from swarmhooks.cli.wiring import DryRunOption, UserOption, for_each_site
from swarmhooks.core.cli import RootOption, any_project, show
from swarmhooks.core.delivery.tokens import fetch_vocabulary
from swarmhooks.core.meaning.ranking import COMMAND_SECONDS
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.coupling.cli import mine_for_init
from swarmhooks.features.lessons.store.index import open_index
from swarmhooks.features.lessons.store.meaning import lesson_vectors, set_up_model
from swarmhooks.hosts.registry import wirings
from swarmhooks.locate import is_project
from swarmhooks.setup import checks
from swarmhooks.setup.finding import Finding
from swarmhooks.setup.merging import MergeSetup
from swarmhooks.setup.scaffold import merge_lessons_by_union, plan_setting, record_plan
from swarmhooks.setup.site import Site, all_sites, in_use, wiring_for
from swarmhooks.setup.switches import unread_in_worktree
from swarmhooks.system.folders import home_dir

HostsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--host", metavar="HOST", help=f"{', '.join(wirings())}. Can be repeated. Default: the hosts in use."
    ),
]
PlanOption = Annotated[
    str | None, typer.Option("--plan", metavar="PATH", help="The plan, or a glob. Default: look for one.")
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="FOLDER",
        envvar="SWARMHOOKS_MODEL",
        help="With the semantic extra: a copy of the model, or none. Default: fetch it.",
    ),
]


def command(
    hosts: HostsOption = None,
    plan: PlanOption = None,
    model: ModelOption = None,
    user: UserOption = False,
    dry_run: DryRunOption = False,
    root: RootOption = None,
) -> None:
    """Create .swarm/ and wire the hosts. A second run changes nothing."""
    project = any_project(root)
    sites = _sites(hosts or [], None if user else project.worktree)
    in_project = root is not None or _should_be_project(project, user=user, has_plan=plan is not None)
    if model and not dry_run:  # Before anything is changed, as a wrong folder is an error.
        _advise(*set_up_model(model, os.environ))
    if in_project:
        _create_swarm(project, plan, dry_run)
    else:
        show("Hooks act only in projects that have a .swarm/: run `swarmhooks init --user` in each.")
    if not sites:
        show(f"Found no host in use. Name one with --host: {', '.join(wirings())}.")
    try:
        for_each_site(sites, lambda site: _wire(site, dry_run))
    finally:
        if not dry_run:
            _prepare(project, in_project, fetch_model=not model)
    if sites and not user:
        _advise(*checks.program(project, os.environ))
    show("Dry run: nothing was changed." if dry_run else "Check the set-up with `swarmhooks doctor`.")


def _sites(hosts: list[str], root: Path | None) -> list[Site]:
    if hosts:
        return [Site(wiring_for(host), root, os.environ) for host in dict.fromkeys(hosts)]
    sites = [site for site in all_sites(root, os.environ) if in_use(site.wiring, root, os.environ)]
    return [site for site in sites if not (root and _wired_for_user(site))]


def _wired_for_user(site: Site) -> bool:
    """A second install would only start us twice for every event."""
    try:
        covered = Site(site.wiring, None, os.environ).installed() and not site.installed()
    except SwarmError:
        return False
    if covered:
        show(f"{site.wiring.host}: wired for all your projects; `{site.init_command}` wires it for the team.")
    return covered


def _should_be_project(project: Project, *, user: bool, has_plan: bool) -> bool:
    """A .swarm/ in the home folder would make one project of everything below it."""
    at_home = project.root == home_dir(os.environ).resolve() and not is_project(project.root)
    if at_home and not user:
        raise SwarmError("this is your home folder; run init in a project, or pass --user for all projects")
    return not at_home and (
        not user or has_plan or is_project(project.root) or (project.root / ".git").exists()
    )


def _create_swarm(project: Project, plan: str | None, dry_run: bool) -> None:
    if project.swarm.exists() and not project.swarm.is_dir():
        raise SwarmError(f"{project.swarm} is not a folder; rename it")
    pattern = plan_setting(project, plan, os.environ)
    changes = [merge_lessons_by_union(project), record_plan(project, pattern, os.environ)]
    if not (dry_run or project.swarm.is_dir()):
        show(f"Created {project.swarm}")
    for change in (change for change in changes if change.needed):
        if dry_run:
            show(change.diff(project.files.name(change.path)))
        else:
            change.apply()
    _advise(checks.describe_plan(project, pattern), *checks.config(project, os.environ))
    try:
        _set_up_merging(project, pattern, dry_run)
    except (SwarmError, OSError) as error:
        show(f"git: the merge driver was not set up: {error}")


def _set_up_merging(project: Project, plan: str, dry_run: bool) -> None:
    if (setup := MergeSetup.find(project)) is None:
        return
    change = setup.plan_install(plan)
    if not dry_run:
        setup.install(change)
    if change.needed:
        done = "git: set up a merge driver for the plan and the notes"
        show(change.diff(project.files.name(change.path)) if dry_run else done)


def _wire(site: Site, dry_run: bool) -> None:
    change, wiring = site.plan_install(), site.wiring
    if not change.needed:
        show(f"{wiring.host}: already wired in {site.name}")
    elif dry_run:
        show(change.diff(site.name))
    else:
        site.install(change)
        show(f"{wiring.host}: wired in {site.name}")
        if site.trust_step:
            show(f"  {site.trust_step}")
        if site.root and wiring.root_only:
            show(f"  Start it in the project's root. `{site.init_command} --user` covers subfolders too.")
    if wrapped := site.wrapped():
        show(f"  Left alone: {wrapped} is your own, around ours.")
    if unread := unread_in_worktree(site):
        _advise(unread)


def _prepare(project: Project, in_project: bool, *, fetch_model: bool) -> None:
    """The slow work, which must never fall to a hook."""
    fetch_vocabulary(os.environ)
    _advise(*checks.tokenizer(project, os.environ))
    if fetch_model:
        _advise(*set_up_model(None, os.environ))
    if in_project:
        mine_for_init(project)
        # What is wrong with the lesson files is for `doctor` and the first session to say.
        with suppress(SwarmError, OSError):
            lesson_vectors(open_index(project, os.environ), COMMAND_SECONDS)


def _advise(*findings: Finding) -> None:
    for finding in findings:
        show(finding.message)
        if finding.fix:
            show(f"  {finding.fix}")
