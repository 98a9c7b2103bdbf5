"""Finds a program on PATH, once, and never in the working folder, which may be a stranger's clone."""

import os
import sys
from collections.abc import Mapping

_WINDOWS_ENDINGS = (".com", ".exe", ".bat", ".cmd")
_MAX_REMEMBERED = 256
_found: dict[tuple[str, ...], str] = {}


def find_program(name: str, env: Mapping[str, str] | None = None, *further: str) -> str | None:
    """Looks in the PATH of `env`, then in `further`. `shutil.which` would try the working folder first."""
    folders = [folder.strip('"') for folder in (*os.get_exec_path(env), *further)]
    key = (name, *folders)
    if (known := _found.get(key)) and os.path.isfile(known):
        return known
    is_whole = sys.platform != "win32" or name.lower().endswith(_WINDOWS_ENDINGS)
    for folder in filter(os.path.isabs, folders):
        for ending in ("",) if is_whole else _WINDOWS_ENDINGS:
            if os.path.isfile(path := os.path.join(folder, name + ending)) and os.access(path, os.X_OK):
                if len(_found) >= _MAX_REMEMBERED:
                    _found.clear()
                _found[key] = path
                return path
    return None


def find_powershell(env: Mapping[str, str]) -> str:
    """Every Windows has the older one."""
    return "pwsh" if sys.platform != "win32" or find_program("pwsh", env) else "powershell"


def find_bash(env: Mapping[str, str]) -> str | None:
    """On Windows it is Git's. The `bash` on PATH there starts WSL, which is another machine."""
    if sys.platform != "win32":
        return find_program("bash", env)
    if (git := find_program("git", env)) is None:
        return None
    places = (os.path.normpath(f"{git}/{up}/bin/bash.exe") for up in ("../..", "../../.."))
    return next(filter(os.path.isfile, places), None)
