"""Commands that destroy work. The guard decides what follows from each; the log only names the risk."""

from swarmhooks.calls.destructive import force_push, git_cleanup, removal
from swarmhooks.calls.shell.git import read_git
from swarmhooks.calls.shell.script import Command
from swarmhooks.calls.site import Site

_BY_GIT = (
    force_push.forces,
    git_cleanup.resets_hard,
    git_cleanup.cleans,
    git_cleanup.discards,
    git_cleanup.deletes_unmerged_branch,
    git_cleanup.drops_stash,
)


def destroys(command: Command, site: Site) -> bool:
    if git := read_git(command):
        return not git.changes_nothing and any(test(git, site) for test in _BY_GIT)
    return removal.removes_work(command, site)
