"""Git commands that throw away work which no commit holds."""

import os

from swarmhooks.calls.shell.git import Git
from swarmhooks.calls.site import Site


def resets_hard(git: Git, site: Site) -> bool:
    if git.subcommand == "read-tree":
        return git.options.has("--reset") and git.options.has("-u")
    return git.subcommand == "reset" and git.options.has("--hard")


def cleans(git: Git, site: Site) -> bool:
    unguarded = git.settings.get("clean.requireforce") in ("false", "0", "no", "off")
    return git.subcommand == "clean" and (unguarded or git.options.has("-f", "--force"))


def discards(git: Git, site: Site) -> bool:
    options = git.options
    forced = options.has("-f") or bool(options.values("--force"))
    match git.subcommand, options.operands[:1]:
        case "checkout" | "restore", _ if options.has("--ours", "--theirs") and not forced:
            # Taking one side of a conflict is how a merge is finished. With no conflict it only discards.
            return not site.git(git.cwd, "ls-files", "--unmerged")
        case "checkout", _:
            from_list = options.has("--pathspec-from-file", "-p", "--patch")
            return forced or from_list or bool(git.overwritten) or _checks_out_a_path(git, site)
        case "restore", _:
            return git.restores_work_tree and bool(options.operands or options.given)
        case "switch", _:
            return forced or options.has("--discard-changes")
        case "rm", _ if forced and not options.has("--cached"):
            from swarmhooks.calls.destructive.removal import is_disposable

            return not all(is_disposable(path, site) for path in git.paths(options.operands))
        case ("checkout-index", _) | ("worktree", ["remove"]) | ("submodule", ["deinit"]):
            return forced
    return False


def deletes_unmerged_branch(git: Git, site: Site) -> bool:
    options = git.options
    forced = options.has("-D") or (options.has("-d", "--delete") and options.has("-f", "--force"))
    return git.subcommand == "branch" and forced and not options.has("-r", "--remotes")


def _checks_out_a_path(git: Git, site: Site) -> bool:
    """`git checkout NAME` switches when NAME is a branch, and otherwise overwrites the file."""
    options = git.options
    if len(options.operands) != 1 or "--" in git.args or options.has("-b", "-B", "--orphan", "-t", "--track"):
        return False
    name = options.operands[0]
    if name.startswith((".", ":")) or "*" in name or "?" in name:
        return True
    if not os.path.lexists(git.paths([name])[0]):
        return False
    return not site.git(git.cwd, "for-each-ref", f"refs/*/{name}", f"refs/remotes/*/{name}")
