"""Cursor: a plan's tasks are the todos of its front matter. Older plans have boxes."""

import re

from swarmhooks.plan.data import front_matter, records, texts, words
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.listing import Listing, status_of
from swarmhooks.plan.model import Plan, Status, Task
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Reader, Rule

_ID = re.compile(r"[ -]+id: *['\"]?([^'\"]*)")
_TO_DOS = re.compile(r"(?:implementation )?to-?dos", re.IGNORECASE)


class Cursor(Reader):
    rule = Rule.ASKS

    def read(self, path: str, folder: Folder) -> Plan | None:
        text = folder.text(path) or ""
        head = front_matter(text, path) or {}
        todos = [todo for todo in records(head.get("todos")) if words(todo.get("content"))]
        if not todos:
            document = Document(path, text)
            listed = [section for section in document.sections if _TO_DOS.fullmatch(section.title)]
            for section in document.sections:
                if (listed or "todos" in head) and section not in listed:
                    section.tasks = []
            return document.plan(words(head.get("name")))
        rows = enumerate(text.split("\n"), 1)
        lines = {found[1].strip(): line for line, row in reversed(list(rows)) if (found := _ID.match(row))}
        states = [status_of(todo.get("status"), {}) for todo in todos]
        over = (Status.DONE, Status.SKIPPED)
        left = {
            words(todo.get("id")) for todo, status in zip(todos, states, strict=True) if status not in over
        }
        listing = Listing(path)
        for todo, status in zip(todos, states, strict=True):
            name, needs = words(todo.get("id")), tuple(texts(todo.get("dependencies")))
            task = Task(name or None, words(todo["content"]), lines.get(name, 1), status, depends=needs)
            waits_on = (other for other in needs if other in left and other != name)
            listing.add(task, (status is not Status.IN_PROGRESS,), waits_on)
        return listing.plan(words(head.get("name")), is_markdown=True)


READER = Cursor()
