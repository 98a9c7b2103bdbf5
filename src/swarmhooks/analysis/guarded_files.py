"""Files that are guarded in every project."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from swarmhooks.analysis.finding import Finding
from swarmhooks.analysis.shell.credentials import holds_credentials
from swarmhooks.analysis.shell.script import Access
from swarmhooks.calls.site import Site
from swarmhooks.config.folders import config_dir, home_dir, state_dir

# Our own settings, and those through which each host calls us, in a project or a home folder.
_SETTINGS_PATHS = """
    .swarm/config.toml .swarm/hooks .swarm/prompts
    .claude/settings.json .claude/settings.local.json
    .codex/hooks.json .codex/config.toml
    .github/hooks .copilot/hooks .copilot/config.json .copilot/settings.json
    .github/copilot/settings.json .github/copilot/settings.local.json
    .gemini/settings.json
    .opencode/plugin .opencode/plugins .opencode/opencode-swarm.json opencode.json opencode.jsonc
    opencode/plugin opencode/plugins opencode/opencode-swarm.json
    .openharness/hooks
""".split()
_SETTINGS = re.compile(rf"/(?:{'|'.join(map(re.escape, _SETTINGS_PATHS))})(?:/|$)", re.I)
_SETTINGS_SUFFIXES = (".json", ".jsonc", ".toml")
_SETTINGS_FOLDERS = re.compile(r"/\.(?:swarm|claude|codex|github|copilot|gemini|opencode|openharness)$", re.I)
_HOST_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME")
_HOST_FILES = ("settings.json", "hooks.json", "config.toml", "config.json", "hooks")


def check(access: Access, path: str, site: Site, *, by_shell: bool) -> Iterator[Finding]:
    place = site.below_root(path) or path
    if access.mode in ("read", "mention"):
        # The shell analysis follows what is read to see whether it is shown; a tool always shows it.
        if not by_shell and holds_credentials(path):
            yield Finding("print-token", "deny", place)
        return
    if _is_global_git_config(path, site):
        yield Finding("global-git-config", "deny", place)
    if _within(path, state_dir(site.env).as_posix()):
        yield Finding("self-approval", "deny", place)
    host_files = [
        f"{site.env[name]}/{file}" for name in _HOST_HOMES if site.env.get(name) for file in _HOST_FILES
    ]
    if (
        _SETTINGS.search(path)
        or (access.tree and _SETTINGS_FOLDERS.search(path))
        or any(_within(path, folder) for folder in (config_dir(site.env).as_posix(), *host_files))
        or _is_linked_from_settings(path, host_files, site)
    ):
        yield Finding("config-edit", "ask", place)


def _is_linked_from_settings(path: str, host_files: list[str], site: Site) -> bool:
    """Settings are often links into a dotfiles folder. Edits to source files skip the look at the disk."""
    if not path.lower().endswith(_SETTINGS_SUFFIXES):
        return False
    own = config_dir(site.env)
    places = [f"{folder}/{name}" for folder in (*site.roots, home_dir(site.env)) for name in _SETTINGS_PATHS]
    places += [*host_files, f"{own}/config.toml"]
    places += [
        f"{own.parent}/opencode/{name}" for name in ("opencode.json", "opencode.jsonc", "opencode-swarm.json")
    ]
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
    return f"{path}/".startswith(f"{folder}/")
