"""Paths as tools spell them, made absolute without touching the disk."""

import ntpath
import os
import re

_DRIVE = re.compile(r"[A-Za-z]:[\\/]")


def absolute(path: str, cwd: str) -> str:
    """Accepts relative paths, `~`, file URIs and either kind of slash."""
    if path[:5].lower() == "file:":
        path = _from_uri(path)
    if path[:2] in ("~", "~/", "~\\"):
        path = os.path.expanduser("~") + path[1:]
    if _DRIVE.match(path) or _DRIVE.match(cwd):
        return ntpath.normpath(ntpath.join(cwd, path))
    return os.path.normpath(os.path.join(cwd, path.replace("\\", "/")))


def is_path(value: object) -> bool:
    """Whether a file could have this name."""
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _from_uri(uri: str) -> str:
    from urllib.parse import unquote

    path = re.sub(r"^//(localhost)?(?=/)", "", uri[5:])
    path = unquote(path).replace("\0", "")
    return path[1:] if _DRIVE.match(path, 1) else path
