"""Loading the plan at every event: a few stats while nothing changes."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from swarmhooks.core.settings.schema import DEFAULT_PLAN
from swarmhooks.errors import SwarmError
from swarmhooks.plan.candidate import Candidate, candidate
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.matches import is_glob
from swarmhooks.plan.model import Plan
from swarmhooks.plan.reader import Why
from swarmhooks.plan.readers import VARIABLES, format_of, read_plan
from swarmhooks.plan.recency import branch
from swarmhooks.plan.watch import Watch
from swarmhooks.system.files import FileCache

if TYPE_CHECKING:
    from swarmhooks.core.project import Project
    from swarmhooks.core.state import Store

_Variables = tuple[str | None, ...]
_MAX_WATCHES = 256


class Choice(NamedTuple):
    plan: Plan
    """When `why` is UNDECIDED, a plan without tasks whose `rivals` are those that could be meant."""
    why: Why
    source: str = ""
    """The pointer's file, the variable or the branch that decided."""
    on_branch: bool = False
    """Whether the branch names the plan, whatever decided."""


def choose_plan(
    project: "Project",
    pattern: str,
    memory: "Store | None" = None,
    env: Mapping[str, str] = os.environ,
    call: str | None = None,
) -> Choice | None:
    """The plan that `pattern`, a value of plan.path, stands for, and why. None where there is none.

    The default path stands for the project's plan wherever it is. `memory` spares a process that has just
    started the reading of every plan, and lets it know a half-written one. On a tool's event, `call` is its
    command and the paths it writes: a crowd of plans that it does not name is then only sampled.
    """
    return _shelf(project).choice(pattern, tuple(map(env.get, VARIABLES)), memory, call)


def load_plan(
    project: "Project",
    pattern: str,
    memory: "Store | None" = None,
    env: Mapping[str, str] = os.environ,
    call: str | None = None,
) -> Plan | None:
    """The plan of `choose_plan`. It is the same object for as long as it reads the same."""
    choice = choose_plan(project, pattern, memory, env, call)
    return choice.plan if choice else None


def load_candidate(
    project: "Project", path: str, memory: "Store | None" = None, call: str | None = None
) -> Plan | None:
    """The plan at a candidate's or a plan's `path`, whatever the rules would choose. None if it is gone."""
    choice = _shelf(project).choice(path, None, memory, call)
    return choice.plan if choice else None


def list_plans(
    project: "Project", pattern: str = DEFAULT_PLAN, memory: "Store | None" = None
) -> list[Candidate]:
    """Every plan that a glob matches or, for any other `pattern`, that file and all in the known places.

    This looks at each one's files, so call it for a prompt or a command, not for every event.
    """
    shelf = _shelf(project)
    name = shelf.normal(pattern)
    for folder in shelf.folders:
        with folder.lock:
            folder.memory = memory
            if found := folder.ask(_candidates, name):
                return list(found)
    return []


