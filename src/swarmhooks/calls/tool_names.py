"""What agents commonly call their tools and their arguments. A host's module has the names that are its own.

Names are compared folded: lower case, without `_` and `-`.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Literal

from swarmhooks.hosts.registry import all_capabilities

Family = Literal["write", "edit", "delete", "move", "read", "search", "glob", "shell", "delegate", "other"]

_COMMON: dict[Family, str] = {
    "write": "write write_file write_to_file write_text_file file_write create create_file save_file",
    "edit": """edit edit_file edit_files replace replace_in_file str_replace search_replace str_replace_editor
        str_replace_based_edit_tool text_editor append_file apply_patch patch apply_diff""",
    "delete": "delete_file remove_file file_delete",
    "move": "move_file rename_file",
    "read": """read read_file read_text_file read_multiple_files file_read view view_file open_file ls list
        list_dir list_directory list_files""",
    "search": "grep rg grep_search search_files",
    "glob": "glob find_files",
    "shell": """bash sh shell powershell pwsh terminal exec execute execute_command run_command run_shell
        run_shell_command run_terminal_cmd run_terminal_command start_process""",
    "delegate": "task agent subagent delegate",
    "other": "todo_write ask_user skill web_fetch web_search",
}

PATH = ("filepath", "path", "absolutepath", "notebookpath", "targetfile", "filename", "file", "uri")
PATHS = ("paths", "files", "filepaths", "include")
FOLDER = ("path", "dirpath", "directory", "paths")
CONTENT = ("content", "filetext", "contents", "text")
OLD = ("oldstring", "oldstr", "oldtext", "old")
NEW = ("newstring", "newstr", "newtext", "new", "inserttext", "newsource", "newcode", "code", "codeedit")
EDITS = ("edits", "replacements")
PATCH = ("patchtext", "patch", "input", "diff", "command")
SOURCE = ("source", "sourcepath", "src", "oldpath", "from", "path")
DESTINATION = ("destination", "destinationpath", "dest", "dst", "newpath", "to")
FILTER = ("glob", "include", "includepattern", "filepattern")
COMMAND = ("command", "cmd", "commands", "script", "input", "chars")
WORKDIR = ("workdir", "cwd", "dirpath", "directory", "workingdirectory")
AGENT = ("subagenttype", "agenttype", "agentname", "agent", "role", "taskname")
PROMPT = ("prompt", "message", "task", "objective", "description")


def fold(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _by_name(table: Mapping[Family, str]) -> dict[str, Family]:
    return {fold(name): family for family, names in table.items() for name in names.split()}


@cache
def _of_every_host() -> dict[str, Family]:
    hosts = all_capabilities()
    own = {name: family for host in hosts for name, family in _by_name(host.tools).items()} | _FAMILIES
    return {fold(host.tool_prefix) + name: family for host in hosts for name, family in own.items()}


_FAMILIES = _by_name(_COMMON)
# After a server's name these as often mean a query or an alert.
_AMBIGUOUS = ("execute", "monitor")
_MAX_WORDS = 4


def family_of(name: str) -> Family | None:
    """An MCP server may keep its files anywhere, so of its tools only shells count as known.

    Hosts put the server's name first, joined by `__`, `_`, `-` or `/`, so only a name's end tells.
    """
    if family := _FAMILIES.get(fold(name)) or _of_every_host().get(fold(name)):
        return family
    words = re.split(r"[_/.:-]+", name[-100:].lower())[-_MAX_WORDS:]
    endings = ("".join(words[start:]) for start in range(len(words)))
    families = (_of_every_host().get(end) for end in endings if end not in _AMBIGUOUS)
    return "shell" if "shell" in families else None
