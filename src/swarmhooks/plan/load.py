"""Loading the plan at every event: a few stats while nothing changes."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

from swarmhooks.core.state import PROJECT, Key
from swarmhooks.errors import SwarmError
from swarmhooks.plan.matches import Matches, is_glob
from swarmhooks.plan.model import Plan
from swarmhooks.plan.readers import read_plan
from swarmhooks.system.files import FileCache, signature
from swarmhooks.text.scrubbing import scrub

if TYPE_CHECKING:
    from swarmhooks.core.project import Project
    from swarmhooks.core.state import Store

T = TypeVar("T")
HALF_WRITTEN_NS = 1_000_000_000
"""For this long after a write, a plan that looks cut short is taken to be still on its way."""

_sources: WeakKeyDictionary[FileCache, dict[str, "PlanSource"]] = WeakKeyDictionary()

_WHOLE_TEXT = Key("plan-text:", str, PROJECT, __name__)


def load_plan(project: "Project", pattern: str, memory: "Store | None" = None) -> Plan | None:
    """The plan at a path or, for a glob, the newest unfinished match. None where there is none.

    `memory` keeps its last whole text, by which a process that has just started knows a half-written one.
    """
    sources = _sources.setdefault(project.files, {})
    if pattern not in sources:
        # A linked work tree has its own copy of tracked plans, and borrows the main one's .swarm/.
        roots = [project.root] if pattern.startswith(".swarm") else [project.worktree, project.root]
        sources[pattern] = PlanSource(list(dict.fromkeys(roots)), pattern, project.files)
    return sources[pattern].load(project.files, memory)


def is_unfinished(plan: Plan) -> bool:
    return bool(plan.current or plan.blocked)


class PlanSource:
    def __init__(self, roots: list[Path], pattern: str, files: FileCache) -> None:
        self._roots = roots
        self._pattern = os.path.normpath(pattern.replace("\\", "/")).replace(os.sep, "/")
        self._paths = [os.path.normpath(root / self._pattern) for root in roots]
        self._is_glob = is_glob(pattern) and not any(map(os.path.isfile, self._paths))
        self._matches: dict[Path, Matches] = {}
        self._readers: dict[str, _PlanFile] = {}
        if os.path.isabs(self._pattern) or self._pattern.startswith(".."):
            real = files.confine(self._paths[0])
            self._pattern = files.name(real)
            self._paths = [os.fspath(real)]

    def load(self, files: FileCache, memory: "Store | None" = None) -> Plan | None:
        if self._is_glob:
            plans = (self._best_match(root, files, memory) for root in self._roots)
        else:
            plans = (self._read(path, files, memory) for path in self._paths)
        return next(filter(None, plans), None)

    def _best_match(self, root: Path, files: FileCache, memory: "Store | None") -> Plan | None:
        if root not in self._matches or not self._matches[root].is_fresh():
            self._matches[root] = Matches(root, self._pattern)
        # A checkout writes files in name order, so the later name settles a tie as well.
        dated = [(found[2], path) for path in self._matches[root].files if (found := signature(path))]
        others = []
        for _, path in sorted(dated, reverse=True):
            plan = self._read(path, files, memory)
            if plan and is_unfinished(plan):
                return plan
            others += [plan] if plan else []
        return max(others, key=lambda plan: bool(plan.tasks), default=None)

    def _read(self, path: str, files: FileCache, memory: "Store | None") -> Plan | None:
        if path not in self._readers:
            self._readers[path] = _PlanFile(path, files.name(path))
        return self._readers[path].load(files, memory)


class _PlanFile:
    """One plan, read again only when the text of a file that its reader looked at changes."""

    def __init__(self, path: str, name: str) -> None:
        self._path, self._name = path, name
        self._seen: dict[str, str | None] = {}
        self._result: Plan | SwarmError | None = None
        self._remembered: str | None = None

    def load(self, files: FileCache, memory: "Store | None") -> Plan | None:
        self._files, self._memory, seen = files, memory, dict(self._seen)
        if not seen or any(self._try(self.text, name) != text for name, text in seen.items()):
            self._result = self._try(lambda name: read_plan(name, self), self._name)
        if isinstance(self._result, SwarmError):
            raise self._result.with_traceback(None)
        return self._result

    @staticmethod
    def _try(read: Callable[[str], T], name: str) -> T | SwarmError:
        try:
            return read(name)
        except SwarmError as error:
            return error

    def text(self, path: str) -> str | None:
        before, self._seen[path] = self._seen.get(path), ""
        text = self._files.load(self._path[: -len(self._name)] + path, str)
        if path == self._name and self._memory is not None and text != self._remembered:
            text = self._whole(text, self._memory)
        self._seen[path] = before if path == self._name and self._is_half_written(text, before) else text
        return self._seen[path]

    def _whole(self, text: str | None, memory: "Store") -> str | None:
        key = _WHOLE_TEXT.of(self._path)
        before = memory[key] or None
        kept = text if text == before else scrub(text)
        if self._is_half_written(kept, before):
            return before
        if kept != before:
            memory[key] = text or ""
        self._remembered = text
        return text

    def _is_half_written(self, text: str | None, before: str | None) -> bool:
        """Empty or cut off inside a line, just now. Believing it would call the plan finished or gone."""
        if text is None or not before or not before.startswith(text) or text.endswith("\n"):
            return False
        found = signature(self._path)
        is_cut = bool(before[len(text) :].strip())
        return is_cut and found is not None and abs(time.time_ns() - found[2]) < HALF_WRITTEN_NS
