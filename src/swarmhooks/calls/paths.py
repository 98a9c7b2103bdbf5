"""Paths as tools spell them, made absolute, and compared."""

import ntpath
import os
import re
import sys

_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
# As Git Bash, Cygwin and WSL name a drive, and Windows itself in a long path.
_DRIVE_ALIAS = re.compile(r"(?:/cygdrive|/mnt)?/([A-Za-z])(?:/|$)|[\\/]{2}[?.][\\/]([A-Za-z]):[\\/]")


def absolute(path: str, cwd: str) -> str:
    """Accepts relative paths, `~`, file URIs and either kind of slash."""
    if path[:5].lower() == "file:":
        path = _from_uri(path)
    if path[:2] in ("~", "~/", "~\\"):
        path = os.path.expanduser("~") + path[1:]
    path, cwd = with_drive(path, cwd), with_drive(cwd, cwd)
    if _DRIVE.match(path) or _DRIVE.match(cwd):
        return ntpath.normpath(ntpath.join(cwd, path))
    return os.path.normpath(os.path.join(cwd, path.replace("\\", "/")))


def is_on_windows(cwd: str) -> bool:
    return sys.platform == "win32" or bool(_DRIVE.match(cwd))


def with_drive(path: str, cwd: str) -> str:
    """On Windows, `/c/shop` is `C:/shop`."""
    if (alias := _DRIVE_ALIAS.match(path)) and is_on_windows(cwd):
        return f"{(alias[1] or alias[2]).upper()}:/{path[alias.end() :]}"
    return path


def below(path: str, folder: str) -> str | None:
    """The rest of a path that starts with the folder, with forward slashes.

    Letter case counts only where the disk holds another folder under the other spelling.
    """
    path, folder = path.replace("\\", "/") + "/", folder.replace("\\", "/").rstrip("/") + "/"
    start = path[: len(folder)]
    if start == folder or (start.lower() == folder.lower() and not _are_two(start, folder)):
        return path[len(folder) : -1]
    return None


def _are_two(one: str, other: str) -> bool:
    try:
        return not os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def is_path(value: object) -> bool:
    """Whether a file could have this name."""
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _from_uri(uri: str) -> str:
    from urllib.parse import unquote

    path = re.sub(r"^//(localhost)?(?=/)", "", uri[5:])
    path = unquote(path).replace("\0", "")
    return path[1:] if _DRIVE.match(path, 1) else path
