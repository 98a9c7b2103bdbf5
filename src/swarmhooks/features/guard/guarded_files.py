"""Files that are guarded in every project."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache

from swarmhooks.calls.paths import below
from swarmhooks.calls.shell.credentials import holds_credentials
from swarmhooks.calls.shell.script import DISKS, Access
from swarmhooks.calls.site import Site
from swarmhooks.features.guard.finding import Finding
from swarmhooks.hosts.registry import all_capabilities, wirings
from swarmhooks.system.folders import config_dir, home_dir, state_dir

_OWN_SETTINGS = ".swarm/config.toml .swarm/hooks .swarm/prompts"
_SETTINGS_SUFFIXES = (".json", ".jsonc", ".toml")
_IN_HOST_HOME = ("settings.json", "hooks.json", "config.toml", "config.json", "hooks")


@cache
def _settings() -> list[str]:
    """Ours, and those through which each host calls us."""
    return " ".join([_OWN_SETTINGS, *(host.guarded for host in all_capabilities())]).split()


def check(access: Access, path: str, site: Site, *, by_shell: bool) -> Iterator[Finding]:
    place = site.below_root(path) or path
    if access.mode in ("read", "mention"):
        # The shell analysis follows what is read to see whether it is shown; a tool always shows it.
        if not by_shell and holds_credentials(path):
            yield Finding("print-token", "deny", place)
        return
    if access.mode == "write" and path.startswith(DISKS):
        yield Finding("disk-overwrite", "ask", place)
    if _is_global_git_config(path, site):
        yield Finding("global-git-config", "deny", place)
    # On Windows and macOS the user's config lies in the state folder.
    is_config = below(path, config_dir(site.env).as_posix()) == "config.toml"
    is_state = _within(path, state_dir(site.env).as_posix()) and not is_config
    # In git's folder lie the marks of the rules that the user typed.
    if is_state or ".git/swarmhooks/typed-" in path.lower():
        yield Finding("self-approval", "deny", place)
    # A variable that names a host's own folder can put its settings under any name.
    folders = (wiring.user_folder for wiring in wirings().values() if wiring.user_folder)
    homes = [site.env[variable] for variable, _, inner in folders if not inner and site.env.get(variable)]
    host_files = [f"{home}/{file}" for home in homes for file in _IN_HOST_HOME]
    folded = f"{path.lower()}/"
    holders = tuple(f"/{name.split('/')[0]}/" for name in _settings() if name.startswith("."))
    if (
        any(f"/{name}/" in folded for name in _settings())
        or (access.tree and folded.endswith(holders))
        or any(_within(path, folder) for folder in (config_dir(site.env).as_posix(), *host_files))
        or _is_linked_from_settings(path, host_files, site)
    ):
        yield Finding("config-edit", "ask", place)


def _is_linked_from_settings(path: str, host_files: list[str], site: Site) -> bool:
    """Settings are often links into a dotfiles folder. Edits to source files skip the look at the disk."""
    if not path.lower().endswith(_SETTINGS_SUFFIXES):
        return False
    own = config_dir(site.env)
    places = [f"{folder}/{name}" for folder in (*site.roots, home_dir(site.env)) for name in _settings()]
    places += [*host_files, f"{own}/config.toml"]
    places += [f"{own.parent}/{name}" for name in _settings() if name[0] != "." and "/" in name]
    targets = (os.path.realpath(place).replace("\\", "/") for place in places if os.path.exists(place))
    return any(_within(path, target) for target in targets)


def _is_global_git_config(path: str, site: Site) -> bool:
    if "git" not in path and path != site.env.get("GIT_CONFIG_GLOBAL"):
        return False
    home = home_dir(site.env).as_posix()
    xdg = site.env.get("XDG_CONFIG_HOME") or f"{home}/.config"
    own = (f"{home}/.gitconfig", f"{home}/.config/git/config", f"{xdg}/git/config")
    return path in (*own, "/etc/gitconfig", site.env.get("GIT_CONFIG_GLOBAL"))


def _within(path: str, folder: str) -> bool:
    return below(path, folder) is not None
