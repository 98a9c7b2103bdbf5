"""beads: an export of its database, one issue a line."""

import math
from collections import defaultdict
from datetime import UTC, datetime

from swarmhooks.plan.data import Record, check_text, number, read_json, record, records, words
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.listing import Listing, details, status_of
from swarmhooks.plan.model import Plan, Status, Task, check_count
from swarmhooks.plan.reader import Reader, Rule

_STATES = {"closed": Status.DONE, "hooked": Status.IN_PROGRESS, "deferred": Status.PENDING}
_OVER = ("closed", "tombstone", "pinned")
_BOOKKEEPING = ("gate", "molecule", "message", "merge-request", "agent", "role", "rig", "event", "convoy")
_NO_EXPORT = (
    "beads' database is not read, and its export {path} holds no issues. `bd export -o {path}` writes it."
)


class Beads(Reader):
    rule = Rule.COPIES

    def find(self, matches: list[str], folder: Folder) -> list[str]:
        exports = [path for path in matches if path.endswith(".jsonl")]
        return exports or matches

    def read(self, path: str, folder: Folder) -> Plan | None:
        is_home = ".beads/" in path
        if not path.endswith(".jsonl"):
            export = f"{path.rpartition('/')[0]}/issues.jsonl"
            return Plan(path, problem=_NO_EXPORT.format(path=export), is_markdown=False)
        text = folder.text(path) or ""
        if not (is_home or '"issue_type"' in text):
            return None
        check_text(text, path)
        lines = [(line, row) for line, row in enumerate(text.split("\n"), 1) if row.strip()]
        check_count(path, len(lines))
        rows = ((line, record(read_json(row, f"{path}:{line}"))) for line, row in lines)
        issues = {words(issue["id"]): (line, issue) for line, issue in rows if issue.get("id")}
        if not issues:
            return Plan(path, problem=_NO_EXPORT.format(path=path), is_markdown=False)
        graph, listing = _Graph({name: issue for name, (_, issue) in issues.items()}, folder), Listing(path)
        for name, (line, issue) in issues.items():
            if _is_work(issue):
                _add(listing, graph, name, line)
        return listing.plan()


class _Graph:
    def __init__(self, issues: dict[str, Record], folder: Folder) -> None:
        self.issues, self._folder = issues, folder
        self.links: dict[str, list[tuple[str, str]]] = {}
        self.parents: dict[str, str] = {}
        self.children: dict[str, list[str]] = defaultdict(list)
        for name, issue in issues.items():
            links = (
                (words(one.get("type")), words(one.get("depends_on_id")))
                for one in records(issue.get("dependencies"))
            )
            self.links[name] = [
                (kind or "blocks", other) for kind, other in links if other in issues and other != name
            ]
            for kind, other in self.links[name]:
                if kind == "parent-child":
                    self.parents.setdefault(name, other)
                    self.children[other].append(name)

    def lineage(self, name: str) -> list[str]:
        names = [name]
        while (parent := self.parents.get(names[-1])) and parent not in names and len(names) < 50:
            names.append(parent)
        return names

    def needs(self, name: str) -> list[str]:
        found = []
        for kind, other in self.links[name]:
            if kind in ("blocks", "conditional-blocks"):
                found.append(other)
            elif kind == "waits-for":
                found += self.children[other]
        return found

    def is_over(self, name: str) -> bool:
        return self.issues[name].get("status") in _OVER

    def is_deferred(self, name: str) -> bool:
        issue = self.issues[name]
        return issue.get("status") == "deferred" or not self._folder.has_passed(
            _moment(issue.get("defer_until"))
        )


def _add(listing: Listing, graph: _Graph, name: str, line: int) -> None:
    issue = graph.issues[name]
    status = status_of(issue.get("status"), _STATES, unknown=Status.BLOCKED)
    if status is Status.DONE:
        listing.add(Task(name, words(issue.get("title")), line, status))
        return
    # What holds up an issue holds up its parts. An umbrella is done by doing its parts.
    lineage = [one for one in graph.lineage(name) if not graph.is_over(one)]
    parts = [part for part in graph.children[name] if _is_work(graph.issues[part])]
    needed = [other for one in lineage for other in graph.needs(one) if other not in lineage] + parts
    parent, priority = graph.parents.get(name), number(issue.get("priority"), 0)
    task = Task(
        name,
        words(issue.get("title")),
        line,
        status,
        optional=any(map(graph.is_deferred, lineage)),
        details=details(issue.get("description")),
        acceptance="".join(details(issue.get("acceptance_criteria"))) or None,
        depends=tuple(graph.needs(name)),
        parent=listing.key(parent) if parent else None,
        priority=f"P{priority:g}",
    )
    is_new = status is not Status.IN_PROGRESS
    rank = (bool(parts), is_new, priority, -_moment(issue.get("created_at")), name)
    listing.add(task, rank, dict.fromkeys(other for other in needed if not graph.is_over(other)))


def _is_work(issue: Record) -> bool:
    is_kept = (
        issue.get("status") in ("tombstone", "pinned") or issue.get("pinned") or issue.get("is_template")
    )
    return not (is_kept or issue.get("ephemeral") or issue.get("issue_type") in _BOOKKEEPING)


def _moment(value: object) -> float:
    try:
        moment = datetime.fromisoformat(words(value))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return -math.inf


READER = Beads()
