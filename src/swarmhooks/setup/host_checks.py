"""`doctor`'s checks of each host: is it wired, does its command work, and has it ever called?"""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.hosts.calls import last_called
from swarmhooks.hosts.registry import load_adapter, wirings
from swarmhooks.hosts.wiring import Wiring
from swarmhooks.locate import is_project
from swarmhooks.setup.finding import Finding
from swarmhooks.setup.probe import probe
from swarmhooks.setup.site import Site, all_sites, in_use
from swarmhooks.setup.switches import switched_off, unread_in_worktree
from swarmhooks.system.programs import find_program

INSTALL_ADVICE = (
    "Put swarmhooks on the PATH that the host starts with (pipx or `uv tool install` does), "
    "install it in the project's .venv, or run `swarmhooks init --user`, which records where it is."
)


def hosts(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    sites = all_sites(project.worktree, env) + all_sites(None, env)
    findings = [
        finding
        for wiring in wirings().values()
        for finding in _host(wiring, [site for site in sites if site.wiring is wiring], project, env)
    ]
    yield from findings
    if all(finding.status == "note" for finding in findings):
        fix = f"Run `swarmhooks init --host HOST` with one of {', '.join(wirings())}."
        yield Finding("hosts", "broken", "No host is wired, so no agent is briefed.", fix)


def wired_hosts(project: Project, env: Mapping[str, str]) -> list[str]:
    """Hosts that run our hooks here, through their config or a plugin."""
    wired = {host for host in wirings() if last_called(project, host)}
    for site in all_sites(project.worktree, env) + all_sites(None, env):
        with suppress(SwarmError):
            wired.update([site.wiring.host] if site.installed() else [])
    return [host for host in wirings() if host in wired]


def _host(wiring: Wiring, sites: list[Site], project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    host, installed = wiring.host, []
    called = last_called(project, host) if is_project(project.root) else None
    hindrances: list[Finding] = []
    running = False
    for site in sites:
        try:
            if not site.installed():
                continue
            installed.append(site)
            off, unread = switched_off(site, project.worktree), unread_in_worktree(site)
            hindrances += [*off, unread] if unread else off
            if not (unread or _in_force(off)):
                running = True
                yield _site(site, project, called)
        except SwarmError as error:
            yield Finding(host, "broken", f"{host}: {error}.", f"Then run `{site.init_command}`.")
    if called and not installed:
        hindrances = switched_off(sites[-1], project.worktree)
    # Where another copy of the hooks runs, nothing is lost.
    yield from dict.fromkeys(replace(each, status="warning") if running else each for each in hindrances)
    fix = f"Run `swarmhooks init --host {host}`."
    if installed:
        last = _last_call(host, called, installed[-1].trust_step)
        yield last if running else replace(last, status="note")
    elif called and (other := _config_borrowed(host, project, env)):
        yield Finding(host, "note", f"{host}: runs the hooks in {other}; last called {_ago(called)}.", fix)
    elif called:
        message = f"{host}: not wired by init, so through a plugin or no longer; last called {_ago(called)}."
        yield Finding(host, "warning", message, f"Without the plugin: {fix}")
    elif in_use(wiring, project.worktree, env):
        yield Finding(host, "note", f"{host}: seems to be in use, and is not wired.", fix)
    if installed or called:
        yield from (Finding(host, "note", f"{host}: {gap}") for gap in load_adapter(host).CAPABILITIES.cannot)


def _config_borrowed(host: str, project: Project, env: Mapping[str, str]) -> str | None:
    """Another host's file with our hooks, which this one reads too."""
    for site in all_sites(project.worktree, env) + all_sites(None, env):
        with suppress(SwarmError):
            if host in load_adapter(site.wiring.host).CAPABILITIES.guests.values() and site.installed():
                return site.name
    return None


def _in_force(switches: list[Finding]) -> bool:
    return any(switch.status == "broken" for switch in switches)


def _site(site: Site, project: Project, called: float | None) -> Finding:
    host = site.wiring.host
    outdated = site.is_only_outdated()
    differs = not outdated and site.plan_install().needed
    if differs and called and called > site.path.stat().st_mtime and _is_guarded(site):
        message = f"{host}: the hooks in {site.name} are in use, but were edited or are from another version."
        return Finding(host, "warning", message, f"Run `{site.init_command}`.")
    # A cloned repository's config can hold any command, so there only the one that init writes is run.
    if differs and site.root:
        message = f"{host}: the hooks in {site.name} are incomplete, edited or from another version."
        return Finding(host, "broken", message, f"Run `{site.init_command}`.")
    if wrapped := site.wrapped():
        message = f"{host}: {wrapped} is your own, around ours, so no test call was sent."
        if differs:
            return Finding(host, "warning", f"{message} Others were edited.", f"Run `{site.init_command}`.")
        if called and called > site.path.stat().st_mtime:
            return Finding(host, "ok", message)
        return Finding(host, "warning", message, "Check that it passes stdin on, then start the host here.")
    if site.root and _only_in_another_environment(site.root, site.env):
        message = f"{host}: its hooks would run the swarmhooks in .venv, which was not tried."
        return Finding(host, "warning", message, "If you made that .venv yourself, run its own `doctor`.")
    if problem := probe(site, project.worktree):
        fix = INSTALL_ADVICE if site.root else f"Run `{site.init_command}`."
        return Finding(host, "broken", f"{host}: wired in {site.name}, but {problem}.", fix)
    if outdated:
        message = f"{host}: the hooks in {site.name} work here, but are too old to serve on Windows."
        return Finding(host, "warning", message, f"`{site.init_command}` renews them.")
    if differs:
        message = f"{host}: the hooks in {site.name} work, but were edited or written by another install."
        return Finding(host, "warning", message, f"`{site.init_command}` replaces them.")
    return Finding(host, "ok", f"{host}: wired in {site.name}, and its command answered a test call.")


def _is_guarded(site: Site) -> bool:
    handlers = site.handlers()
    return handlers is None or load_adapter(site.wiring.host).CAPABILITIES.before_tool in handlers


def _only_in_another_environment(root: Path, env: Mapping[str, str]) -> bool:
    """A clone can bring a .venv, so we run none but the one that the user ran us from."""
    venv = root / ".venv"
    on_path = find_program("swarmhooks" if sys.platform == "win32" else "swarmhooks-hook", env)
    if on_path or Path(sys.prefix).resolve() == venv.resolve():
        return False
    return any(venv.glob("*/swarmhooks*"))


def _last_call(host: str, called: float | None, trust_step: str) -> Finding:
    if called:
        return Finding(host, "ok", f"{host}: last called us {_ago(called)}.")
    return Finding(
        host, "note", f"{host}: has never called us in this project.", trust_step or "Start it here."
    )


def _ago(moment: float) -> str:
    seconds = max(0, time.time() - moment)
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    unit, size = next((pair for pair in units if seconds >= 2 * pair[1]), ("seconds", 1))
    return f"{seconds / size:.0f} {unit} ago ({time.strftime('%Y-%m-%d %H:%M', time.localtime(moment))})"
