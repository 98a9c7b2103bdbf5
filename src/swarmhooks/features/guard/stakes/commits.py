"""Commits and stashes that nothing else would hold."""

from __future__ import annotations

import re

from swarmhooks.calls.destructive.forms import Match
from swarmhooks.calls.destructive.pushes import deleted_branches
from swarmhooks.calls.shell.git import Git, read_git
from swarmhooks.calls.shell.script import joined
from swarmhooks.features.guard.finding import Loss
from swarmhooks.features.guard.stakes.look import Look


def branches(match: Match, look: Look) -> Loss | None:
    if not (git := look.repository(match)):
        return Loss()
    if look.is_scratch(git.cwd):
        return None
    # What the same call deletes elsewhere keeps nothing.
    gits = [one for one in map(read_git, look.commands) if one]
    deleting = (one for one in gits if one.subcommand == "branch" and one.options.has("-d", "-D", "--delete"))
    local = [name for one in deleting for name in one.options.operands]
    remote = [name for one in gits if one.subcommand == "push" for name in deleted_branches(one)]
    tips = [name if name.startswith("@{") else f"refs/heads/{name}" for name in git.options.operands]
    loss = only_in(git.cwd, tips, local, look, remote) if tips else Loss()
    moves = any(one.subcommand in ("checkout", "switch", "reset") for one in gits)
    if loss and loss.number and not moves and all(_is_squashed(tip, git.cwd, look) for tip in tips):
        return None
    return loss


def _is_squashed(tip: str, folder: str, look: Look) -> bool:
    """Each file that the branch changed is just so in HEAD, as after a squash or rebase merge."""
    names = ("diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none")
    changed = look.git(folder, *names, f"HEAD...{tip}", "--")
    differing = look.git(folder, *names, "HEAD", tip, "--") if changed else None
    if not changed or differing is None:
        return False
    return set(changed.splitlines()).isdisjoint(differing.splitlines())


def left_behind(match: Match, git: Git, target: str, look: Look) -> Loss | None:
    """By moving the current branch to `target`."""
    if target in ("HEAD", "@"):
        return None
    earlier = [one for one in map(read_git, look.earlier(match)) if one]
    if any(one.subcommand == "branch" and len(one.args) == 1 and one.options.operands for one in earlier):
        return None
    branch = current_branch(match, git, look)
    if branch is None or any(one.subcommand == "commit" for one in earlier):
        return Loss()
    tip = f"refs/heads/{branch}" if branch else "HEAD"
    return only_in(git.cwd, [tip, "^" + re.sub(r"^HEAD\b", lambda _: tip, target)], [branch], look)


def only_in(
    folder: str, tips: list[str], going: list[str], look: Look, going_remotely: list[str] | None = None
) -> Loss | None:
    others = (
        *(f"--exclude={name}" for name in going if name),
        "--branches",
        *(f"--exclude=*/{name}" for name in going_remotely or ()),
        "--remotes",
        "--tags",
    )
    count = look.git(folder, "rev-list", "--count", *tips, "--not", *others, "--")
    if count is None or not count.isdecimal():
        return Loss()
    return Loss("commits", int(count)) if int(count) else None


def current_branch(match: Match, git: Git, look: Look) -> str | None:
    """As it will be when the command runs. Empty for a detached HEAD, None where it cannot be told."""
    for other in reversed([one for one in map(read_git, look.earlier(match)) if one]):
        if other.subcommand in ("checkout", "switch") and other.cwd == git.cwd and "--" not in other.args:
            names = other.options.values("-b", "-B", "-c", "-C", "--create") or other.options.operands
            if names == ["-"]:
                return None
            if len(names) == 1 and names != ["."]:
                return names[0]
    return look.git(git.cwd, "branch", "--show-current")


def stashes(match: Match, look: Look) -> Loss | None:
    if not (git := look.repository(match)):
        return Loss()
    if look.is_scratch(git.cwd):
        return None
    listed = look.git(git.cwd, "stash", "list", "--format=%gs") if git.subcommand == "stash" else None
    earlier = (one for one in map(read_git, look.earlier(match)) if one and one.subcommand == "stash")
    if listed is None or any(one.args[:1] not in (("list",), ("show",), ("apply",)) for one in earlier):
        return Loss()
    titles = listed.splitlines()
    if not titles:
        # The session's own stash is somewhere, so this may not be the folder that its shell is in.
        return Loss() if look.memory.known.stashed else None
    verb, *named = git.options.operands
    number = re.fullmatch(r"(?:stash@\{)?(\d{1,6})\}?", named[0] if named else "0")
    if verb == "clear":
        return Loss.of("stashes", titles)
    return (number and Loss.of("stashes", titles[int(number[1]) :][:1])) or Loss()


def history(match: Match, look: Look) -> Loss | None:
    command, git = match.command, look.repository(match)
    folder = git.cwd if git else command.cwd
    if command.program.startswith("bfg") and command.args[-1].endswith(".git"):
        folder = joined(folder, command.args[-1])
    if look.is_scratch(folder):
        return None
    count = look.git(folder, "rev-list", "--count", "--all")
    return Loss("history", int(count)) if count and count.isdecimal() else Loss()
