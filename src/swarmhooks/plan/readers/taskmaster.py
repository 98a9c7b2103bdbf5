"""Task Master: tasks.json holds a list for each tag, and state.json names the tag."""

from contextlib import suppress

from swarmhooks.errors import SwarmError
from swarmhooks.plan.data import Record, number, read_json, record, records, texts, title_lines, words
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.listing import Listing, details, status_of
from swarmhooks.plan.model import Plan, Status, Task
from swarmhooks.plan.reader import Reader, Rule

_STATES = {"review": Status.BLOCKED, "deferred": Status.SKIPPED}
_PRIORITIES = {"critical": 0, "high": 1, "medium": 2, "low": 3}


class TaskMaster(Reader):
    rule = Rule.COPIES

    def find(self, matches: list[str], folder: Folder) -> list[str]:
        """Earlier versions kept tasks/tasks.json, a name that anything may have."""
        return [path for path in matches if ".taskmaster/" in path] or [
            path for path in matches if '"testStrategy"' in folder.loose_text(path)
        ]

    def read(self, path: str, folder: Folder) -> Plan | None:
        text = folder.text(path) or ""
        if '"tasks"' not in text or path.endswith("/plan.json"):
            return None
        data = record(read_json(text, path))
        tags = {"master": data} if isinstance(data.get("tasks"), list) else data
        tags = {tag: value for tag, value in tags.items() if isinstance(record(value).get("tasks"), list)}
        if not tags:
            return None
        tag = next(name for name in (_current_tag(path, folder), "master", *tags) if name in tags)
        return _plan(path, tag, records(tags[tag]["tasks"]), title_lines(text))


def _current_tag(path: str, folder: Folder) -> str:
    state = f"{path.partition('.taskmaster/')[0] if '.taskmaster/' in path else ''}.taskmaster/state.json"
    with suppress(SwarmError):
        return words(record(read_json(folder.text(state) or "{}", state)).get("currentTag"))
    return ""


def _plan(path: str, tag: str, tasks: list[Record], lines: dict[str, int]) -> Plan:
    entries: list[tuple[str, Record, Record]] = []
    for whole in tasks:
        entries.append((words(whole.get("id")), whole, {}))
        parts = records(whole.get("subtasks"))
        entries += [(_in_full(words(part.get("id")), whole), part, whole) for part in parts]
    done = {name for name, entry, _ in entries if _status(entry) is Status.DONE}
    listing = Listing(path, tag)
    for name, entry, parent in entries:
        title, status = words(entry.get("title")), _status(entry)
        needs = [_in_full(other, parent) for other in texts(entry.get("dependencies"))]
        priority = words(entry.get("priority") or parent.get("priority")).lower()
        is_dropped = parent and _status(parent) in (Status.DONE, Status.SKIPPED) and status is not Status.DONE
        task = Task(
            name or None,
            title or words(entry.get("description")),
            lines.get(title, 1),
            Status.SKIPPED if is_dropped else status,
            phase=words(parent.get("title")) or None,
            details=details(entry.get("description"), entry.get("details")),
            acceptance="".join(details(entry.get("testStrategy"))) or None,
            depends=tuple(needs),
            blocked_reason="in review" if words(entry.get("status")) == "review" else None,
            depth=int(bool(parent)),
            parent=listing.key(words(parent.get("id"))) if parent else None,
            priority=priority or None,
        )
        position = [number(part, float("inf")) for part in name.split(".")]
        rank = (not parent, _PRIORITIES.get(priority, 2), len(needs), position)
        # A subtask is offered only once its parent has been started.
        is_offered = not parent or _status(parent) is Status.IN_PROGRESS
        listing.add(task, rank if is_offered else None, (other for other in needs if other not in done))
    return listing.plan("" if tag == "master" else words(tag))


def _status(entry: Record) -> Status:
    return status_of(entry.get("status"), _STATES, unknown=Status.BLOCKED)


def _in_full(name: str, parent: Record) -> str:
    """Within task 2, "3" is its subtask 2.3."""
    return f"{words(parent.get('id'))}.{name}" if parent and "." not in name else name


READER = TaskMaster()
