"""What one simple shell command does, in AgentHook's terms."""

from __future__ import annotations

import re

from swarmhooks.calls.action import Action, on_file, on_url
from swarmhooks.calls.destructive.forms import destroys
from swarmhooks.calls.git_effects import GitEffect
from swarmhooks.calls.shell.credentials import prints_credential
from swarmhooks.calls.shell.file_use import only_handles_files
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import Command
from swarmhooks.calls.site import Site

_PACKAGERS = "npm|pnpm|yarn|bun|pip3?|uv|poetry|cargo|gem|twine|go|apt(-get)?|brew|dotnet"
_CHANGES = (
    r"create|delete|rm|update|put|set|apply|deploy|destroy|install|uninstall|upgrade|scale|patch|terminate"
)
_CLOUDS = "aws|gcloud|az|gsutil|terraform|pulumi"
# The first of these that git does: action, scope, risk. Otherwise it writes to the work tree.
_BY_GIT = {
    GitEffect.PUBLISHES: ("publish", "remote", "publication"),
    GitEffect.FETCHES: ("read", "remote", None),
    GitEffect.READS: ("read", "workspace", None),
}
# The first row whose pattern starts the program and its operands: action, kind, scope, risk.
_KNOWN = (
    ("gh (pr|issue) (create|comment|edit|close|merge|review)", "publish", "ticket", "remote", "publication"),
    ("gh (release|repo|gist) create", "publish", "repository", "remote", "publication"),
    (f"({_PACKAGERS}) (publish|upload|push)", "publish", "package", "public_web", "publication"),
    (
        f"({_PACKAGERS}) (pip )?(install|i|ci|add|sync|get|remove|uninstall)",
        "write",
        "package",
        "local",
        "runtime_change",
    ),
    ("(docker|podman) push", "publish", "container", "remote", "publication"),
    ("docker|podman", "execute", "container", "local", None),
    (rf"(kubectl|helm) ({_CHANGES}|rollout)", "write", "kubernetes", "remote", "runtime_change"),
    ("kubectl|helm", "query", "kubernetes", "remote", None),
    (rf"({_CLOUDS})( \S+){{0,3}} ({_CHANGES})(-\S+)?", "write", "cloud", "remote", "runtime_change"),
    (_CLOUDS, "query", "cloud", "remote", None),
    ("psql|mysql|sqlite3|mongosh|redis-cli", "query", "database", "unknown", None),
    ("ssh|scp|sftp", "execute", "process", "remote", "external_transfer"),
    ("kill|pkill|killall|systemctl|service", "execute", "process", "local", "runtime_change"),
)
_VALUED = "-n --namespace --context --profile --region --project -R --repo"
_SENDS = ("-d", "-F", "-T", "--data", "--form", "--json", "--upload-file", "--post-")
_SHELL_ONLY = ("", "cd", "pushd", "popd", ":", "true", "set", "export")


def actions_of(command: Command, git: GitEffect, site: Site) -> list[Action]:
    files = _on_files(command, site.roots[0])
    own = None if command.wraps else _own_action(command, git)
    if own is None and (
        command.wraps or command.program in _SHELL_ONLY or (files and only_handles_files(command.program))
    ):
        return files
    own = own or Action(
        "execute", "shell", command.text, "workspace" if site.below_root(command.cwd) is not None else "local"
    )
    if destroys(command, site):
        own = own._replace(operation_risk="destructive_write")
    return [own if own.resource_kind == "url" else own._replace(activity="shell.process_spawn"), *files]


def _on_files(command: Command, root: str) -> list[Action]:
    used = dict.fromkeys((access.mode, access.path) for access in command.files if access.mode != "mention")
    return [
        on_file("edit" if mode == "write" and ("read", path) in used else mode, path, root)
        for mode, path in used
        if not (mode == "read" and ("write", path) in used)
    ]


def _own_action(command: Command, git: GitEffect) -> Action | None:
    if prints_credential(command):
        return Action("read", "secret", command.text, "local", "credential_access")
    if command.program in ("curl", "wget"):
        sends = any(
            word.startswith(_SENDS) or word in ("POST", "PUT", "PATCH", "DELETE") for word in command.args
        )
        return next(filter(None, (on_url(word, sends=sends) for word in command.args)), None)
    if git and command.program == "git":
        rows = (row for effect, row in _BY_GIT.items() if effect in git)
        action, scope, risk = next(rows, ("write", "workspace", "write"))
        return Action(action, "repository", command.text, scope, risk)
    operands = Options(command.args[:12], _VALUED).operands
    words = " ".join((command.program, *operands))[:300] + " "
    for pattern, action, kind, scope, risk in _KNOWN:
        if re.match(f"(?:{pattern}) ", words):
            return Action(action, kind, command.text, scope, risk)
    return None
