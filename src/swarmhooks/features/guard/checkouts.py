"""Calls that reach into the work of another checkout of the same repository."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property

from swarmhooks.calls.effects import Effects
from swarmhooks.calls.git_effects import BRINGS_WORK, GitEffect
from swarmhooks.calls.shell.script import Access, is_known
from swarmhooks.features.guard.finding import Finding
from swarmhooks.locate import place_in_repository

_RULE = "other-checkout"


class OtherCheckouts:
    """As seen from the agent's own. It looks at the disk only for a call that writes."""

    def __init__(self, effects: Effects) -> None:
        self._effects = effects
        self._root = effects.site.roots[0] if effects.site.roots else ""

    def check_write(self, access: Access, path: str) -> Iterator[Finding]:
        if access.mode in ("write", "delete") and self._own and (other := self._other(path)):
            shared = os.path.join(place_in_repository(self._root), ".swarm")
            names_folder = self._effects.call.mentions and not access.tree and os.path.isdir(path)
            if not (names_folder or _within(path, shared) or _within(path, os.path.join(other, ".git"))):
                yield Finding(_RULE, "ask", path, self._own)

    def twin_of(self, path: str) -> Iterator[str]:
        """For a file of another checkout, the same file in the agent's own, where rules have their root."""
        top, own = next(_tops(os.path.normpath(path)), None), self._top
        is_inside = top not in (own, os.path.normpath(path))  # Removing a whole worktree has its own rules.
        if top and own and is_inside and place_in_repository(top) == place_in_repository(own):
            yield os.path.normpath(os.path.join(own, os.path.relpath(path, top)))

    def check_git(self) -> Iterator[Finding]:
        """Git changes files without naming them."""
        from swarmhooks.calls.shell.git import read_git

        for command, effect in self._effects.by_command:
            if not (effect & (BRINGS_WORK | GitEffect.EDITS) and self._own):
                continue
            git = read_git(command)
            if git and (git.subcommand == "clone" or git.options.values("-h", "--help", "--dry-run")):
                continue
            folder = git.cwd if git else command.cwd
            if is_known(folder) and self._other(os.path.realpath(folder)):
                yield Finding(_RULE, "ask", command.text, self._own)

    @cached_property
    def _top(self) -> str | None:
        return next(_tops(self._root), None)

    @cached_property
    def _own(self) -> str | None:
        """The top of the agent's checkout, if that is a linked worktree."""
        top = self._top
        linked = top and os.path.isfile(os.path.join(top, ".git")) and place_in_repository(top) != top
        return top if linked else None

    def _other(self, path: str) -> str | None:
        """Worktrees may lie inside each other, so the nearest one decides."""
        for top in _tops(os.path.normpath(path)):
            if top == self._own:
                return None
            if place_in_repository(top) == place_in_repository(self._own or ""):
                return None if os.path.realpath(top) == self._own else top
        return None


def _tops(path: str) -> Iterator[str]:
    while os.path.isabs(path) and path != os.path.dirname(path):
        if os.path.lexists(os.path.join(path, ".git")):
            yield path
        path = os.path.dirname(path)


def _within(path: str, folder: str) -> bool:
    return os.path.join(os.path.normpath(path), "").startswith(os.path.join(folder, ""))
