"""Any Markdown plan."""

from swarmhooks.project.plan.model import Plan
from swarmhooks.project.plan.parse import assemble, read_markdown
from swarmhooks.project.plan.readers import Folder


def read(path: str, folder: Folder) -> Plan | None:
    text = folder.text(path)
    return None if text is None else assemble(path, read_markdown(text, path))
