"""Finds the project that a folder belongs to. The thin client uses this, so it imports only `os`."""

import os


def find_project(start: str) -> tuple[str, str] | None:
    """(the folder that holds .swarm/, the folder the agent works in). They differ in a git worktree."""
    folder = os.path.realpath(start)
    below: list[str] = []
    while True:
        if os.path.isdir(os.path.join(folder, ".swarm")):
            return folder, folder
        below.append(folder)
        if main := _main_checkout(folder):
            for candidate in below:
                twin = os.path.normpath(os.path.join(main, os.path.relpath(candidate, folder)))
                if os.path.isdir(os.path.join(twin, ".swarm")):
                    return twin, candidate
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def _main_checkout(folder: str) -> str | None:
    """Follows a linked worktree's .git file, provided that the repository points back at it."""
    marker = os.path.join(folder, ".git")
    if not os.path.isfile(marker):
        return None
    try:
        private = os.path.join(folder, _first_line(marker).removeprefix("gitdir:").strip())
        back = os.path.join(private, _first_line(os.path.join(private, "gitdir")))
        common = os.path.realpath(os.path.join(private, _first_line(os.path.join(private, "commondir"))))
        genuine = os.path.samefile(back, marker) and os.path.realpath(private).startswith(common + os.sep)
    except (OSError, ValueError):
        return None
    return os.path.dirname(common) if genuine else None


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(8192)).strip()
