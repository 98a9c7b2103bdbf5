"""Any Markdown plan."""

from swarmhooks.plan.model import Plan
from swarmhooks.plan.parse import assemble, read_markdown
from swarmhooks.plan.readers import Folder


def read(path: str, folder: Folder) -> Plan | None:
    text = folder.text(path)
    return None if text is None else assemble(path, read_markdown(text, path))
