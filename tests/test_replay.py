"""The replay benchmark, on made-up sessions."""

import json
import subprocess
import sys
from importlib import import_module

import pytest
from support import REPOSITORY, commit, git, write

ROOT = "/home/someone/shop"
REQUEST = "Please make the basket total round down to whole cents"
SWALLOWING = "try:\n    total = int(text)\nexcept Exception:\n    pass\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude(role, content, **more):
    return {
        "type": role,
        "cwd": ROOT,
        "timestamp": "2090-01-01T00:00:00Z",
        "message": {"content": content},
    } | more


def claude_call(id, name, arguments, output="", failed=False, **more):
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
    use = {"type": "tool_use", "id": id, "name": name, "input": arguments}
    return claude("assistant", [use]), claude("user", [result], **more)


def codex(type, **fields):
    return {"payload": {"type": type, **fields}}


def codex_call(id, name, arguments, output):
    call = codex("function_call", call_id=id, name=name, arguments=json.dumps(arguments))
    return call, codex("function_call_output", call_id=id, output=output)


def kinds(recording):
    return [type(event).__name__ for event in recording.events]


@pytest.fixture
def read(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY)
    return lambda format, transcript: import_module("benchmarks.replay.readers").READERS[format](transcript)


def test_a_claude_code_transcript(read):
    details = {"filePath": "a.py", "originalFile": "old"}
    transcript = lines(
        claude("user", f"<system-reminder>Mind.</system-reminder>{REQUEST}"),
        claude("user", "<command-name>/clear</command-name>"),
        claude("assistant", "From a subagent.", isSidechain=True),
        *claude_call("1", "Edit", {"file_path": "a.py"}, toolUseResult=details),
        *claude_call("2", "Bash", {"command": "pytest"}, [{"text": "1 failed"}], failed=True),
        claude("user", "So far.", isCompactSummary=True),
        claude("assistant", "Done."),
    )
    recording = read("claude-code", transcript + '{"cut off')
    assert kinds(recording) == ["Prompt", "HostMessage", "Call", "Call", "Compaction", "Reply"]
    prompt, _, edit, run, *_ = recording.events
    assert (recording.root, prompt.text) == (ROOT, REQUEST)
    assert (edit.is_edit, edit.before) == (True, {"a.py": "old"})
    assert (run.command, run.output, run.failed) == ("pytest", "1 failed", True)


def test_a_codex_transcript(read):
    transcript = lines(
        {"type": "session_meta", "payload": {"cwd": ROOT, "git": {"commit_hash": "abc"}}},
        codex("user_message", message=REQUEST),
        *codex_call("1", "exec_command", {"cmd": "pytest"}, "Process running with session ID 7"),
        *codex_call("2", "write_stdin", {"session_id": 7}, "Process exited with code 1"),
        codex("custom_tool_call", call_id="3", name="exec", input='run({cmd: "ls"}); run({cmd: "pwd"})'),
        {"type": "compacted"},
        codex("agent_message", message="Done."),
    )
    recording = read("codex", transcript)
    assert (recording.root, recording.base_commit) == (ROOT, "abc")
    assert kinds(recording) == ["Prompt", *["Call"] * 4, "Compaction", "Reply"]
    calls = [(call.command, call.failed) for call in recording.events[1:5]]
    assert calls == [("pytest", True), (None, True), ("ls", False), ("pwd", False)]


def test_an_opencode_export(read):
    added = {"filePath": "a.py", "type": "add", "before": "", "after": "new"}
    tools = [
        {
            "type": "tool",
            "tool": "apply_patch",
            "state": {"status": "completed", "metadata": {"files": [added]}},
        },
        {"type": "tool", "tool": "bash", "state": {"status": "completed", "metadata": {"exit": 2}}},
    ]
    said = {"type": "text", "text": "Words."}
    messages = [
        {"info": {"role": "user"}, "parts": [said, said | {"synthetic": True}]},
        {"info": {"role": "assistant"}, "parts": [*tools, said]},
        {"info": {"role": "assistant", "summary": True}, "parts": [said]},
    ]
    about = {"directory": ROOT, "time": {"created": 0}}
    recording = read("opencode", json.dumps({"info": about, "messages": messages}))
    assert kinds(recording) == ["Prompt", "HostMessage", "Call", "Call", "Reply", "Compaction"]
    patch, run = recording.events[2:4]
    assert (patch.before, patch.after, run.failed) == ({"a.py": None}, {"a.py": "new"}, True)


@pytest.mark.parametrize("broken", [False, True])
def test_a_session_is_scored_and_a_failing_hook_fails_the_run(tmp_path, broken):
    clone, outside = tmp_path / "a+shop/repo", tmp_path / "outside"
    transcript = lines(
        claude("user", REQUEST),
        *claude_call("1", "Write", {"file_path": f"{ROOT}/basket.py", "content": SWALLOWING}),
        *claude_call("2", "Write", {"file_path": str(outside), "content": "text"}),
        *claude_call("3", "Bash", {"command": f"touch {outside}"}),
        claude("assistant", "Done."),
    )
    write(clone / "ab/cd/full.jsonl", transcript)
    write(clone / "ab/cd/metadata.json", "{}")
    git(clone, "init", "-q")
    commit(clone)
    source = {"repo": "a/shop", "commit": "HEAD", "path": "ab/cd/full.jsonl", "format": "claude-code"}
    sessions = write(tmp_path / "list", lines(source | {"warnings": [["swallowed-error", "useful"]]}))
    # Python finds installed hooks in the folder that it starts in, too.
    (tmp_path / "benchmarks").symlink_to(REPOSITORY / "benchmarks")
    if broken:
        write(tmp_path / "broken.py", "def hook(event, scope):\n    raise KeyError(1)\n")
        write(tmp_path / "broken-1.dist-info/METADATA", "Name: broken\nVersion: 1\n")
        write(tmp_path / "broken-1.dist-info/entry_points.txt", "[swarmhooks.hooks]\nbroken = broken:hook\n")

    options = ["--mirror", tmp_path, "--sessions", sessions, "--log", tmp_path / "log"]
    command = [sys.executable, "-m", "benchmarks.replay", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert (done.returncode, "KeyError" in done.stderr) == (broken, broken), done.stderr
    wanted = {"calls": 3, "edits": 1, "warnings labelled useful, still given": 1, "errors": broken}
    assert {name: json.loads(done.stdout)[name] for name in wanted} == wanted
    assert "swallowed-error at basket.py" in (tmp_path / "log").read_text()
    assert not outside.exists()
