"""What git, and the tools that drive it or apply patches, do to a work tree."""

from __future__ import annotations

from enum import Enum, auto

from swarmhooks.analysis.shell.git import Git, read_git
from swarmhooks.analysis.shell.options import Options
from swarmhooks.analysis.shell.script import Command


class GitEffect(Enum):
    READS = auto()
    FETCHES = auto()
    PUBLISHES = auto()
    RECORDS = auto()
    """Changes the index or the refs, and no file."""
    CHECKS_OUT = auto()
    """Makes the files those of another commit, which becomes HEAD unless there is a conflict."""
    REPLACES = auto()
    """Leaves uncommitted text that the command line does not hold."""
    PATCHES = auto()

    @property
    def changes_files(self) -> bool:
        return self in (GitEffect.CHECKS_OUT, GitEffect.REPLACES, GitEffect.PATCHES)


# A program with up to two operands. The longest that fits decides.
_COMMANDS = {
    GitEffect.READS: {
        "git": "status, log, diff, show, blame, grep, rev-parse, ls-files, stash list, stash show, "
        "bisect log, bisect view, bisect visualize, bisect terms",
    },
    GitEffect.FETCHES: {"git": "fetch, ls-remote"},
    GitEffect.PUBLISHES: {"git": "push"},
    GitEffect.RECORDS: {"git": "add, commit, branch, stash drop, stash clear, stash create, stash store"},
    GitEffect.CHECKS_OUT: {
        "git": "checkout, switch, pull, merge, rebase, revert, cherry-pick, am, bisect, pr checkout, "
        "subtree add, subtree pull, subtree merge, svn rebase",
        "gh": "co, pr checkout, pr co, repo sync",
        "glab": "mr checkout",
        "gt": "checkout, co, get, sync, restack, up, down",
    },
    GitEffect.REPLACES: {
        "git": "restore, reset, stash, clone, read-tree, checkout-index, merge-file, mergetool, rerere, "
        "sparse-checkout, submodule update, submodule add, lfs pull, lfs checkout",
        "jj": "new, edit, next, prev, rebase, restore, abandon, undo",
        "quilt": "push, pop",
        "stg": "push, pop, goto, pull, rebase, import",
    },
    GitEffect.PATCHES: {"git": "apply", "patch": ""},
}
_EFFECTS = {
    (program, *words.split()): effect
    for effect, programs in _COMMANDS.items()
    for program, listed in programs.items()
    for words in listed.split(",")
}
_PROGRAMS = frozenset(words[0] for words in _EFFECTS)
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create")


def git_effect(command: Command) -> GitEffect | None:
    """None for any other command."""
    if git := read_git(command):
        return _by_options(git, _look_up("git", git.subcommand, *git.options.operands[:1]))
    if command.program not in _PROGRAMS:
        return None
    options = Options(command.args, "-R --repo")
    effect = _look_up(command.program, *options.operands[:2])
    return GitEffect.READS if effect and options.has("--dry-run") else effect


def _look_up(*words: str) -> GitEffect | None:
    return _EFFECTS.get(words) or _EFFECTS.get(words[:2]) or _EFFECTS.get(words[:1])


def _by_options(git: Git, effect: GitEffect | None) -> GitEffect | None:
    options = git.options
    match git.subcommand:
        case "apply" if options.has("--check", "--stat", "--numstat", "--summary", "--cached"):
            return effect if options.has("--apply") else GitEffect.READS
        case "checkout" | "switch" if options.values(*_NEW_BRANCH) and not options.operands:
            return GitEffect.RECORDS
        case "checkout" if not options.values(*_NEW_BRANCH) and (git.overwritten or options.has("-p", "-m")):
            return GitEffect.REPLACES
        case "restore" if not git.restores_work_tree:
            return GitEffect.RECORDS
        case "reset" if not options.has("--hard", "--merge", "--keep"):
            return GitEffect.RECORDS
        case "merge" | "pull" | "cherry-pick" | "revert" if options.has("--squash", "--no-commit", "-n"):
            return GitEffect.REPLACES
    return effect
