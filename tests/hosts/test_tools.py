"""Each host's tools, and the usual names in agent code, mean the same few things."""

import json
from pathlib import Path

import pytest

from swarmhooks.calls.tools import normalise
from swarmhooks.events import Delegation, Write

PATCH = "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\n"
WHOLE = (Write("/p/a.py", content="x\n"),)
ONE_EDIT = (Write("/p/a.py", replacements=(("o", "n"),)),)
INSERTION = (Write("/p/a.py", replacements=(("", "n"),)),)
STEP = {"oldString": "o", "newString": "n"}


@pytest.mark.parametrize(
    ("name", "arguments", "writes"),
    [
        ("Write", {"file_path": "/p/a.py", "content": "x\n"}, WHOLE),
        ("write", {"path": Path("a.py"), "content": "x\n"}, WHOLE),
        ("write_file", {"file_path": "sub/../a.py", "text": "x\n"}, WHOLE),
        ("create", json.dumps({"path": "a.py", "file_text": "x\n"}), WHOLE),
        ("create_file", {"filePath": "file:///p/a%2Epy", "content": "x\n"}, WHOLE),
        ("str_replace_editor", {"command": "create", "path": ".\\a.py", "file_text": "x\n"}, WHOLE),
        ("apply_patch", PATCH, WHOLE),
        ("apply_patch", json.dumps(PATCH), WHOLE),
        ("Edit", PATCH, WHOLE),
        ("apply_patch", {"command": PATCH}, WHOLE),
        ("apply_patch", {"command": ["apply_patch", PATCH]}, WHOLE),
        ("apply_patch", {"patchText": PATCH}, WHOLE),
        ("apply_patch", {"input": PATCH, "explanation": "why"}, WHOLE),
        ("Edit", {"file_path": "a.py", "old_string": "o", "new_string": "n"}, ONE_EDIT),
        ("edit", {"path": "a.py", "old_str": "o", "new_str": "n"}, ONE_EDIT),
        ("replace_string_in_file", {"filePath": "a.py", **STEP}, ONE_EDIT),
        ("insert_edit_into_file", {"filePath": "a.py", "code": "n"}, INSERTION),
        ("NotebookEdit", {"notebook_path": "a.py", "new_source": "n"}, INSERTION),
        ("edit_notebook_file", {"filePath": "a.py", "newCode": "n"}, INSERTION),
        ("editFiles", {"files": ["a.py", "b.py"]}, (Write("/p/a.py"), Write("/p/b.py"))),
        (
            "MultiEdit",
            {"file_path": "a.py", "edits": [STEP, {"old_string": "gone", "new_string": ""}]},
            (Write("/p/a.py", replacements=(("o", "n"), ("gone", ""))),),
        ),
        (
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "a.py", **STEP}, {"filePath": "b.py", **STEP}]},
            (*ONE_EDIT, Write("/p/b.py", replacements=(("o", "n"),))),
        ),
        ("delete_file", {"path": "a.py"}, (Write("/p/a.py", deleted=True),)),
        ("move_file", {"source": "a", "destination": "b"}, (Write("/p/b", moved_from="/p/a"),)),
    ],
)
def test_edits(name, arguments, writes):
    call = normalise(name, arguments, "/p")
    assert (call.writes, call.reads, call.mentions, call.command) == (writes, (), (), None)


@pytest.mark.parametrize(
    ("name", "arguments", "reads"),
    [
        ("Read", {"file_path": "a"}, ["/p/a"]),
        ("view", {"path": "a"}, ["/p/a"]),
        ("str_replace_editor", {"command": "view", "path": "a"}, ["/p/a"]),
        ("read_many_files", {"include": ["a", "b/*"]}, ["/p/a", "/p/b/*"]),
        ("list_directory", {"dir_path": "a"}, ["/p/a"]),
        ("Grep", {"pattern": ".env", "path": "src", "glob": "*.py"}, ["/p/src", "/p/src/*.py"]),
        ("Grep", {"pattern": "keys/.env"}, []),
        ("grep_search", {"query": "x", "includePattern": "keys/**"}, ["/p/keys/**"]),
        ("Glob", {"pattern": "keys/*"}, ["/p/keys/*"]),
    ],
)
def test_reads(name, arguments, reads):
    call = normalise(name, arguments, "/p")
    assert (list(call.reads), call.writes, call.mentions) == (reads, (), ())


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("Bash", {"command": "ls"}, ("ls", "bash", "/p")),
        ("bash", "ls", ("ls", "bash", "/p")),
        ("bash", "{ ls; }", ("{ ls; }", "bash", "/p")),
        ("exec_command", {"cmd": "ls", "workdir": "sub"}, ("ls", "bash", "/p/sub")),
        ("run_shell_command", {"command": "ls", "dir_path": "/q"}, ("ls", "bash", "/q")),
        ("shell", {"command": ["bash", "-lc", "ls a"]}, ("bash -lc 'ls a'", "bash", "/p")),
        ("shell", {"commands": ["ls", "pwd"]}, ("ls\npwd", "bash", "/p")),
        ("run_in_terminal", {"command": "ls"}, ("ls", "bash", "/p")),
        ("write_bash", {"input": "ls"}, ("ls", "bash", "/p")),
        ("PowerShell", {"command": "ls"}, ("ls", "powershell", "/p")),
        ("mcp__box__run_command", {"command": "ls"}, ("ls", "bash", "/p")),
    ],
)
def test_commands(name, arguments, expected):
    call = normalise(name, arguments, "/p")
    assert (call.command, call.shell, call.cwd) == expected


def test_windows_paths_and_shell():
    cwd = "C:\\dev\\p"
    assert normalise("view", {"path": "src/a.py"}, cwd).reads == ("C:\\dev\\p\\src\\a.py",)
    assert normalise("view", {"path": "file:///d%3A/a.py"}, cwd).reads == ("d:\\a.py",)
    assert normalise("run_in_terminal", {"command": "ls"}, cwd).shell == "powershell"
    assert normalise("Bash", {"command": "ls"}, cwd).shell == "bash"


@pytest.mark.parametrize(
    ("name", "arguments", "model"),
    [
        ("Task", {"subagent_type": "coder", "prompt": "go", "description": "d", "model": "m"}, "m"),
        ("task", {"agent_type": "coder", "prompt": "go"}, None),
        ("collaborationspawn_agent", {"task_name": "coder", "message": "go"}, None),
        ("invoke_agent", {"agent_name": "coder", "prompt": "go"}, None),
        ("runSubagent", {"agentName": "coder", "prompt": "go"}, None),
    ],
)
def test_delegations(name, arguments, model):
    assert normalise(name, arguments, "/p").delegation == Delegation("coder", "go", model)


def test_an_unknown_tool_mentions_its_path_arguments_and_not_its_prose():
    arguments = {
        "outputPath": "my file",
        "options": {"files": ["a", "file:///b"]},
        "url": "https://example.com/c",
        "body": "Do not touch data/d.",
        "query": "keys/.env",
    }
    call = normalise("mcp__tracker__create", arguments, "/p")
    assert (call.mentions, call.writes) == (("/p/my file", "/p/a", "/b"), ())
