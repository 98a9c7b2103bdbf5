"""Kiro: a tasks.md for each spec, and the user starts one."""

from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Plan, Status
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Reader, Rule


class Kiro(Reader):
    rule = Rule.ASKS

    def read(self, path: str, folder: Folder) -> Plan | None:
        document = Document(path, folder.text(path) or "")
        # Kiro keeps `[-]` for a started task, and puts `[~]` on those that wait to run.
        for task in document.tasks:
            if task.sign == "~" and task.status is Status.IN_PROGRESS:
                task.status = Status.PENDING
        return document.plan()


READER = Kiro()
