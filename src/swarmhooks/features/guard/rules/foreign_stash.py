"""All the worktrees of a repository share one list of stashes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from swarmhooks.calls.shell.git import read_git
from swarmhooks.calls.shell.script import Script, is_known
from swarmhooks.calls.site import Site
from swarmhooks.features.guard.finding import Finding

MAX_LOOKS = 5
_ADDING: tuple[list[str], ...] = ([], ["push"], ["save"])
_TAKING = {"pop": 1, "apply": 1, "branch": 2}
"""Which operand names the stash."""


def check(script: Script, site: Site) -> Iterator[Finding]:
    wrote, pushes, taken, looks = False, 0, 0, 0
    for command in script.commands:
        git = read_git(command)
        if not (git and git.subcommand == "stash") or git.changes_nothing or not is_known(git.cwd):
            wrote = wrote or (not pushes and any(map(site.below_root, Script((command,)).writes)))
            continue
        operands = git.options.operands
        if (looks := looks + 1) > MAX_LOOKS:
            return
        if operands[:1] in _ADDING or operands == git.options.after_dashes:
            # With nothing to save no stash is made, and the pop that follows takes someone else's.
            untracked = "-unormal" if git.options.has("-u", "--include-untracked", "-a", "--all") else "-uno"
            if wrote or site.git(git.cwd, "status", "--porcelain", untracked) != "":
                pushes += 1
        elif operands[0] in _TAKING:
            name = next(iter(operands[_TAKING[operands[0]] :]), "0")
            if numbered := re.fullmatch(r"(\d{1,6})|stash@\{(\d{1,6})\}", name):
                number = int(numbered[1] or numbered[2]) - pushes
                name = f"stash@{{{number + taken}}}" if number >= 0 else ""
            if operands[0] != "apply":
                taken += not pushes
                pushes -= bool(pushes)
            if name and is_known(name) and (owner := _owner(name, git.cwd, site)):
                yield Finding("foreign-stash", "ask", command.text, owner)


def _owner(stash: str, folder: str, site: Site) -> str | None:
    """The other worktree that is on the branch, or the bare commit, where the stash was made."""
    listed = (site.git(folder, "worktree", "list", "--porcelain") or "").split("\n\n")
    if len(listed) < 2:
        return None
    about = site.git(folder, "log", "-1", "--format=%P%n%s", "--end-of-options", stash, "--") or ""
    made = re.match(r"(\w+) .*\n(?:WIP on|On) ([^:]+):", about)
    if not made:
        return None
    marks = {f"HEAD {made[1]}", "detached"} if made[2] == "(no branch)" else {f"branch refs/heads/{made[2]}"}
    entries = (entry.split("\n") for entry in listed)
    owners = [lines[0].removeprefix("worktree ") for lines in entries if marks.issubset(lines)]
    own = os.path.realpath(site.git(folder, "rev-parse", "--show-toplevel") or folder) if owners else ""
    return None if own in map(os.path.realpath, owners) else next(iter(owners), None)
