"""A push that may overwrite the remote's history."""

from swarmhooks.calls.shell.git import Git
from swarmhooks.calls.site import Site


def forces(git: Git, site: Site) -> bool:
    if git.subcommand not in ("push", "send-pack"):
        return False
    remote_settings = [
        (key.rpartition(".")[2], value) for key, value in git.settings.items() if key.startswith("remote.")
    ]
    refspecs = git.options.operands + [value for key, value in remote_settings if key == "push"]
    return (
        git.options.has("-f", "--force-with-lease", "--mirror")
        or any(refspec.startswith("+") for refspec in refspecs)
        or any(key == "mirror" and value != "false" for key, value in remote_settings)
    )
