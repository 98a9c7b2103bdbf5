"""Any Markdown plan."""

from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Plan
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Reader, Rule, unknown_format

_DATA = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".xml", ".csv")


class Checklist(Reader):
    rule = Rule.NEWEST_OR_SAVED_LAST

    def read(self, path: str, folder: Folder) -> Plan | None:
        text = folder.text(path)
        if text is not None and path.lower().endswith(_DATA):
            raise unknown_format(path)
        return None if text is None else Document(path, text).plan()


READER = Checklist()
