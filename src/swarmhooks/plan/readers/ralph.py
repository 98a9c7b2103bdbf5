"""Ralph, in its two forms: the stories of a prd.json, or the boxes of a fix_plan.md."""

import math
from contextlib import suppress

from swarmhooks.errors import SwarmError
from swarmhooks.plan.data import Record, number, read_json, record, records, texts, title_lines, words
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.listing import Listing, details, status_of
from swarmhooks.plan.model import Plan, Status, Task
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Reader, Rule

_PRIORITIES = {"critical": 0, "high": 1, "medium": 2, "low": 3}


class Ralph(Reader):
    rule = Rule.ASKS

    def find(self, matches: list[str], folder: Folder) -> list[str]:
        """The loop has moved its files to .ralph/, and a copy at the root is what it left behind."""
        lists = [path for path in matches if path.endswith(".md")]
        stories = [
            path for path in matches if path not in lists and '"userStories"' in folder.loose_text(path)
        ]
        return stories + ([path for path in lists if ".ralph/" in path] or lists)

    def read(self, path: str, folder: Folder) -> Plan | None:
        text = folder.text(path) or ""
        if path.endswith(".md"):
            return Document(path, text).plan()
        data = record(read_json(text, path)) if '"userStories"' in text else {}
        if "userStories" not in data:
            return None
        stories, lines = records(data["userStories"]), title_lines(text)
        left = {
            words(story.get("id")) for story in stories if _status(story) not in (Status.DONE, Status.SKIPPED)
        }
        listing = Listing(path, words(data.get("branchName")))
        for story in stories:
            title, priority = words(story.get("title")), words(story.get("priority"))
            task = Task(
                words(story.get("id")) or None,
                title or words(story.get("description")),
                lines.get(title, 1),
                _status(story),
                details=details(story.get("description"), story.get("notes")),
                acceptance="; ".join(texts(story.get("acceptanceCriteria"))) or None,
                depends=tuple(texts(story.get("dependsOn") or story.get("dependencies"))),
                priority=priority or None,
            )
            rank = (number(priority, _PRIORITIES.get(priority.lower(), math.inf)),)
            listing.add(task, rank, (name for name in task.depends if name in left and name != task.id))
        return listing.plan(words(data.get("project")))

    def on_branch(self, plans: list[str], branch: str, folder: Folder) -> list[str]:
        return [
            path for path in plans if branch and path.endswith(".json") and _branch(path, folder) == branch
        ]


def _branch(path: str, folder: Folder) -> str:
    with suppress(SwarmError):
        return words(record(read_json(folder.text(path) or "{}", path)).get("branchName"))
    return ""


def _status(story: Record) -> Status:
    passes = story.get("passes", story.get("status"))
    return status_of(passes, {"true": Status.DONE, "1": Status.DONE})


READER = Ralph()
