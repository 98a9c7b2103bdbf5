"""The user's own folders, which hold what a repository must not control."""

import hashlib
import os
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

_APP = "swarmhooks"


def home_dir(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def config_dir(env: Mapping[str, str]) -> Path:
    return _folder(env.get("XDG_CONFIG_HOME"), env.get("HOME"), ".config", "user_config_path")


def state_dir(env: Mapping[str, str]) -> Path:
    return _folder(env.get("XDG_STATE_HOME"), env.get("HOME"), ".local/state", "user_state_path")


def cache_dir(env: Mapping[str, str]) -> Path:
    return _folder(env.get("XDG_CACHE_HOME"), env.get("HOME"), ".cache", "user_cache_path")


def project_state_dir(env: Mapping[str, str], root: Path) -> Path:
    """What the user keeps about one project: trust, approvals, the last valid config."""
    return _project_folder(state_dir(env), root)


@lru_cache(maxsize=256)
def _project_folder(state: Path, root: Path) -> Path:
    return state / "projects" / hashlib.sha256(os.fsencode(root)).hexdigest()[:24]


@lru_cache(maxsize=256)
def _folder(override: str | None, home: str | None, below_home: str, platform_default: str) -> Path:
    # platformdirs reads this process's environment, which in the resident process is not the caller's.
    if override and os.path.isabs(override):
        return Path(override, _APP)
    if home and sys.platform == "linux":
        return Path(home, below_home, _APP)
    import platformdirs

    return Path(getattr(platformdirs, platform_default)(_APP, appauthor=False))
