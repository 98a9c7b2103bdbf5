"""Finds what keeps a host from running hooks that are installed. Each host's `WIRING.switches` lists it."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.hosts.wiring import Installed, Setting, Variable
from swarmhooks.locate import place_in_repository
from swarmhooks.setup.changes import read_exactly
from swarmhooks.setup.finding import Finding
from swarmhooks.setup.jsontext import JsonText
from swarmhooks.setup.site import Site, user_folder
from swarmhooks.switches import is_yes


def switched_off(site: Site, root: Path) -> list[Finding]:
    """For a host started in `root`. A switch in force is "broken", and one that is overruled a warning.

    A site without our hooks stands for a plugin.
    """
    findings: list[Finding] = []
    for switch in site.wiring.switches:
        findings += _variable(switch, site) if isinstance(switch, Variable) else _setting(switch, site, root)
    return findings


def unread_in_worktree(site: Site) -> Finding | None:
    if (main := _site_in_force(site)) is site:
        return None
    with suppress(SwarmError):
        if main.installed():
            return None
    host = site.wiring.host
    message = f"{host}: {site.name} is only in this linked worktree, where it is not read, so no hooks run."
    return Finding(host, "warning", message, f"Run `{site.init_command}` in {main.root}.")


def _site_in_force(site: Site) -> Site:
    if not (site.root and site.wiring.main_checkout_only):
        return site
    main = Path(place_in_repository(str(site.root)))
    return site if main == site.root else Site(site.wiring, main, site.env)


def _variable(switch: Variable, site: Site) -> Iterator[Finding]:
    if is_yes(site.env.get(switch.name)) and (site.root or not switch.project_only):
        host, which = site.wiring.host, "the project's hooks" if switch.project_only else "hooks"
        yield Finding(host, "broken", f"{host}: {switch.name} switches {which} off.", f"Unset {switch.name}.")


def _setting(switch: Setting, site: Site, root: Path) -> Iterator[Finding]:
    host, decided = site.wiring.host, False
    for path in (path for pattern in switch.files for path in _files(pattern, site, root)):
        if (value := _value(path, switch.key)) is None:
            continue
        name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path
        if switch.naming_us:
            if entries := switch.naming_us(value, _installed(_site_in_force(site))):
                fix = f"Remove {', '.join(entries)} from {switch.key}, or enable them in the host."
                yield Finding(host, "broken", f"{host}: {name} switches our hooks off in {switch.key}.", fix)
        elif value is switch.off:
            fix = f"Remove {switch.key}: {json.dumps(value)}."
            if decided:
                yield Finding(host, "warning", f"{host}: {name} switches hooks off, unless overruled.", fix)
            else:
                yield Finding(host, "broken", f"{host}: {name} switches hooks off.", fix)
        decided = True


def _installed(site: Site) -> Installed:
    with suppress(SwarmError):
        if site.installed():
            return Installed(str(site.path), site.placed_handlers())
    return Installed("", {})


def _files(pattern: str, site: Site, root: Path) -> list[Path]:
    places = {"project": root, "user": user_folder(site.wiring, site.env), "hooks": site.path}
    known = {name: value for name, value in {**site.env, **places}.items() if value}
    for choice in pattern.split("|"):
        with suppress(KeyError):
            path = Path(os.path.normpath(choice.format_map(known)))
            return sorted(path.parent.glob(path.name), reverse=True) if "*" in choice else [path]
    return []


def _value(path: Path, key: str) -> Any:
    """None also for a file that cannot be read, whose faults are the host's to report."""
    try:
        text = (read_exactly(path, path.name) or "").removeprefix("\ufeff")
        value = tomllib.loads(text) if path.suffix == ".toml" else JsonText(text, comments=True).value
    except (SwarmError, OSError, ValueError, RecursionError):
        return None
    for name in key.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value
