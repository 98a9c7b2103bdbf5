"""A change to the git settings that every repository on the machine shares."""

from swarmhooks.calls.shell.git import read_git
from swarmhooks.calls.shell.script import Command, joined
from swarmhooks.calls.site import Site


def writes_global_config(command: Command, site: Site) -> bool:
    """Writing the file itself is caught by its path, whichever tool does it."""
    git = read_git(command)
    if not (git and git.subcommand == "config" and git.writes_config) or git.options.values("-h", "--help"):
        return False
    from swarmhooks.calls.destructive.removal import is_disposable

    moved = command.variables.get("GIT_CONFIG_GLOBAL") or command.variables.get("HOME") or ()
    scratch = moved and all(is_disposable(joined(command.cwd, path), site) for path in moved)
    return git.options.has("--system") or (git.options.has("--global") and not scratch)
