"""Files that are guarded in every project."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.analysis.finding import Finding, Site
from swarmhooks.analysis.shell.credentials import holds_credentials
from swarmhooks.analysis.shell.script import Access
from swarmhooks.config.folders import config_dir, home_dir, state_dir

# Our own settings, and those through which each host calls us, in a project or a home folder.
_SETTINGS = re.compile(
    r"""/(?: \.swarm/(?:config\.toml|hooks|prompts)
    | \.claude/settings(?:\.local)?\.json
    | \.codex/(?:hooks\.json|config\.toml)
    | \.(?:github|copilot)/hooks | \.copilot/(?:config|settings)\.json
    | \.github/copilot/settings(?:\.local)?\.json
    | \.gemini/settings\.json
    | \.?opencode/(?:plugins?|opencode-swarm\.json) | opencode\.jsonc?
    | \.openharness/hooks
    )(?:/|$)""",
    re.X | re.I,
)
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
    host_files = (
        f"{site.env[name]}/{file}" for name in _HOST_HOMES if site.env.get(name) for file in _HOST_FILES
    )
    if (
        _SETTINGS.search(path)
        or (access.tree and _SETTINGS_FOLDERS.search(path))
        or any(_within(path, folder) for folder in (config_dir(site.env).as_posix(), *host_files))
    ):
        yield Finding("config-edit", "ask", place)


def _is_global_git_config(path: str, site: Site) -> bool:
    if "git" not in path and path != site.env.get("GIT_CONFIG_GLOBAL"):
        return False
    home = home_dir(site.env).as_posix()
    xdg = site.env.get("XDG_CONFIG_HOME") or f"{home}/.config"
    own = (f"{home}/.gitconfig", f"{home}/.config/git/config", f"{xdg}/git/config")
    return path in (*own, "/etc/gitconfig", site.env.get("GIT_CONFIG_GLOBAL"))


def _within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")
