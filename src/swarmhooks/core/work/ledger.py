"""What each file held when this agent last knew it, from which its edits are told from everyone else's."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from swarmhooks.core.project import Project
from swarmhooks.core.scope import FileEdit
from swarmhooks.core.session import Session
from swarmhooks.core.state import PROJECT, SESSION, Key, Store
from swarmhooks.core.work.baseline import Baseline, is_of, seal_all, unseal
from swarmhooks.core.work.changed_files import Changed, affordable, by_worth, look_at
from swarmhooks.core.work.keeping import Keep, Keeping
from swarmhooks.core.work.shelf import MAX_FILES, Held, Seen, Shelf, free_the_gone
from swarmhooks.events import Write
from swarmhooks.locate import is_project
from swarmhooks.system import jobs
from swarmhooks.system.checkout import Checkout, before_own_commits, differing, find_checkout, uncommitted
from swarmhooks.system.file_kinds import MAX_FILE_BYTES
from swarmhooks.system.git_head import VAST_INDEX_BYTES, index_bytes
from swarmhooks.system.revisions import CheckedOut, WorkTree

MAX_SWEPT_FILES = 100
MAX_SWEPT_BYTES = 500_000
MAX_SURVEYED_BYTES = 1_000_000
VAST_CHANGED_FILES = 3000
MAX_WINDOWS = 200

_AUTHOR = Key("", tuple[str, int], PROJECT, __name__)
"""The session that last changed a file, and a checksum of what it left."""
_CHANGED_FILES = Key("changed-files:", int, PROJECT, __name__)


class LateEdit(FileEdit):
    """Part of a task that was ticked before this edit came to light."""


class Ledger:
    """For one session in one work tree. Text is "" for an absent file, and None where it is not known."""

    def __init__(self, project: Project, session: Session, keeping: Keeping) -> None:
        self._keeping = keeping
        self._project = project
        self._tree = WorkTree(project.worktree)
        self._state = session.state
        self._session = session
        self._shelf = Shelf(project, session)
        self._found: list[FileEdit] = []
        prefix = self._shelf.prefix
        self._windows = Key(f"{prefix}windows", list[list[int]], SESSION, __name__)
        self._checkout = Key(f"{prefix}checkout", list[Any], SESSION, __name__)
        self._authors = Store(project.database, f"authors:{project.worktree}")

    def now(self) -> int:
        """The time by the file system's own clock, which lags behind the system's."""
        marker = self._project.local / ".gitignore"
        os.utime(marker)
        return marker.stat().st_ctime_ns

    @property
    def is_vast(self) -> bool:
        """Whether asking git what changed takes longer than an agent should wait."""
        changed = self._project.shared[_CHANGED_FILES.of(self._tree.root)]
        return changed > VAST_CHANGED_FILES or index_bytes(self._tree.root) > VAST_INDEX_BYTES

    def before_write(self, path: str) -> None:
        text = self._tree.read(path)
        if self._changed_in_a_window(path):
            self._hold([self._edit(path, self._last_known(path, text), text)])
            self._remember({path: text})
        seen = self._shelf.find(path)
        is_kept = seen and isinstance(seen.baseline, dict) and seen.baseline.keys() & {"text", "blob"}
        baseline = (
            seen.baseline if seen and is_kept and is_of(seen.baseline, text) else self._seal(path, text)
        )
        self._state[self._shelf.snapshot.of(path)] = (baseline,)

    def after_write(self, path: str, write: Write | None = None) -> FileEdit | None:
        after = self._tree.read(path)
        if snapshot := self._state.find(self._shelf.snapshot.of(path)):
            del self._state[self._shelf.snapshot.of(path)]
            before = unseal(snapshot[0], self._tree.root, after, [_undo(after, write)])
        else:
            before = self._without_snapshot(path, after, write)
        self._remember({path: after})
        return self._edit(path, before, after)

    def after_read(self, path: str) -> None:
        if not self._changed_in_a_window(path) and (text := self._tree.read(path)):
            self._remember({path: text})

    def add_window(self, start: int, end: int) -> int:
        """A time in which the agent ran something that may have changed any file. Returns how many wait."""
        return len(self._state.update(self._windows, lambda known: [*known, [start, end]][-MAX_WINDOWS:]))

    @property
    def windows(self) -> list[list[int]]:
        return self._state[self._windows]

    def sweep(self, until: int, *, at_once: bool = False, is_late: bool = False) -> None:
        """Asks git what changed: in the agent's windows, to hold as its edits, and otherwise, to note.

        With `at_once`, this event takes the edits, so they are not stored.
        """
        root, windows = self._tree.root, self.windows
        checkout = find_checkout(root)
        if checkout is not None:
            base = self._follow(checkout)
            changed = {*uncommitted(root, checkout), *differing(root, base, checkout.head)}
            self._project.shared[_CHANGED_FILES.of(root)] = len(changed)
            files = by_worth(root, changed.union(self._shelf.paths))
            own = [file for file in files if _within(file.at, windows)][:MAX_SWEPT_FILES]
            edits = self._edits_since(base, own, until)
            self._found.extend(edits) if at_once else self._hold(edits, is_late=is_late)
            swept = set(own)
            self._survey([file for file in files if file.at <= until and file not in swept], until, len(own))
            self._state[self._checkout] = [*checkout, checkout.stamp]
        self._state.update(self._windows, lambda known: [w for w in known if w not in windows])
        # A sweep that runs after the reply may outlast its session.
        if (latest := self._session.find(self._session.id)) and latest.ended:
            self.forget(for_good=bool(latest.parent_id))
            free_the_gone(self._project.database)

    def sweep_in_background(self, until: int, *, is_late: bool = False) -> None:
        job = [self._session.id, until, is_late, self._keeping.denied, self._keeping.exempt]
        jobs.start(f"{__name__}:sweep_job", [self._project.root, self._tree.root, *job])

    def peek_held(self) -> list[FileEdit]:
        return list(map(self._unsealed_edit, self._shelf.held))

    def take_held(self) -> list[FileEdit]:
        found, self._found = self._found, []
        return [*map(self._unsealed_edit, self._shelf.take_held()), *found]

    def forget(self, *, for_good: bool) -> None:
        """Frees the file texts. Unless `for_good`, edits that no hook has seen wait for a resumed session."""
        del self._state[self._windows]
        self._shelf.clear(held_too=for_good)

    def _seal(self, path: str, text: str | None) -> Baseline:
        return seal_all({path: text}, self._keeping, MAX_FILE_BYTES)[path]

    def _unsealed_edit(self, held: Held) -> FileEdit:
        current = self._tree.read(held.path)
        before, after = (unseal(one, self._tree.root, current) for one in (held.before, held.after))
        if (held.before and before is None) or (held.after and after is None) or before == after:
            return FileEdit(held.path, "", "")
        return (LateEdit if held.is_late else FileEdit)(held.path, before, after)

    def _edit(self, path: str, before: str | None, after: str | None) -> FileEdit | None:
        if before is None or after is None:
            return FileEdit(path, "", "")
        if before == after:
            return None
        self._authors[_AUTHOR.of(path)] = (self._session.id, zlib.crc32(after.encode()))
        if self._keeping.of(path) is Keep.NAME:
            return FileEdit(path, "", "")
        return FileEdit(
            path, before or None, after if after or os.path.exists(self._tree.root / path) else None
        )

    def _hold(self, edits: Iterable[FileEdit | None], *, is_late: bool = False) -> None:
        found = {edit.path: edit for edit in edits if edit}
        before = seal_all({path: edit.before for path, edit in found.items()}, self._keeping, MAX_FILE_BYTES)
        after = seal_all({path: edit.after for path, edit in found.items()}, self._keeping, MAX_FILE_BYTES)
        self._shelf.hold([Held(path, before[path], after[path], is_late) for path in found])

    def _remember(
        self,
        texts: Mapping[str, str | None],
        files: Iterable[Changed] = (),
        until: int = 0,
        *,
        surveyed: bool = False,
    ) -> None:
        # File times are coarse: only one from before the sweep began is sure to move with the next write.
        times = {file.path: file.at for file in files if file.at < until}
        sealed = seal_all(texts, self._keeping, MAX_FILE_BYTES)
        self._shelf.put({path: Seen(one, surveyed, times.get(path, 0)) for path, one in sealed.items()})

    def _without_snapshot(self, path: str, after: str | None, write: Write | None) -> str | None:
        known = self._state.find(self._checkout)
        if known and Checkout(*known[:3]).stamp != known[3] and (checkout := find_checkout(self._tree.root)):
            self._state[self._checkout] = [*checkout._replace(head=self._follow(checkout)), checkout.stamp]
        seen = self._shelf.find(path)
        undone = _undo(after, write)
        # A session whose first event is this write was surveyed after it.
        if seen and not (seen.surveyed and is_of(seen.baseline, after)):
            return unseal(seen.baseline, self._tree.root, after, [undone])
        return self._committed(path) if undone is None else undone

    def _last_known(self, path: str, current: str | None) -> str | None:
        seen = self._shelf.find(path)
        return unseal(seen.baseline, self._tree.root, current) if seen else self._committed(path)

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
        for path in replaced.intersection(self._shelf.paths):
            self._shelf.drop(path)
        return base

    def _edits_since(self, base: str, files: list[Changed], until: int) -> list[FileEdit]:
        """Files past the bound on bytes are known by name alone."""
        root, paths = self._tree.root, [file.path for file in files]
        texts = dict.fromkeys(paths) | self._tree.read_all(readable := affordable(files, MAX_SWEPT_BYTES))
        seen = {path: known for path in readable if (known := self._shelf.find(path))}
        before = CheckedOut(root, base, room=2 * MAX_SWEPT_BYTES).read_all(
            [one for one in readable if one not in seen]
        )
        before |= {path: unseal(known.baseline, root, texts[path]) for path, known in seen.items()}
        crowded = self._shelf.crowded(paths)
        self._keeping.of_all(readable)  # One question to git, in place of one a file.
        edits = [
            self._edit(path, None if path in crowded else before.get(path), after)
            for path, after in texts.items()
            if not self._is_a_peers(path, after)
        ]
        self._remember(texts, files, until)
        return [edit for edit in edits if edit]

    def _is_a_peers(self, path: str, text: str | None) -> bool:
        author, digest = self._authors[_AUTHOR.of(path)] or (self._session.id, 0)
        return author != self._session.id and text is not None and digest == zlib.crc32(text.encode())

    def _survey(self, files: list[Changed], until: int, taken: int) -> None:
        """Notes what other people have changed, so that it is never laid at the agent's door."""
        noted, crowd = files[: MAX_FILES - taken], files[MAX_FILES - taken :]
        seen = {file.path: self._shelf.find(file.path) for file in noted}
        stale = [file for file in noted if not ((known := seen[file.path]) and known.changed == file.at)]
        readable = affordable(stale, MAX_SURVEYED_BYTES, MAX_FILE_BYTES)
        texts = dict.fromkeys(file.path for file in stale) | self._tree.read_all(readable)
        news = {
            path: text
            for path, text in texts.items()
            if not ((known := seen[path]) and is_of(known.baseline, text))
        }
        self._remember(news, stale, until, surveyed=True)
        self._shelf.note_crowd([file.path for file in crowd])

    def _changed_in_a_window(self, path: str) -> bool:
        windows = self.windows
        return (
            bool(windows)
            and os.path.exists(self._tree.root / path)
            and _within(look_at(self._tree.root, path).at, windows)
        )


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
    root: str, tree: str, session_id: str, until: int, is_late: bool, denied: list[str], exempt: list[str]
) -> None:
    project = Project(Path(root), Path(tree))
    if is_project(project.root):
        keeping = Keeping(project.worktree, denied, exempt)
        Ledger(project, Session(project.database, session_id, {}), keeping).sweep(until, is_late=is_late)
