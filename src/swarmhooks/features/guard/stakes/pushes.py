"""Which of the remote's branches a push overwrites or deletes."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase

from swarmhooks.calls.destructive.forms import Match
from swarmhooks.calls.destructive.pushes import branch_of, deleted_branches, forces_blindly
from swarmhooks.calls.shell.git import Git, read_git
from swarmhooks.calls.shell.script import UNKNOWN, is_known
from swarmhooks.features.guard.finding import Finding, Loss
from swarmhooks.features.guard.stakes.commits import current_branch
from swarmhooks.features.guard.stakes.look import Look

_USUAL_DEFAULTS = ["main", "master"]
_EVERY_BRANCH = "*"


def forced(match: Match, look: Look) -> Iterator[Finding]:
    git, text = read_git(match.command), match.command.text
    if git is None or forces_blindly(git):
        yield Finding("force-push", "deny", text)
        return
    remote, branches = _remote(git), _destinations(match, git, look)
    if defaults := _defaults_among(branches, remote, git.cwd, look):
        yield Finding("force-push", "deny", text, loss=Loss.of("default branch", defaults))
        return
    known = [branch for branch in branches if is_known(branch)]
    repository = look.git(git.cwd, "rev-parse", "--path-format=absolute", "--git-common-dir")
    leases = [f"{branch} {remote} {repository}" for branch in known]
    if known != branches or not look.memory.known.leases.issuperset(leases):
        look.memory.note_lease(leases)
        yield Finding("lease-push", "ask", text, loss=Loss.of("remote commits", known) or Loss())


def default_branch(match: Match, look: Look) -> Loss | None:
    command = match.command
    if git := read_git(command):
        defaults = _defaults_among(deleted_branches(git), _remote(git), git.cwd, look)
    else:
        named = [word.partition("/refs/heads/")[2] for word in command.args]
        defaults = _defaults_among(named, "origin", command.cwd, look)
    return Loss.of("default branch", defaults)


def _remote(git: Git) -> str:
    return next(iter(git.options.operands or git.options.values("--repo")), "origin")


def _defaults_among(branches: list[str], remote: str, folder: str, look: Look) -> list[str]:
    heads = (
        look.git(folder, "symbolic-ref", "-q", f"refs/remotes/{name}/HEAD") for name in (remote, "origin")
    )
    head = next(filter(None, heads), None)
    defaults = [head.split("/", 3)[-1]] if head else _USUAL_DEFAULTS
    return [name for name in defaults if any(fnmatchcase(name, branch) for branch in branches)][:1]


def _destinations(match: Match, git: Git, look: Look) -> list[str]:
    refspecs = git.options.operands[1:]
    if git.options.has("--all", "--branches") or ":" in refspecs:
        return [_EVERY_BRANCH]
    named = [branch_of(refspec) for refspec in refspecs]
    if named and not {"HEAD", "@"}.intersection(named):
        return named
    current = (look.repository(match) and current_branch(match, git, look)) or UNKNOWN
    if named:
        return [current if name in ("HEAD", "@") else name for name in named]
    # With no refspec, the config may send the branch to one of another name.
    mode = git.settings.get("push.default") or look.git(git.cwd, "config", "--get", "push.default")
    if mode == "matching":
        return [_EVERY_BRANCH]
    if configured := look.git(git.cwd, "config", "--get-all", f"remote.{_remote(git)}.push"):
        return [current if name == "HEAD" else name for name in map(branch_of, configured.splitlines())]
    follows = mode in ("upstream", "tracking")
    upstream = follows and look.git(git.cwd, "config", "--get", f"branch.{current}.merge")
    return [branch_of(upstream) if upstream else current]
