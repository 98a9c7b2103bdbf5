"""Loading the plan at every event: a few stats while nothing changes."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from swarmhooks.analysis.scrubbing import scrub
from swarmhooks.errors import SwarmError
from swarmhooks.files import FileCache, signature
from swarmhooks.project.plan.matches import Matches, is_glob
from swarmhooks.project.plan.model import Plan

if TYPE_CHECKING:
    from swarmhooks.project.state import Store
    from swarmhooks.project.workspace import Project

HALF_WRITTEN_NS = 1_000_000_000
"""For this long after a write, a plan that looks cut short is taken to be still on its way."""

_sources: WeakKeyDictionary[FileCache, dict[str, "PlanSource"]] = WeakKeyDictionary()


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
    """One plan and the plan.json beside it, parsed again only when the text of either changes."""

    def __init__(self, path: str, name: str) -> None:
        stem, suffix = os.path.splitext(path)
        paired = os.path.basename(stem) == "plan" or suffix == ".json"
        self._markdown = f"{stem}.md" if suffix == ".json" else path
        self._json = f"{stem}.json" if paired else None
        self._name = f"{os.path.splitext(name)[0]}.md" if suffix == ".json" else name
        self._last: tuple[str | None, str | None, Plan | str | None] = (None, None, None)
        self._remembered: str | None = None

    def load(self, files: FileCache, memory: "Store | None") -> Plan | None:
        text = files.load(self._markdown, str)
        if memory is not None and text != self._remembered:
            text = self._whole(text, memory)
        stored, problem = self._stored_text(files, alone=text is None)
        last_text, last_stored, result = self._last
        if (text, stored) != (last_text, last_stored) and not self._is_half_written(text, last_text):
            result = self._parse(text, stored, problem)
            self._last = text, stored, result
        if isinstance(result, str):
            raise SwarmError(result)
        return result

    def _whole(self, text: str | None, memory: "Store") -> str | None:
        key = f"plan-text:{self._markdown}"
        before: str | None = memory.get(key)
        kept = text if text == before else scrub(text)
        if self._is_half_written(kept, before):
            return before
        if kept != before:
            memory.set(key, text)
        self._remembered = text
        return text

    def _stored_text(self, files: FileCache, *, alone: bool) -> tuple[str | None, str | None]:
        try:
            return (files.load(self._json, str) if self._json else None), None
        except SwarmError as error:
            if alone:
                raise
            return "", str(error)

    def _parse(self, text: str | None, stored: str | None, problem: str | None) -> Plan | str | None:
        from swarmhooks.project.plan.parse import parse_files  # Its patterns take a while to compile.

        try:
            return parse_files(self._name, text, stored, problem)
        except SwarmError as error:
            return str(error)

    def _is_half_written(self, text: str | None, before: str | None) -> bool:
        """Empty or cut off inside a line, just now. Believing it would call the plan finished or gone."""
        if text is None or not before or not before.startswith(text) or text.endswith("\n"):
            return False
        found = signature(self._markdown)
        is_cut = bool(before[len(text) :].strip())
        return is_cut and found is not None and abs(time.time_ns() - found[2]) < HALF_WRITTEN_NS
