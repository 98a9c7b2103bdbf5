"""Looks behind the aliases in the user's git config."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from itertools import islice

from swarmhooks.calls.shell import analyse
from swarmhooks.calls.shell.git import read_git
from swarmhooks.calls.shell.script import Script, is_known
from swarmhooks.calls.site import Site

MAX_LOOKUPS = 3
# No alias can hide these, which spares nearly every command a look at the config.
_BUILT_INS = """add am apply bisect blame branch cat-file check-ignore checkout cherry-pick clean clone
    commit config describe diff fetch for-each-ref format-patch gc grep help init log ls-files ls-remote
    ls-tree merge merge-base mv pull push rebase reflog remote reset restore rev-list rev-parse revert rm
    shortlog show show-ref stash status submodule switch symbolic-ref tag version worktree""".split()


def expand_aliases(script: Script, site: Site) -> Iterator[Script]:
    calls = (
        read_git(command) for command in script.commands if command.program == "git" and not command.wraps
    )
    unknown = (git for git in calls if git and git.subcommand not in _BUILT_INS and is_known(git.subcommand))
    for git in islice(unknown, MAX_LOOKUPS):
        key = f"alias.{git.subcommand}"
        if alias := site.git(git.cwd, "config", "--get", key):
            spelled_out = shlex.join(("git", "-c", f"{key}={alias}", git.subcommand, *git.args))
            yield analyse(spelled_out, cwd=git.cwd, env=site.env)
