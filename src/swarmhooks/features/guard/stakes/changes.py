"""Uncommitted work that a git command would throw away."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import islice

from swarmhooks.calls.destructive.forms import Match
from swarmhooks.calls.destructive.removal import is_disposable
from swarmhooks.calls.shell.git import Git, read_git
from swarmhooks.calls.shell.script import Script, is_known, joined
from swarmhooks.features.guard.finding import Loss
from swarmhooks.features.guard.stakes.commits import left_behind
from swarmhooks.features.guard.stakes.files import MAX_COUNTED, files_in, holds_source
from swarmhooks.features.guard.stakes.look import Look

# Where the file's name starts in each kind of line that `git status --porcelain=v2` gives.
_NAME_AT = {"1": 8, "2": 9, "u": 10, "?": 1}


def reset(match: Match, look: Look) -> Loss | None:
    if not (git := look.repository(match)):
        return Loss()
    if look.is_scratch(git.cwd):
        return None
    target = git.options.operands[:1] if git.subcommand == "reset" else []
    changes = _at_stake(match, git, look, ())
    return changes or (left_behind(match, git, target[0], look) if target else None)


def discarded(match: Match, look: Look) -> Loss | None:
    if not (git := look.repository(match)):
        return Loss()
    options, operands = git.options, git.options.operands
    if git.subcommand == "worktree":
        folders = git.paths(operands[1:])
        losses = (in_worktree(folder, look) for folder in folders if not _is_new_worktree(folder, look))
        return None if look.is_scratch(git.cwd) else next(filter(None, losses), None)
    if look.is_scratch(git.cwd):
        return None
    paths, source = operands, options.has("-s", "--source")
    if git.subcommand == "checkout":
        paths = _checked_out(git)
        source = len(paths) < len(operands)
    elif git.subcommand in ("switch", "submodule", "checkout-index"):
        paths = []
    from_index = git.subcommand in ("checkout", "restore") and not (source or options.has("-S", "--staged"))
    return _at_stake(
        match, git, look, paths, staged=not (from_index and paths), untracked=source and bool(paths)
    )


def cleaned(match: Match, look: Look) -> Loss | None:
    if not (git := look.repository(match)):
        return Loss()
    if look.is_scratch(git.cwd):
        return None
    options = git.options
    state = _after_earlier(match, git, look, (), untracked=True)
    if state == "saved" and not options.has("-x", "-X"):
        return None
    flags = [name for name, _ in options.given if name in ("-d", "-x", "-X", "-f", "--force")]
    flags += (f"--exclude={pattern}" for pattern in options.values("-e", "--exclude"))
    listed = look.git(git.cwd, "clean", "--dry-run", *flags, "--", *options.operands)
    if listed is None:
        return Loss()
    names = [line.removeprefix("Would remove ") for line in listed.splitlines() if "Would remove " in line]
    kept = [name for name in names if _is_worth_keeping(joined(git.cwd, name).rstrip("/"), match, look)]
    return Loss.of("untracked", kept) or (Loss() if state == "changed" else None)


def in_worktree(folder: str, look: Look) -> Loss | None:
    return _changes(folder, look, (), staged=True, untracked=True)


def _is_new_worktree(folder: str, look: Look) -> bool:
    """The same call adds it."""
    gits = (git for git in map(read_git, look.commands) if git and git.args[:1] == ("add",))
    return not os.path.lexists(folder) and any(folder in git.paths(git.options.operands) for git in gits)


def _is_worth_keeping(path: str, match: Match, look: Look) -> bool:
    if is_disposable(path, look.site):
        return holds_source(path, look) is not None
    if look.is_own_work(path, match):
        return False
    # Our own state is disposable, and so is a folder that holds nothing else.
    files = list(islice(files_in([path]), MAX_COUNTED))
    theirs = (one for one in files if "/.swarm/local/" not in one and not one.endswith("/.swarm/.gitignore"))
    is_quoted = not os.path.lexists(path)
    return is_quoted or len(files) == MAX_COUNTED or any(not is_disposable(one, look.site) for one in theirs)


def _checked_out(git: Git) -> list[str]:
    options, operands = git.options, git.options.operands
    if "--" in git.args or options.has("-b", "-B", "--orphan"):
        return options.after_dashes
    first = operands[0] if operands else ""
    is_path = first[:1] in (".", ":") or "*" in first or os.path.lexists(joined(git.cwd, first))
    # With -f, one name that is both a branch and a folder switches the whole tree.
    return operands if is_path and (len(operands) > 1 or not options.has("-f", "--force")) else operands[1:]


def _at_stake(
    match: Match, git: Git, look: Look, paths: Sequence[str], *, staged: bool = True, untracked: bool = False
) -> Loss | None:
    state = _after_earlier(match, git, look, paths)
    if state == "saved":
        return None
    # A path that is not known, or not there, may stand for any change.
    named = [path.replace("\\", "/") for path in paths] if all(map(is_known, paths)) else []
    loss = _changes(git.cwd, look, named, staged=staged, untracked=untracked)
    missing = [name for name in named if not os.path.lexists(joined(git.cwd, name)) and ":" not in name]
    if not loss and missing and not look.git(git.cwd, "ls-files", "--", *missing):
        loss = _changes(git.cwd, look, (), staged=staged, untracked=False) and Loss()
    return loss or (Loss() if state == "changed" else None)


def _changes(folder: str, look: Look, paths: Sequence[str], *, staged: bool, untracked: bool) -> Loss | None:
    listing = "-uall" if untracked else "-uno"
    status = look.git(folder, "status", "--porcelain=v2", "--no-renames", listing, "--", *paths)
    if status is None:
        return Loss()
    names = []
    for line in status.splitlines():
        if line[:1] not in _NAME_AT:
            continue
        # A file that was deleted comes back, and nothing goes.
        marks = line[2:4] if staged else line[3:4]
        if line[0] in "?u" or marks.strip(".D"):
            names.append(line.split(" ", _NAME_AT[line[0]])[-1])
    return Loss.of("changes", names)


def _after_earlier(
    match: Match, git: Git, look: Look, paths: Sequence[str], *, untracked: bool = False
) -> str:
    """What the call's own earlier commands make of the tree: `saved`, `changed` or nothing."""
    places = [os.path.normpath(path) for path in git.paths(list(paths)) if is_known(path)]
    top = [*look.site.roots, os.path.normpath(git.cwd)]
    state, added = "", False
    for command in look.earlier(match):
        other = read_git(command)
        if other is None:
            written = Script(
                (command._replace(files=tuple(one for one in command.files if one.mode == "write")),)
            )
            touches = any(
                f"{path}/".startswith(f"{place}/") for path in written.writes for place in places or top
            )
            state = "changed" if touches and (not untracked or command.program == "mv") else state
        elif os.path.normpath(other.cwd) != os.path.normpath(git.cwd) or other.changes_nothing:
            continue
        elif _saves_all(other, added, untracked):
            state = "saved"
        elif _makes_changes(other):
            state = "changed"
        elif other.subcommand == "add":
            added |= other.options.has("-A", "--all") or other.options.operands == ["."]
    return state


def _saves_all(git: Git, added: bool, untracked: bool) -> bool:
    has, operands = git.options.has, git.options.operands
    if git.subcommand == "commit":
        return not operands and (added or (has("-a", "--all") and not untracked))
    whole = operands in ([], ["push"]) or operands[0] == "save"
    partly = has("-p", "--patch", "-S", "--staged") or (
        untracked and not has("-u", "--include-untracked", "-a")
    )
    return git.subcommand == "stash" and whole and not partly


def _makes_changes(git: Git) -> bool:
    operands = git.options.operands
    if git.subcommand == "stash":
        return operands[:1] in (["pop"], ["apply"], ["branch"])
    if git.subcommand == "reset" and not git.options.has("--hard"):
        return any("~" in word or "^" in word for word in operands)
    return git.subcommand in ("apply", "mv") or git.options.has("--squash", "--no-commit")
