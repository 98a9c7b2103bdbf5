"""Which files hold a function of a given shape, so that an edit need not search the repository."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from swarmhooks.core.project import Project
from swarmhooks.core.state import PROJECT, Key, Store
from swarmhooks.core.work.changed_files import affordable, by_worth
from swarmhooks.features.slop.findings import Function
from swarmhooks.features.slop.judge import functions_of
from swarmhooks.system import jobs
from swarmhooks.system.file_kinds import is_generated, is_test
from swarmhooks.system.files import signature
from swarmhooks.system.git import git
from swarmhooks.system.git_head import git_dir
from swarmhooks.system.revisions import WorkTree, paths_in
from swarmhooks.system.worker import keep_isolated
from swarmhooks.text.languages import has_grammar

MAX_INDEXED_FILES = 50_000
MAX_UNTRACKED_BYTES = 1_000_000
MAX_FILES_SEARCHED_DIRECTLY = 500
MAX_BUILD_SECONDS = 600
REFRESH_SECONDS = 120
SEARCH_EVERY_SECONDS = 10

_LARGE = Key("large", bool, PROJECT, __name__)
_BUILT = Key("built", bool, PROJECT, __name__)
_SHAPE = Key("shape:", bool, PROJECT, __name__)
_FILE = Key("file:", tuple[str, list[str]], PROJECT, __name__)
_TURN = Key("turn:", float, PROJECT, __name__)


class Unindexed:
    """Searches the files themselves each time."""

    def __init__(self, tree: WorkTree) -> None:
        self._tree, self.read = tree, tree.read

    def may_hold(self, functions: Sequence[Function]) -> Iterable[str]:
        return self._tree.holding_all({function.anchors for function in functions})


class FunctionIndex(WorkTree):
    """It only nominates files. They are read again before anything is said, so a stale entry is harmless."""

    def __init__(self, project: Project) -> None:
        super().__init__(project.worktree)
        self._project = project
        self._store = Store(project.database, f"functions:{project.worktree}")

    def may_hold(self, functions: Sequence[Function]) -> Iterable[str]:
        if not self._store.find(_LARGE):
            return Unindexed(self).may_hold(functions)
        found = [
            path for function in functions for path in self._store.items(_SHAPE.of(f"{function.shape}:"))
        ]
        for function in functions:
            self._store[_SHAPE.of(f"{function.shape}:{function.path}")] = True
        # Until the first build ends, a search stands in, as often as its cost allows.
        if not self._store.find(_BUILT) and self._take_turn("search", SEARCH_EVERY_SECONDS):
            found += Unindexed(self).may_hold(functions)
        return found

    def keep_fresh(self) -> None:
        """A project too large to search at every edit is indexed by a process of its own."""
        if self._take_turn("refresh", REFRESH_SECONDS):
            large = len(self.files()) > MAX_FILES_SEARCHED_DIRECTLY
            self._store[_LARGE] = large
            if large:
                jobs.start(f"{__name__}:index_job", [self._project.root, self.root], nice=10)

    def build(self) -> None:
        deadline = time.monotonic() + MAX_BUILD_SECONDS
        known = self._store.items(_FILE)
        for path in self._sources():
            stamp, shapes = known.pop(path, ("", []))
            if stamp != (current := str(signature(self.root / path))):
                if time.monotonic() > deadline or not self._project.swarm.is_dir():
                    return
                text = self.read(path)
                functions = functions_of(path, text) if text and not is_generated(path, text) else []
                self._record(path, shapes, current, [function.shape for function in functions])
        for path, (_, shapes) in known.items():
            self._record(path, shapes, "", [])
            del self._store[_FILE.of(path)]
        self._store[_BUILT] = True

    def _sources(self) -> list[str]:
        """Untracked source is mostly a command's output once there is much of it."""
        paths = [
            path
            for path in self.files()
            if has_grammar(path) and not is_test(path) and not is_generated(path)
        ]
        tracked = (
            set(paths_in(git(self.root, "ls-files", "-z", timeout=MAX_BUILD_SECONDS)))
            if git_dir(self.root)
            else set(paths)
        )
        untracked = by_worth(self.root, (path for path in paths if path not in tracked))
        kept = [*(path for path in paths if path in tracked), *affordable(untracked, MAX_UNTRACKED_BYTES)]
        return kept[:MAX_INDEXED_FILES]

    def _record(self, path: str, old_shapes: list[str], stamp: str, shapes: list[str]) -> None:
        """Row by row: a file may hold thousands of functions, and hooks must not wait for them."""
        for shape in set(old_shapes).difference(shapes):
            del self._store[_SHAPE.of(f"{shape}:{path}")]
        for shape in set(shapes):
            self._store[_SHAPE.of(f"{shape}:{path}")] = True
        self._store[_FILE.of(path)] = (stamp, shapes)
        self._store[_TURN.of("refresh")] = time.time()

    def _take_turn(self, name: str, seconds: float) -> bool:
        """True for one caller in each stretch of that many seconds."""
        with self._project.database.transaction():
            due = abs(time.time() - self._store[_TURN.of(name)]) >= seconds
            if due:
                self._store[_TURN.of(name)] = time.time()
        return bool(due)


def index_job(root: str, worktree: str) -> None:
    keep_isolated()
    FunctionIndex(Project(Path(root), Path(worktree))).build()
