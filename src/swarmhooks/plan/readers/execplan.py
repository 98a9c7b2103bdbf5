"""Codex ExecPlans: the boxes under "Progress" are the state, and no other box is."""

import re

from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Plan
from swarmhooks.plan.names import date_in
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Reader

_PROGRESS_TITLE = (
    r"[^\w\n]*(?:\d+\.? )?(?:progress|進捗|进度|progreso|progresso)\b(?: checklist| log)? *(?:$|[(（*])"
)
_PROGRESS = re.compile(rf"^#{{1,4}}{_PROGRESS_TITLE}", re.IGNORECASE | re.MULTILINE)
_OWN_HEADING = re.compile(
    r"^#+ .{0,9}(?:surprises|outcomes (?:&|and) retro)|\bexecplan\b", re.IGNORECASE | re.MULTILINE
)
_HOME = re.compile(r"(?:^|/)(?:\.agents?|exec.?plans)/")
_NAMED_FOLDER = re.compile(r"(?<![\w./:-])(?:\./)?((?:\.?\w[\w-]{0,60}/){1,4})")
_STAMP = re.compile(r"\(?(20\d\d-\d\d-\d\d)(?:[ T][\d:.]+ ?(?:[A-Z]{1,4}|[+-][\d:]+)?)?\)?:? +(?:[-—–] )?")
_STAMPED_BOX = re.compile(r"^[-*] \[.\] \(?(20\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d)?)", re.MULTILINE)


class ExecPlans(Reader):
    def find(self, matches: list[str], folder: Folder) -> list[str]:
        """PLANS.md holds the rules. It, or AGENTS.md, may say where the plans are."""
        guides = [path for path in matches if path.rpartition("/")[2] == "PLANS.md"]
        paths = [path for path in matches if path not in guides]
        for guide in [*guides, "AGENTS.md"] if guides else []:
            lines = (line for line in folder.loose_text(guide).split("\n") if "plan" in line.lower())
            named = dict.fromkeys(name for line in lines for name in _NAMED_FOLDER.findall(line[:1000]))
            places = [name for name in named if not re.search("archive|completed|done", name)][:20]
            paths += [path for name in places for path in folder.glob(f"{name}*.md")]
        return [path for path in dict.fromkeys(paths) if folder.ask(_is_plan, path, lasting=True)]

    def read(self, path: str, folder: Folder) -> Plan | None:
        text = folder.text(path) or ""
        if not _is_exec_plan(path, text):
            return None
        document = Document(path, text)
        progress = {section for section in document.sections if _PROGRESS.match(f"# {section.title}")}
        for section in document.sections:
            if progress.isdisjoint(section.lineage()):
                section.tasks = []
        for task in document.tasks:
            if stamp := _STAMP.match(task.text):
                task.text = task.text[stamp.end() :] or task.text  # It changes with the tick.
        return document.plan()

    def date(self, path: str, folder: Folder) -> str:
        if named := super().date(path, folder):
            return named
        stamps = _STAMPED_BOX.findall(folder.loose_text(path))
        return date_in(max(stamps, default="").replace(":", "").replace(" ", "T"))


def _is_plan(folder: Folder, path: str) -> bool:
    return _is_exec_plan(path, folder.loose_text(path))


def _is_exec_plan(path: str, text: str) -> bool:
    return bool(_PROGRESS.search(text) and (_HOME.search(path) or _OWN_HEADING.search(text)))


READER = ExecPlans()
