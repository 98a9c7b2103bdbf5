import json
from itertools import count

import pytest
from support import agent_writes, write

from swarmhooks import Swarm


class Knowledge:
    """One project's lesson files, written as people and other tools write them."""

    def __init__(self, root):
        self.root = root
        self.swarm = Swarm(root)
        self._numbers = count()

    def path(self, sibling=""):
        return self.root / ".swarm" / f"knowledge{sibling and '-' + sibling}.jsonl"

    def records(self, sibling=""):
        path = self.path(sibling)
        return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []

    def texts(self, sibling=""):
        return [record["lesson"] for record in self.records(sibling)]

    def seed(self, *lessons):
        records = [lesson if isinstance(lesson, dict) else {"lesson": lesson} for lesson in lessons]
        lines = [{"id": f"L{index:03}", "status": "candidate", **one} for index, one in enumerate(records, 1)]
        write(self.path(), "".join(json.dumps(line) + "\n" for line in lines))

    def note(self, *bullets):
        """An agent replaces the notes."""
        return self.write("context.md", "## Lessons Learned\n" + "".join(f"- {b}\n" for b in bullets))

    def write(self, name, text):
        return agent_writes(self.session(), self.root / ".swarm" / name, text)

    def notice(self):
        return self.session().prompt("ok")

    def session(self, **identity):
        return self.swarm.session(f"agent-{next(self._numbers)}", **identity)

    def brief(self, task=None, **identity):
        return self.session(task=task, **identity).system_transform()

    def briefed(self, **identity):
        session = self.session(**identity)
        session.system_transform()
        return session


@pytest.fixture
def knowledge(project):
    return Knowledge(project)
