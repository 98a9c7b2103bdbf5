"""What every change to the lesson files goes through: the lock, a fresh index, and the safe path."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons.store import lines, team
from swarmhooks.features.lessons.store.index import Index
from swarmhooks.features.lessons.store.lines import Record
from swarmhooks.features.lessons.store.lock import StoreBusy, locked
from swarmhooks.features.lessons.store.places import safe_path
from swarmhooks.features.lessons.store.records import lesson_id

WAIT_SECONDS = 60.0
_MERGE_RULE = b"knowledge*.jsonl merge=union\n"


class Writer:
    def __init__(self, index: Index) -> None:
        self.index = index

    def append(self, name: str, records: Sequence[Record]) -> None:
        lines.append(safe_path(self.index.project, self.index.places, name), records)
        team.publish(self.index.project, name, records)

    def rewrite(self, name: str, ids: Sequence[str], change: Callable[[Record], Record | None]) -> None:
        lines.rewrite(safe_path(self.index.project, self.index.places, name), ids, change)

    def replace(self, name: str, changes: Mapping[str, Record | None]) -> None:
        """Puts each record where its id first stands and drops that id's other lines; None drops them all."""
        waiting = dict(changes)

        def change(record: Record) -> Record | None:
            identity = lesson_id(record)
            return waiting.pop(identity, None) if identity is not None and identity in changes else record

        if changes:
            self.rewrite(name, list(changes), change)
            self.append(name, [record for record in waiting.values() if record])


@contextmanager
def writing(index: Index, wait: float = WAIT_SECONDS, *, shared: bool = False) -> Iterator[Writer]:
    """`shared` locks the user's own store in place of the project's."""
    project, places = index.project, index.places
    folder = places.shared_folder if shared else places.folder
    try:
        if folder == project.swarm:
            real = project.files.confine(folder)
            project.files.confine(real.parent)  # The lock goes there.
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder, project.local if folder == project.swarm else folder, wait):
            if not index.refresh(max(wait, 0.1)):
                raise StoreBusy("the lesson store is still being indexed, so lessons will be stored later")
            for leftover in folder.glob(".knowledge*.jsonl.*.tmp"):  # Of a writer that was killed.
                leftover.unlink(missing_ok=True)
            yield Writer(index)
            if folder == project.swarm:
                _merge_by_union(index)
    except OSError as error:
        raise SwarmError(f"lessons cannot be stored in {folder.name}/: {error.strerror or error}") from None


def timestamp(after: object = None) -> str:
    """Now, or just after another machine's later time: the newest line of a lesson is the one that holds."""
    moment = datetime.now(UTC)
    with suppress(ValueError, OverflowError):
        moment = max(moment, datetime.fromisoformat(str(after)).astimezone(UTC) + timedelta(milliseconds=1))
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _merge_by_union(index: Index) -> None:
    """For a .swarm/ that `init` did not make. Attributes that the user keeps are theirs."""
    attributes = index.project.swarm / ".gitattributes"
    if not (attributes.is_symlink() or attributes.exists()):
        attributes.write_bytes(_MERGE_RULE)
