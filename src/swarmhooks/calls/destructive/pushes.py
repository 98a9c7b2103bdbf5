"""Pushes that may overwrite or delete the remote's history."""

from swarmhooks.calls.shell.git import Git
from swarmhooks.calls.site import Site


def forces(git: Git, site: Site) -> bool:
    return git.options.has("--force-with-lease") or forces_blindly(git)


def forces_blindly(git: Git) -> bool:
    """Each of these overrides a lease."""
    flags = (name for name, _ in git.options.given)
    return (
        any(flag == "-f" or (len(flag) > 3 and "--force".startswith(flag)) for flag in flags)
        or git.options.has("--mirror")
        or any(refspec.startswith("+") for refspec in git.options.operands + _configured(git, "push"))
        or any(value != "false" for value in _configured(git, "mirror"))
    )


def deletes(git: Git, site: Site) -> bool:
    return bool(deleted_branches(git))


def deleted_branches(git: Git) -> list[str]:
    refspecs = git.options.operands[1:]
    if not git.options.has("-d", "--delete"):
        refspecs = [refspec for refspec in refspecs if refspec.startswith(":") and refspec != ":"]
    return [branch_of(refspec) for refspec in refspecs]


def branch_of(refspec: str) -> str:
    """The one on the remote."""
    return refspec.rpartition(":")[2].removeprefix("refs/").removeprefix("heads/")


def _configured(git: Git, name: str) -> list[str]:
    settings = git.settings.items()
    return [value for key, value in settings if key.startswith("remote.") and key.endswith(f".{name}")]
