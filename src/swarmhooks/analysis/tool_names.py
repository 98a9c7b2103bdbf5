"""What each host, and common agent code, calls its tools and their arguments.

Names are compared folded: lower case, without `_` and `-`.
"""

import re
from typing import Literal

Family = Literal["write", "edit", "delete", "move", "read", "search", "glob", "shell", "delegate", "other"]

_NAMES: dict[Family, str] = {
    "write": "write write_file write_to_file write_text_file file_write create create_file save_file",
    "edit": """edit edit_file edit_files multi_edit replace replace_in_file str_replace search_replace
        str_replace_editor str_replace_based_edit_tool text_editor insert_edit_into_file append_file
        replace_string_in_file multi_replace_string_in_file notebook_edit edit_notebook_file
        apply_patch patch apply_diff""",
    "delete": "delete_file remove_file file_delete",
    "move": "move_file rename_file",
    "read": """read read_file read_text_file read_many_files read_multiple_files file_read view view_file
        view_image open_file notebook_read ls list list_dir list_directory list_files""",
    "search": "grep rg grep_search grep_files search_file_content search_files",
    "glob": "glob file_search find_files",
    "shell": """bash sh shell local_shell powershell pwsh terminal exec exec_command execute execute_command
        shell_command run_command run_shell run_shell_command run_terminal_cmd run_in_terminal
        run_terminal_command monitor write_bash write_powershell write_stdin start_process""",
    "delegate": """task agent subagent delegate spawn_agent collaborationspawn_agent invoke_agent
        delegate_to_agent run_subagent""",
    "other": """todo_write todo_read write_todos update_todo manage_todo_list update_plan report_intent
        complete_task task_complete task_create task_update task_get task_list task_output task_stop
        ask_user ask_user_question question request_user_input enter_plan_mode exit_plan_mode
        skill activate_skill tool_search web_fetch fetch_webpage web_search google_web_search lsp sql
        semantic_search get_errors read_bash stop_bash read_powershell stop_powershell bash_output
        kill_shell read_agent wait_agent close_agent send_input send_message save_memory update_topic""",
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


_FAMILIES = {fold(name): family for family, names in _NAMES.items() for name in names.split()}
# After a server's name these as often mean a query or an alert.
_AMBIGUOUS = ("execute", "monitor")
_MAX_WORDS = 4


def family_of(name: str) -> Family | None:
    """An MCP server may keep its files anywhere, so of its tools only shells count as known.

    Hosts put the server's name first, joined by `__`, `_`, `-` or `/`, so only a name's end tells.
    """
    if family := _FAMILIES.get(fold(name.removeprefix("copilot_"))):
        return family
    words = re.split(r"[_/.:-]+", name[-100:].lower())[-_MAX_WORDS:]
    endings = ("".join(words[start:]) for start in range(len(words)))
    return (
        "shell" if any(_FAMILIES.get(end) == "shell" and end not in _AMBIGUOUS for end in endings) else None
    )
