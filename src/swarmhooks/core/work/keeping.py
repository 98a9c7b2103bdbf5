"""Which files' text may be stored: only what a rule will judge, and nothing that the user keeps apart."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING

from swarmhooks.calls.shell.script import Script
from swarmhooks.errors import SwarmError
from swarmhooks.system.file_kinds import is_generated
from swarmhooks.system.files import signature
from swarmhooks.system.git import GitError, git
from swarmhooks.system.revisions import paths_in
from swarmhooks.text.languages import language_of

if TYPE_CHECKING:
    from swarmhooks.core.scope import Scope
    from swarmhooks.core.settings.schema import Config
    from swarmhooks.events import Event

_GIT_SECONDS = 1.0
_PATHS_A_CALL = 100
_MAX_CACHED_PATHS = 4096
_CREDENTIALS = re.compile(
    r"(?:^|/)(?:\.env[^/]*|\.netrc|\.npmrc|\.pypirc|id_[a-z0-9]+|credentials)$|\.(?:pem|key)$", re.IGNORECASE
)
_POURS = r"<<|\b(?:echo|printf) "
_PRINTERS = frozenset("cat head tail less more grep egrep rg sed awk cut sort diff jq yq".split())
_DATA = (".json", ".jsonc", ".yml", ".yaml", ".toml", ".xml", ".hcl")
_PROSE = (".md", ".mdx", ".rst", ".adoc")


class Keep(IntEnum):
    NAME = 0
    """Ignored, read-denied or a credential file. No rule sees its text."""
    HASH = 1
    """Rules see the text while it is in memory."""
    TEXT = 2


_by_git: dict[str, tuple[object, Keep]] = {}


class Keeping:
    def __init__(self, root: Path, denied: Sequence[str], exempt: Sequence[str]) -> None:
        """One serves one event: it does not ask about a path twice."""
        self.root, self.denied, self.exempt = root, denied, exempt
        self._known: dict[str, Keep] = {}

    @classmethod
    def configured(cls, root: Path, config: Config) -> Keeping:
        return cls(root, config.unreadable, config.unjudged)

    def of(self, path: str) -> Keep:
        return self._known[path] if path in self._known else self.of_all([path])[path]

    def least_of(self, paths: Sequence[str]) -> Keep:
        return min(self.of_all(paths).values(), default=Keep.TEXT)

    def of_all(self, paths: Sequence[str]) -> dict[str, Keep]:
        """A link is treated as what it leads to."""
        real = {
            path: os.path.realpath(self.root / path.replace("\0", ""))
            for path in paths
            if path not in self._known
        }
        by_git = _ask_git(real.values())
        self._known |= {path: min(self._by_name(path, full), by_git[full]) for path, full in real.items()}
        return {path: self._known[path] for path in paths}

    def _by_name(self, path: str, real: str) -> Keep:
        names = {(self.root / path).as_posix(), Path(real).as_posix()}
        if any(_CREDENTIALS.search(name) or (self.denied and self._is_denied(name)) for name in names):
            return Keep.NAME
        return Keep.HASH if is_generated(path) or (self.exempt and self._is_exempt(path)) else Keep.TEXT

    def _is_denied(self, full: str) -> bool:
        from swarmhooks.calls.covering import covers
        from swarmhooks.calls.site import Site
        from swarmhooks.text.globs import alternatives

        site = Site((str(self.root),), os.environ, lambda *_: "")
        try:
            return any(covers(one, full, False, site) for glob in self.denied for one in alternatives(glob))
        except SwarmError:  # A glob that cannot be read may have meant this file.
            return True

    def _is_exempt(self, path: str) -> bool:
        from swarmhooks.text.globs import matcher

        return matcher(tuple(self.exempt), "of slop.exempt")(path)


def _keep_of(paths: Iterable[str], scope: Scope) -> Keep:
    project = scope.project
    below = [project.relative(path) or path for path in paths]
    return Keeping.configured(project.worktree, scope.config).least_of(below)


def keep_of_written(event: Event, scope: Scope) -> Keep:
    """How much may be stored of the text that a call spells out for its files."""
    if not (tool := event.tool) or not (tool.writes or re.search(_POURS, tool.command or "")):
        return Keep.TEXT
    return _keep_of([*(write.path for write in tool.writes), *scope.effects(event).script.writes], scope)


def shows_private_file(event: Event, scope: Scope) -> bool:
    """Whether the command prints a file that is known only by name. A program's own log is no such file."""
    effects = scope.effects(event)
    printed = Script(tuple(one for one in effects.commands if one.program in _PRINTERS)).reads
    private = [path for path in printed if path not in effects.writes and not path.endswith(".log")]
    return bool(private) and _keep_of(private, scope) is Keep.NAME


def _ask_git(files: Iterable[str]) -> dict[str, Keep]:
    """Each file is put to its own repository, which may be a submodule."""
    answers: dict[str, Keep] = {}
    unknown: dict[str, dict[str, object]] = {}
    for file in files:
        top, stamp = _repository_of(file)
        if top is None:
            answers[file] = _untracked(file)
        elif (known := _by_git.get(file)) and known[0] == stamp:
            answers[file] = known[1]
        else:
            unknown.setdefault(top, {})[file] = stamp
    if len(_by_git) > _MAX_CACHED_PATHS:
        _by_git.clear()
    for top, stamps in unknown.items():
        try:
            listed = _listed(top, list(stamps))
        except GitError:
            answers |= dict.fromkeys(stamps, Keep.HASH)
            continue
        answers |= listed
        _by_git.update({file: (stamps[file], keep) for file, keep in listed.items()})
    return answers


def _listed(top: str, files: list[str]) -> dict[str, Keep]:
    names = {Path(file).relative_to(top).as_posix(): file for file in files}
    asked = b"".join(os.fsencode(f"./{name}\0") for name in names)
    try:
        ignored = paths_in(git(top, "check-ignore", "-z", "--stdin", stdin=asked, timeout=_GIT_SECONDS))
    except GitError as error:
        if not str(error).endswith("exit 1"):
            raise
        ignored = []
    answers = {file: _untracked(file) for file in files}
    answers |= {names[name.removeprefix("./")]: Keep.NAME for name in ignored}
    data = [f":(literal){name}" for name, file in names.items() if answers[file] is Keep.HASH]
    for start in range(0, len(data), _PATHS_A_CALL):
        tracked = git(top, "ls-files", "-z", "--", *data[start : start + _PATHS_A_CALL], timeout=_GIT_SECONDS)
        answers |= {names[name]: Keep.TEXT for name in paths_in(tracked) if name in names}
    return answers


def _untracked(file: str) -> Keep:
    name = file.lower()
    is_written_work = name.endswith(_PROSE) or (language_of(name) and not name.endswith(_DATA))
    return Keep.TEXT if is_written_work else Keep.HASH


def _repository_of(file: str) -> tuple[str | None, object]:
    """Its top folder, and a value that changes when git's answer about the file may."""
    stamps = []
    folder = file
    while folder != (folder := os.path.dirname(folder)):
        stamps.append(signature(os.path.join(folder, ".gitignore")))
        if os.path.exists(os.path.join(folder, ".git")):
            stamps += (signature(os.path.join(folder, ".git", name)) for name in ("index", "info/exclude"))
            return folder, stamps
    return None, None
