"""The resident process's own work: reading changed files before an event has to.

Nothing depends on it. Every event checks the files for itself.
"""

import os
import threading
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from swarmhooks.core.delivery.tokens import Counter
from swarmhooks.core.pipeline import contained, preview
from swarmhooks.core.project import Project, open_project
from swarmhooks.events import Channel, Event, Kind
from swarmhooks.system.worker import keep_isolated

_SETTLE_SECONDS = 0.15
_CHANGES = [events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent]
_WATCHED_NAMES = ("plan.md", "plan.json", "context.md", "config.toml")


class _Changes(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.names = set(_WATCHED_NAMES)
        self.pending = threading.Event()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if os.path.basename(os.fsdecode(event.dest_path or event.src_path)) in self.names:
            self.pending.set()


def keep_warm(root: str, stopping: threading.Event) -> None:
    """Runs until `stopping`. Watches .swarm/ and the plan's folder, neither of them recursively."""
    keep_isolated()
    project = open_project(root)
    if project is None:
        return
    changes = _Changes()
    observer = Observer()
    observer.start()
    watched: set[Path] = set()
    # The hook that started us is running its event itself, and should have the cores.
    while not stopping.wait(_SETTLE_SECONDS):
        changes.pending.clear()
        files = [project.swarm / "plan.md", *_plan_file(project)]
        changes.names |= {file.name for file in files}
        for folder in {file.parent for file in files} - watched:
            with suppress(OSError):  # The user may be out of inotify watches.
                observer.schedule(changes, os.fspath(folder), event_filter=list(_CHANGES))
                watched.add(folder)
        _rehearse_brief(project)
        changes.pending.wait()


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
