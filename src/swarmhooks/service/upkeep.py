"""The resident process's own work: reading changed files before an event has to.

Nothing depends on it. Every event checks the files for itself.
"""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from swarmhooks.core.delivery.tokens import Counter
from swarmhooks.core.pipeline import contained, preview
from swarmhooks.core.project import Project, open_project
from swarmhooks.events import Channel, Event, Kind
from swarmhooks.service.worktrees import Worktrees
from swarmhooks.system.worker import keep_isolated

_SETTLE_SECONDS = 0.15
_CHANGES = [events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent]
_WATCHED_NAMES = ("plan.md", "plan.json", "context.md", "config.toml")


class _Watcher(events.FileSystemEventHandler):
    """Watches one worktree's .swarm/ and its plan's folder, neither of them recursively."""

    def __init__(self, project: Project, observer: BaseObserver, wake: threading.Event) -> None:
        self._project, self._observer, self._wake = project, observer, wake
        self._names = set(_WATCHED_NAMES)
        self._watches: dict[Path, ObservedWatch] = {}
        self._is_stale = True

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if os.path.basename(os.fsdecode(event.dest_path or event.src_path)) in self._names:
            self._is_stale = True
            self._wake.set()

    def catch_up(self) -> None:
        if not self._is_stale:
            return
        self._is_stale = False
        files = [self._project.swarm / "plan.md", *_plan_file(self._project)]
        self._names |= {file.name for file in files}
        # On Windows, the folders above a watched one cannot be moved.
        folders = set() if sys.platform == "win32" else {file.parent for file in files}
        for folder in folders - self._watches.keys():
            with suppress(OSError):  # The user may be out of inotify watches.
                self._watches[folder] = self._observer.schedule(
                    self, os.fspath(folder), event_filter=list(_CHANGES)
                )
        _rehearse_brief(self._project)

    def close(self) -> None:
        for watch in self._watches.values():
            with suppress(KeyError):  # Two worktrees can share a plan's folder.
                self._observer.unschedule(watch)
        self._project.close_files()


def keep_warm(worktrees: Worktrees, stopping: threading.Event) -> None:
    """Runs until `stopping`."""
    keep_isolated()
    observer = Observer()
    observer.start()
    watchers: dict[str, _Watcher] = {}
    # The hook that started us is running its event itself, and should have the cores.
    while not stopping.wait(_SETTLE_SECONDS):
        worktrees.changed.clear()
        roots = worktrees.roots
        for root in watchers.keys() - roots:
            watchers.pop(root).close()
        for root in roots - watchers.keys():
            if project := open_project(root):
                watchers[root] = _Watcher(project, observer, worktrees.changed)
        for watcher in watchers.values():
            watcher.catch_up()
        worktrees.changed.wait()


def _plan_file(project: Project) -> list[Path]:
    from swarmhooks.plan import load_plan

    with contained("reading the plan", _leave_to_next_event):
        plan = load_plan(project, project.config(os.environ).plan.path)
        return [project.root / plan.path] if plan else []
    return []


def _rehearse_brief(project: Project) -> None:
    """Loads the hooks, the templates and the vocabulary, and ranks for the new position."""
    with contained("warming up", _leave_to_next_event):
        if project.swarm.is_dir():
            event = Event(
                Kind.SYSTEM_TRANSFORM, "preview", channel=Channel(brief_in="system"), env=os.environ
            )
            Counter(os.environ).count(preview(event, project, project.config(os.environ)).outcome.context)


def _leave_to_next_event(problem: str) -> None:
    """That event meets the same problem, and has a user to tell."""
