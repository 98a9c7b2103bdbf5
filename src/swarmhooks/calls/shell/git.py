"""Reads a git command line."""

from __future__ import annotations

import re
from typing import NamedTuple

from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import UNKNOWN, Command, joined

_GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"
_VALUED = {
    "push": "-o --push-option --repo --receive-pack --exec",
    "clean": "-e --exclude",
    "checkout": "-b -B --orphan --pathspec-from-file",
    "switch": "-c -C --create --force-create --orphan",
    "restore": "-s --source --pathspec-from-file",
    "branch": "-u --set-upstream-to --sort --format --points-at",
    "stash": "-m --message",
    "config": "-f --file --blob -t --type --default --comment --value --url",
    "rebase": "-x --exec --onto -s -X",
    "commit": "-m --message -F --file -C -c --author --date",
    "grep": "-e -f -A -B -C -m",
    "log": "-n -S -G -L --grep --author --since --until",
}
_EXCLUDES = re.compile(r":/?[!^]|:\([^)]*exclude")
_CONFIG_WRITES = ("--add", "--unset", "--unset-all", "--replace-all", "--rename-section", "--remove-section")
_CONFIG_READS = ("-l", "--list", "--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color")
_CONFIG_VERBS = ("set", "unset", "edit", "rename-section", "remove-section")


class Git(NamedTuple):
    subcommand: str
    args: tuple[str, ...]
    options: Options
    cwd: str
    settings: dict[str, str]
    """From `-c`, by lower-case key."""

    @property
    def changes_nothing(self) -> bool:
        return bool(self.options.values("-h", "--help")) or self.options.has("-n", "--dry-run")

    def paths(self, pathspecs: list[str]) -> list[str]:
        included = (spec for spec in pathspecs if not _EXCLUDES.match(spec))
        return [joined(self.cwd, re.sub(r"^:(\([^)]*\)|/)", "", spec) or ".") for spec in included]

    @property
    def writes_config(self) -> bool:
        options, operands = self.options, self.options.operands
        if options.values(*_CONFIG_READS) or operands[:1] in (["get"], ["list"]):
            return False
        changes = options.has("-e", "--edit", *_CONFIG_WRITES)
        return changes or len(operands) > 1 or any(verb in operands for verb in _CONFIG_VERBS)

    @property
    def restores_work_tree(self) -> bool:
        has = self.options.has
        return self.subcommand == "restore" and (has("-W", "--worktree") or not has("-S", "--staged"))

    @property
    def overwritten(self) -> list[str]:
        """The paths that checkout or restore is sure to replace in the work tree."""
        options = self.options
        if self.restores_work_tree:
            return self.paths(options.operands)
        if self.subcommand == "checkout" and not options.values("-b", "-B", "--orphan"):
            return self.paths(options.after_dashes or options.operands[1:])
        return []


def read_git(command: Command) -> Git | None:
    """A program named by an unknown variable may well be git."""
    program = command.program
    if program.startswith("git-"):
        return read_git(command._replace(argv=("git", program[4:], *command.args)))
    if program not in ("git", "hub", UNKNOWN):
        return None
    own = Options(command.args, _GLOBAL_VALUED, in_order=True)
    if not own.operands or own.values("-h", "--help", "--version"):
        return None
    cwd = command.cwd
    for folder in own.values("-C"):
        cwd = joined(cwd, folder)
    settings = {key.lower(): value for key, _, value in (pair.partition("=") for pair in own.values("-c"))}
    subcommand, *args = own.operands
    return Git(subcommand, tuple(args), Options(args, _VALUED.get(subcommand, "")), cwd, settings)
