"""Conductor: tracks.md lists the tracks in order, and each has a plan.md."""

import re
from collections.abc import Mapping

from swarmhooks.plan.candidate import candidate
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Plan, Status
from swarmhooks.plan.names import plan_name
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Pointer, Reader, Rule
from swarmhooks.plan.states import close

_ENTRY = re.compile(r"^(?:#{1,4} |[-*+] |\| ?)[* ]{0,4}\[(.?)\]", re.MULTILINE)
_FOLDER = re.compile(r"tracks/([\w.-]*\w)(?<!\.md)|^ *\| *([\w.-]+) *\|")
_CHECKPOINT = re.compile(r"\[checkpoint: *[\da-f]{6}")
_SIGN_OFF = re.compile(r"manual verification|conductor - ", re.IGNORECASE)


class Conductor(Reader):
    rule = Rule.ASKS

    def read(self, path: str, folder: Folder) -> Plan | None:
        document = Document(path, folder.text(path) or "")
        tasks = document.tasks
        if folder.ask(_marks, _registry(path)).get(plan_name(path)) == "x":
            close(tasks)
        begun = [task.line for task in tasks if task.status in (Status.DONE, Status.IN_PROGRESS)]
        for section in document.sections:
            if _CHECKPOINT.search(section.title):
                close(section.tasks)
        for task in tasks:
            task.text = task.text.removeprefix("Task:").removeprefix("**Task:**").strip() or task.text
            # A phase's sign-off is often left unticked when the work moves on.
            is_passed = begun and task.line < begun[-1] and _SIGN_OFF.search(task.text)
            if is_passed and task.status is Status.PENDING:
                close([task])
        return document.plan()

    def pointer(self, plans: list[str], folder: Folder, env: Mapping[str, str]) -> Pointer | None:
        registry, by_name = _registry(plans[0]), {plan_name(plan): plan for plan in plans}
        marks = folder.ask(_marks, registry)
        listed = sorted((name for name in marks if name in by_name), key=lambda name: marks[name] != "~")
        unfinished = (
            by_name[name]
            for name in listed
            if marks[name] != "x" and candidate(folder, by_name[name]).unfinished
        )
        return Pointer(plan, registry) if (plan := next(unfinished, None)) else None


def _registry(plan: str) -> str:
    return f"{plan.rpartition('/tracks/')[0]}/tracks.md"


def _marks(folder: Folder, registry: str) -> dict[str, str]:
    """Each listed track's mark, by its folder's name."""
    pieces = _ENTRY.split(folder.loose_text(registry))[1:]
    links = ((mark, _FOLDER.search(rest)) for mark, rest in zip(pieces[::2], pieces[1::2], strict=True))
    return {link[1] or link[2]: mark.lower() for mark, link in links if link}


READER = Conductor()