class _Shelf:
    """One project's plans."""

    def __init__(self, project: "Project") -> None:
        # A linked work tree has its own copy of tracked plans, and borrows the main one's .swarm/.
        roots = dict.fromkeys([project.worktree, project.root])
        self._files = FileCache(project.worktree, project.root)
        self.folders = [Folder(root, project.worktree, self._files) for root in roots]
        self._watches: dict[tuple[Folder, str, _Variables | None], Watch] = {}
        self._kept: Plan | None = None

    def choice(
        self, pattern: str, variables: _Variables | None, memory: "Store | None", call: str | None
    ) -> Choice | None:
        """Without `variables`, the pattern is taken as one file's name."""
        if pattern.startswith(".swarm"):
            own = self._follow(
                self.folders[-1], pattern, None if pattern == DEFAULT_PLAN else variables, memory, call
            )
            if own or pattern != DEFAULT_PLAN or variables is None:
                return own
        choices = (self._follow(folder, pattern, variables, memory, call) for folder in self.folders)
        return next(filter(None, choices), None)

    def normal(self, pattern: str) -> str:
        name = os.path.normpath(pattern.replace("\\", "/")).replace(os.sep, "/")
        if os.path.isabs(name) or name.startswith(".."):
            return self._files.name(self._files.confine(self.folders[0].full(name)))
        return name

    def _follow(
        self,
        folder: Folder,
        pattern: str,
        variables: _Variables | None,
        memory: "Store | None",
        call: str | None,
    ) -> Choice | None:
        key = (folder, pattern, variables)
        with folder.lock:
            watch = self._watches.get(key)
            if watch is None or not watch.holds(call):
                folder.memory = memory
                answer = folder.answer((_choice, (self.normal(pattern), variables)))
                if len(self._watches) >= _MAX_WATCHES:
                    self._watches.clear()
                followed = list(map(folder.full, _followed(answer.value)))
                watch = self._watches[key] = Watch(answer, os.fspath(folder.root), followed)
            choice: Choice | None = watch.answer.result()
            if memory and choice and choice.plan is not self._kept and choice.plan.is_markdown:
                folder.keep_text(choice.plan.path, memory)
                self._kept = choice.plan
            return choice


_shelves: WeakKeyDictionary[FileCache, _Shelf] = WeakKeyDictionary()


def _shelf(project: "Project") -> _Shelf:
    return _shelves.get(project.files) or _shelves.setdefault(project.files, _Shelf(project))


def _followed(choice: Choice | None) -> list[str]:
    """The files that the next tick is likeliest to change."""
    if not choice:
        return []
    files = [choice.plan.path, *(task.path for task in choice.plan.order[:3] if task.path)]
    return files + [file.rpartition("/")[0] for file in files]


def _choice(folder: Folder, pattern: str, variables: _Variables | None) -> Choice | None:
    if variables is None or not _is_search(folder, pattern):
        plan = folder.ask(read_plan, pattern)
        return Choice(plan, Why.NAMED, on_branch=_is_on_branch(folder, pattern)) if plan else None
    from swarmhooks.plan.discover import choose  # A project that names its plan never needs it.

    env = {name: value for name, value in zip(VARIABLES, variables, strict=True) if value}
    found = choose(folder, None if pattern == DEFAULT_PLAN else pattern, env)
    if found is None:
        return None
    if found.why is Why.UNDECIDED:
        return Choice(folder.ask(_undecided, found.paths), found.why)
    path = found.paths[0]
    plan = folder.ask(read_plan, path) or Plan(path)  # A pointer may be ahead of its plan.
    return Choice(plan, found.why, found.source, found.why is Why.BRANCH or _is_on_branch(folder, path))


def _is_search(folder: Folder, pattern: str) -> bool:
    return pattern == DEFAULT_PLAN or (is_glob(pattern) and not folder.exists(pattern))


def _is_on_branch(folder: Folder, path: str) -> bool:
    return not path.startswith(".swarm/") and bool(
        format_of([path]).reader.on_branch([path], folder.ask(branch), folder)
    )


def _undecided(folder: Folder, paths: tuple[str, ...]) -> Plan:
    common = os.path.commonpath([os.path.dirname(path) for path in paths]).replace(os.sep, "/")
    return Plan(f"{common}/*".lstrip("/"), outline=paths, rivals=paths, is_markdown=False)


def _candidates(folder: Folder, pattern: str) -> tuple[Candidate, ...]:
    from swarmhooks.plan.discover import groups

    is_wide = pattern != DEFAULT_PLAN and _is_search(folder, pattern)
    paths = [] if is_wide else [pattern]
    with suppress(*() if is_wide else (SwarmError,)):
        paths += [path for group in groups(folder, pattern if is_wide else None) for path in group.paths]
    found = (candidate(folder, path) for path in dict.fromkeys(paths))
    return tuple(plan for plan in found if not plan.is_blank)
