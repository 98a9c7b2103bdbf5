"""What git, and the tools that drive it or apply patches, do to a work tree."""

from __future__ import annotations

import re
from enum import Flag, auto
from typing import TYPE_CHECKING

from swarmhooks.calls.shell.script import Command

if TYPE_CHECKING:
    from swarmhooks.calls.shell.git import Git


class GitEffect(Flag):
    NONE = 0
    READS = auto()
    FETCHES = auto()
    PUBLISHES = auto()
    RECORDS = auto()
    """Changes the index or the refs, and no file."""
    EDITS = auto()
    """Changes files as the agent itself says."""
    CHECKS_OUT = auto()
    """Makes the files those of another commit, which becomes HEAD unless there is a conflict."""
    REPLACES = auto()
    """Leaves uncommitted text that the command line does not hold."""


BRINGS_WORK = GitEffect.CHECKS_OUT | GitEffect.REPLACES

# A program with up to two operands. The longest that fits decides.
_COMMANDS = {
    GitEffect.READS: {
        "git": "status, log, diff, show, blame, grep, rev-parse, ls-files, stash list, stash show, "
        "bisect log, bisect view, bisect visualize, bisect terms",
    },
    GitEffect.FETCHES: {"git": "fetch, ls-remote"},
    GitEffect.FETCHES | GitEffect.CHECKS_OUT: {"git": "pull"},
    GitEffect.FETCHES | GitEffect.REPLACES: {"git": "clone"},
    GitEffect.EDITS: {"git": "clean"},
    GitEffect.PUBLISHES: {"git": "push"},
    GitEffect.RECORDS: {"git": "add, commit, branch, stash drop, stash clear, stash create, stash store"},
    GitEffect.CHECKS_OUT: {
        "git": "checkout, switch, merge, rebase, revert, cherry-pick, am, bisect, pr checkout, "
        "subtree add, subtree pull, subtree merge, svn rebase",
        "gh": "co, pr checkout, pr co, repo sync",
        "glab": "mr checkout",
        "gt": "checkout, co, get, sync, restack, up, down",
    },
    GitEffect.REPLACES: {
        "git": "restore, reset, stash, apply, read-tree, checkout-index, merge-file, mergetool, rerere, "
        "sparse-checkout, submodule update, submodule add, lfs pull, lfs checkout",
        "jj": "new, edit, next, prev, rebase, restore, abandon, undo",
        "quilt": "push, pop",
        "stg": "push, pop, goto, pull, rebase, import",
        "patch": "",
    },
}
_EFFECTS = {
    (program, *words.split()): effect
    for effect, programs in _COMMANDS.items()
    for program, listed in programs.items()
    for words in listed.split(",")
}
_PROGRAMS = frozenset(words[0] for words in _EFFECTS)
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create")


def git_effect(command: Command, line: str) -> GitEffect:
    """`line` is the whole command line, which may spell out a patch."""
    from swarmhooks.calls.shell.git import read_git
    from swarmhooks.calls.shell.options import Options

    if git := read_git(command):
        effect = _by_options(git, _look_up("git", git.subcommand, *git.options.operands[:1]))
        if git.subcommand in ("show", "cat-file") and any(one.mode == "write" for one in command.files):
            return effect | GitEffect.REPLACES
    elif command.program in _PROGRAMS:
        options = Options(command.args, "-R --repo")
        effect = (
            GitEffect.READS if options.has("--dry-run") else _look_up(command.program, *options.operands[:2])
        )
    else:
        return GitEffect.NONE
    patches = git.subcommand == "apply" if git else command.program == "patch"
    return GitEffect.EDITS if patches and effect & BRINGS_WORK and re.search(r"@@ -\d", line) else effect


def _look_up(*words: str) -> GitEffect:
    return _EFFECTS.get(words) or _EFFECTS.get(words[:2]) or _EFFECTS.get(words[:1], GitEffect.NONE)


def _by_options(git: Git, effect: GitEffect) -> GitEffect:
    options = git.options
    match git.subcommand:
        case "apply" if options.has("--check", "--stat", "--numstat", "--summary", "--cached"):
            return effect if options.has("--apply") else GitEffect.READS
        case "branch" if not options.operands or options.has("-l", "--list", "--contains", "--merged"):
            return GitEffect.READS
        case "checkout" | "switch" if options.values(*_NEW_BRANCH) and not options.operands:
            return GitEffect.RECORDS
        case "checkout" if not options.values(*_NEW_BRANCH) and (git.overwritten or options.has("-p", "-m")):
            return GitEffect.REPLACES
        case "restore" if not git.restores_work_tree:
            return GitEffect.RECORDS
        case "reset" if not options.has("--hard", "--merge", "--keep"):
            return GitEffect.RECORDS
        case "merge" | "pull" | "cherry-pick" | "revert" if options.has("--squash", "--no-commit", "-n"):
            return effect | GitEffect.REPLACES
    return effect
