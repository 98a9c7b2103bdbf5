"""What each file held when this agent last knew it, from which its edits are told from everyone else's."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.core.scope import FileEdit
from swarmhooks.core.session import Session
from swarmhooks.core.state import PROJECT, SESSION, Key, Store
from swarmhooks.core.work.baseline import Baseline, is_of, seal, unseal
from swarmhooks.core.work.keeping import Keep, Keeping
from swarmhooks.events import Write
from swarmhooks.locate import is_project
from swarmhooks.system import jobs
from swarmhooks.system.checkout import Checkout, before_own_commits, differing, find_checkout, uncommitted
from swarmhooks.system.file_kinds import is_generated
from swarmhooks.system.revisions import CheckedOut, WorkTree

MAX_REMEMBERED_FILES = 300
MAX_SURVEYED_CHARS = 4_000_000
MAX_SWEPT_FILES = 100
MAX_WINDOWS = 200

_AUTHOR = Key("", tuple[str, int], PROJECT, __name__)
"""The session that last changed a file, and a checksum of what it left."""


class _Seen(NamedTuple):
    baseline: Baseline = None
    surveyed: bool = False


class Ledger:
    """For one session in one work tree. Text is "" for an absent file, and None where it is not known."""

    def __init__(self, project: Project, session: Session, keeping: Keeping) -> None:
        self._keeping = keeping
        self._project = project
        self._tree = WorkTree(project.worktree)
        self._state = session.state
        self._session_id = session.id
        prefix = f"edits:{zlib.crc32(os.fsencode(project.worktree)):x}:"
        self._seen = Key(f"{prefix}seen:", _Seen, SESSION, __name__, masked=True)
        self._snapshot = Key(f"{prefix}snapshot:", tuple[Baseline], SESSION, __name__, masked=True)
        self._held = Key(
            f"{prefix}held", list[tuple[str, Baseline, Baseline]], SESSION, __name__, masked=True
        )
        self._windows = Key(f"{prefix}windows", list[list[int]], SESSION, __name__)
        self._remembered = Key(f"{prefix}remembered", list[str], SESSION, __name__)
        self._unsurveyed = Key(f"{prefix}unsurveyed", list[str], SESSION, __name__)
        self._checkout = Key(f"{prefix}checkout", list[Any], SESSION, __name__)
        self._authors = Store(project.database, f"authors:{project.worktree}")

    def now(self) -> int:
        """The time by the file system's own clock, which lags behind the system's."""
        marker = self._project.local / ".gitignore"
        os.utime(marker)
        return marker.stat().st_ctime_ns

    def before_write(self, path: str) -> None:
        text = self._tree.read(path)
        if self._changed_in_a_window(path):
            self._hold([self._edit(path, self._last_known(path, text), text)])
            self._remember(path, text)
        self._state[self._snapshot.of(path)] = (self._seal(path, text),)

    def after_write(self, path: str, write: Write | None = None) -> FileEdit | None:
        after = self._tree.read(path)
        if snapshot := self._state.find(self._snapshot.of(path)):
            del self._state[self._snapshot.of(path)]
            before = unseal(snapshot[0], after, [_undo(after, write)])
        else:
            before = self._without_snapshot(path, after, write)
        self._remember(path, after)
        return self._edit(path, before, after)

    def after_read(self, path: str) -> None:
        if not self._changed_in_a_window(path) and (text := self._tree.read(path)):
            self._remember(path, text)

    def add_window(self, start: int, end: int) -> int:
        """A time in which the agent ran something that may have changed any file. Returns how many wait."""
        return len(self._state.update(self._windows, lambda known: [*known, [start, end]][-MAX_WINDOWS:]))

    @property
    def windows(self) -> list[list[int]]:
        return self._state[self._windows]

    def sweep(self, until: int) -> None:
        """Asks git what changed: in the agent's windows, to hold as its edits, and otherwise, to note."""
        windows = self.windows
        checkout = find_checkout(self._tree.root)
        if checkout is not None:
            base = self._follow(checkout)
            changed = {
                *uncommitted(self._tree.root, checkout),
                *differing(self._tree.root, base, checkout.head),
            }
            changed.update(self._state[self._remembered])
            times = {path: self._changed_at(path) for path in sorted(changed) if not is_generated(path)}
            own = [path for path, time in times.items() if _within(time, windows)]
            self._hold(self._edits_since(base, own[:MAX_SWEPT_FILES]))
            swept = set(own[:MAX_SWEPT_FILES])
            self._survey([path for path, time in times.items() if time <= until and path not in swept])
            self._state[self._checkout] = [*checkout, checkout.stamp]
        self._state.update(self._windows, lambda known: [w for w in known if w not in windows])

    def sweep_in_background(self, until: int) -> None:
        job = [self._session_id, until, self._keeping.denied, self._keeping.exempt]
        jobs.start(f"{__name__}:sweep_job", [self._project.root, self._tree.root, *job])

    def take_held(self) -> list[FileEdit]:
        return [self._unsealed_edit(*fields) for fields in self._state.take(self._held)]

    def forget(self) -> None:
        """Frees the file texts, unless a resumed session would need them."""
        if not self.windows:
            for key in (self._seen, self._snapshot, self._remembered):
                self._state.clear(key)

    def _seal(self, path: str, text: str | None) -> Baseline:
        return seal(text, self._keeping.of(path)) if text else text

    def _unsealed_edit(self, path: str, *sealed: Baseline) -> FileEdit:
        current = self._tree.read(path)
        before, after = (unseal(baseline, current) for baseline in sealed)
        is_lost = (sealed[0] and before is None) or (sealed[1] and after is None)
        return FileEdit(path, "", "") if is_lost else FileEdit(path, before, after)

    def _edit(self, path: str, before: str | None, after: str | None) -> FileEdit | None:
        if before is None or after is None:
            return FileEdit(path, "", "")
        if before == after:
            return None
        self._authors[_AUTHOR.of(path)] = (self._session_id, zlib.crc32(after.encode()))
        if self._keeping.of(path) is Keep.NAME:
            return FileEdit(path, "", "")
        return FileEdit(
            path, before or None, after if after or os.path.exists(self._tree.root / path) else None
        )

    def _hold(self, edits: Iterable[FileEdit | None]) -> None:
        found = [
            (edit.path, self._seal(edit.path, edit.before), self._seal(edit.path, edit.after))
            for edit in edits
            if edit
        ]
        if found:
            with self._project.database.transaction():
                held = [*self._state[self._held], *found]
                self._state[self._held] = held[-MAX_SWEPT_FILES:]

    def _remember(self, path: str, text: str | None, *, surveyed: bool = False) -> None:
        baseline = self._seal(path, text)
        with self._project.database.transaction():
            self._state[self._seen.of(path)] = _Seen(baseline, surveyed)
            known = self._state[self._remembered]
            if known[-1:] != [path]:
                known = [*(other for other in known if other != path), path]
                for oldest in known[:-MAX_REMEMBERED_FILES]:
                    self._state[self._seen.of(oldest)] = _Seen()
                self._state[self._remembered] = known[-MAX_REMEMBERED_FILES:]

    def _without_snapshot(self, path: str, after: str | None, write: Write | None) -> str | None:
        known = self._state.find(self._checkout)
        if known and Checkout(*known[:3]).stamp != known[3] and (checkout := find_checkout(self._tree.root)):
            self._state[self._checkout] = [*checkout._replace(head=self._follow(checkout)), checkout.stamp]
        seen = self._state.find(self._seen.of(path))
        undone = _undo(after, write)
        # A session whose first event is this write was surveyed after it.
        if seen and not (seen.surveyed and is_of(seen.baseline, after)):
            return unseal(seen.baseline, after, [undone])
        return self._committed(path) if undone is None else undone

    def _last_known(self, path: str, current: str | None) -> str | None:
        seen = self._state.find(self._seen.of(path))
        return unseal(seen.baseline, current) if seen else self._committed(path)

    def _committed(self, path: str) -> str | None:
        checkout = find_checkout(self._tree.root)
        return CheckedOut(self._tree.root, checkout.head).read(path) if checkout else ""

    def _follow(self, checkout: Checkout) -> str:
        """Forgets the files that a branch switch replaced. Returns the commit that edits count from."""
        known = self._state.find(self._checkout)
        if not known:
            return checkout.head
        base = before_own_commits(self._tree.root, known[2], checkout.head)
        replaced = set(differing(self._tree.root, known[2], base))
        for path in replaced.intersection(self._state[self._remembered]):
            del self._state[self._seen.of(path)]
        return base

    def _edits_since(self, base: str, paths: list[str]) -> Iterable[FileEdit | None]:
        seen = {path: self._state.find(self._seen.of(path)) for path in paths}
        committed = CheckedOut(self._tree.root, base).read_all([path for path in paths if not seen[path]])
        crowded = self._state[self._unsurveyed]
        self._keeping.of_all(paths)  # One question to git, in place of one a file.
        for path in paths:
            after = self._tree.read(path)
            author, digest = self._authors[_AUTHOR.of(path)] or (self._session_id, 0)
            a_peers = (
                author != self._session_id and after is not None and digest == zlib.crc32(after.encode())
            )
            if not a_peers and path not in crowded:
                before = unseal(known.baseline, after) if (known := seen[path]) else committed[path]
                yield self._edit(path, before, after)
            self._remember(path, after)

    def _survey(self, paths: list[str]) -> None:
        """Notes what other people have changed, so that it is never laid at the agent's door."""
        room = MAX_SURVEYED_CHARS
        for path in self._keeping.of_all(paths[:MAX_REMEMBERED_FILES]):
            text = self._tree.read(path) if room > 0 else None
            room -= len(text or "")
            seen = self._state.find(self._seen.of(path))
            if not (seen and is_of(seen.baseline, text)):
                self._remember(path, text, surveyed=True)
        self._state[self._unsurveyed] = paths[MAX_REMEMBERED_FILES:]

    def _changed_in_a_window(self, path: str) -> bool:
        windows = self.windows
        return (
            bool(windows)
            and os.path.exists(self._tree.root / path)
            and _within(self._changed_at(path), windows)
        )

    def _changed_at(self, path: str) -> int:
        """For a deleted file, when its folder changed."""
        full = self._tree.root / path
        for place in (full, *full.parents):
            with suppress(OSError, ValueError):
                status = place.stat()
                return max(status.st_ctime_ns, status.st_mtime_ns)
        return 0


def _within(time: int, windows: list[list[int]]) -> bool:
    return any(start <= time <= end for start, end in windows)


def _undo(text: str | None, write: Write | None) -> str | None:
    """The text before a call's replacements, where each of them can be found in just one place."""
    if text is None or write is None or not write.replacements:
        return None
    for old, new in reversed(write.replacements):
        if not new or text.count(new) != 1:
            return None
        text = text.replace(new, old)
    return text


def sweep_job(
    root: str, tree: str, session_id: str, until: int, denied: list[str], exempt: list[str]
) -> None:
    project = Project(Path(root), Path(tree))
    if is_project(project.root):
        keeping = Keeping(project.worktree, denied, exempt)
        Ledger(project, Session(project.database, session_id, {}), keeping).sweep(until)
