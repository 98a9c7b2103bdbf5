"""The questions that one call may put to git and the disk."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from swarmhooks.calls.destructive.forms import Match
from swarmhooks.calls.shell.git import Git, read_git
from swarmhooks.calls.shell.script import Command, is_known
from swarmhooks.calls.site import Site
from swarmhooks.features.guard.memory import Memory
from swarmhooks.locate import repository_of

MAX_QUESTIONS = 30
_ELSEWHERE = ("--git-dir", "--work-tree")


class Look:
    def __init__(self, commands: Sequence[Command], site: Site, memory: Memory) -> None:
        self.commands, self.site, self.memory = commands, site, memory
        self._answers: dict[tuple[str, ...], str | None] = {}

    def git(self, folder: str, *args: str) -> str | None:
        """None where git cannot say."""
        question = (folder, *args)
        if question not in self._answers and len(self._answers) < MAX_QUESTIONS:
            can_ask = is_known("".join(question)) and os.path.isdir(folder)
            self._answers[question] = self.site.git(*question) if can_ask else None
        return self._answers.get(question)

    def repository(self, match: Match) -> Git | None:
        """The git command, unless it works on a repository that its folder does not tell."""
        command = match.command
        moved = any(word.startswith(_ELSEWHERE) for word in command.args) or any(
            name in command.variables for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        )
        return None if moved or command.in_container else read_git(command)

    def earlier(self, match: Match) -> Iterator[Command]:
        for command in self.commands:
            if command is match.command:
                return
            yield command

    def is_scratch(self, folder: str) -> bool:
        """A repository in a temporary folder that is neither the project nor one of its worktrees."""
        from swarmhooks.calls.destructive.removal import is_temporary

        return is_temporary(folder, self.site) and not self.is_ours(folder)

    def is_ours(self, folder: str) -> bool:
        found = repository_of(os.path.realpath(folder))
        ours = (own[0] for root in self.site.roots if (own := repository_of(root)))
        return found is not None and os.path.realpath(found[0]) in map(os.path.realpath, ours)

    def is_own_work(self, path: str, match: Match | None = None) -> bool:
        """The session made it or a folder above it, in an earlier call or earlier in this one."""
        path, known = os.path.realpath(path), self.memory.known
        before = list(self.earlier(match)) if match else []
        if any(within(new, path) or within(path, new) for new in _moved_to(before)):
            return False
        if os.path.lexists(path):
            return any(within(path, made) for made in known.created)
        from swarmhooks.calls.making import made_by

        made = [os.path.realpath(one) for command in before for one in made_by(command)]
        if path in known.missing or any(within(one, path) for one in made):
            return True
        return any(within(path, one) and not os.path.lexists(one) for one in made) or any(
            within(path, one) for one in known.created
        )


def within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _moved_to(commands: Sequence[Command]) -> Iterator[str]:
    for command in commands:
        if command.program == "mv" or command.args[:1] == ("mv",):
            yield from (os.path.realpath(one.spelled) for one in command.files if one.mode == "write")
