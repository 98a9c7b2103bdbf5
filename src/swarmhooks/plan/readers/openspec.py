"""OpenSpec: a folder for each change, which may be nested. It asks which one is meant."""

import re
from contextlib import suppress

from swarmhooks.errors import SwarmError
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Plan
from swarmhooks.plan.names import date_in
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Reader, Rule

_CREATED = re.compile(r"^created:(.*)", re.MULTILINE)


class OpenSpec(Reader):
    rule = Rule.ASKS_AND_ARCHIVES

    def read(self, path: str, folder: Folder) -> Plan | None:
        return Document(path, folder.text(path) or "").plan()

    def date(self, path: str, folder: Folder) -> str:
        with suppress(SwarmError):
            if created := _CREATED.search(folder.text(f"{path.rpartition('/')[0]}/.openspec.yaml") or ""):
                return date_in(created[1])
        return super().date(path, folder)


READER = OpenSpec()
