"""BMAD: sprint-status.yaml gives the state of every epic and story."""

import re

from swarmhooks.plan.data import check_text, numbers_in, read_yaml, record, words
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.listing import Listing, status_of
from swarmhooks.plan.model import Plan, Status, Task
from swarmhooks.plan.reader import Reader, Rule

# The lines around this block are often not valid YAML.
_STATUSES = re.compile(r"^development_status:.*(?:\n(?![^\s#]).*)*+", re.MULTILINE)
_KEY = re.compile(r"\s+['\"]?([^\s:'\"]+)")
_STORY = re.compile(r"(?:story-)?(\d{1,6})[-.](\d{1,6}[a-z]?(?:[-.]\d{1,3}(?=-))?)(?![^-])")
_EPIC = re.compile(r"epic-[\w.]+(?:-\d+)?")
_ORDER = {
    "in-progress": 0,
    "review": 1,
    "ready-for-review": 1,
    "in-review": 1,
    "ready-for-dev": 2,
    "drafted": 2,
}


class Bmad(Reader):
    rule = Rule.COPIES

    def read(self, path: str, folder: Folder) -> Plan | None:
        text = folder.text(path) or ""
        if not (block := _STATUSES.search(text)):
            return None
        check_text(text, path)
        rows = enumerate(block[0].split("\n"), text.count("\n", 0, block.start()) + 1)
        lines = {found[1]: line for line, row in rows if (found := _KEY.match(row))}
        home = path.rpartition("/")[0]
        stories = folder.glob(f"{home}/*.md") + folder.glob(f"{home}/stories/*.md") if home else []
        files = {file.rpartition("/")[2].removesuffix(".md"): file for file in stories}
        listing = Listing(path)
        for key, value in record(read_yaml(block[0], path).get("development_status")).items():
            state = words(record(value).get("status", value)).lower().replace("_", "-").replace(" ", "-")
            is_retrospective = key.endswith("retrospective")
            if not is_retrospective and (
                _EPIC.fullmatch(key) or (key.startswith("epic-") and not _STORY.match(key, 5))
            ):
                continue
            story, step = _STORY.match(key), _ORDER.get(state, 3)
            task = Task(
                f"{story[1]}.{story[2]}" if story else None,
                words(key),
                lines.get(key, 1),
                Status.IN_PROGRESS if step < 2 else status_of(state, {}),
                optional=is_retrospective or state == "optional",
                phase=f"Epic {story[1]}" if story else None,
                files=(files[key],) if key in files else (),
                stage=int(story[1]) if story and step == 3 else 0,
            )
            listing.add(task, (step, not story, numbers_in(task.id or "")))
        return listing.plan()


READER = Bmad()
