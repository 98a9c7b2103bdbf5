"""Several agents in one project, through the hook command or the Python API."""

import itertools
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from support import BIN, PLAN, Result, commit, control, git, swarmhooks, tick, verify_log, write

from swarmhooks import Swarm

MODES = ("process", "resident", "api")
_SERVED = ("resident", "script")
HOST_TIMEOUT = 60
RULE = '[[guard.commands]]\nprefix = "make answers"\ndecision = "deny"\nreason = "Answers stay hidden."\n'
NOTES = "# Context\n\n## Decisions\n\n- Search folds accents.\n\n## Lessons Learned\n\n"
LESSON = "Run the importer with --dry-run before touching the ledger table."
_calls = itertools.count()


@dataclass
class Reply:
    decision: str
    context: str
    notices: list[str]
    reason: str = ""


class HookAgent:
    def __init__(self, root, name):
        self._root, self._name = root, name

    def start(self):
        return self._send("SessionStart", source="startup")

    def prompt(self, text="Carry on"):
        return self._send("UserPromptSubmit", prompt=text, prompt_id=f"prompt-{next(_calls)}")

    def before(self, tool, **arguments):
        return self._send("PreToolUse", **self._call(tool, arguments))

    def after(self, tool, **arguments):
        return self._send("PostToolUse", **self._call(tool, arguments), tool_response="ok")

    def end(self):
        return self._send("SessionEnd", reason="other")

    def _call(self, tool, arguments):
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(_calls)}"}

    def _send(self, event, **fields):
        payload = {"session_id": self._name, "cwd": str(self._root), "hook_event_name": event, **fields}
        result = self._run(payload)
        assert result.code == 0, result.err
        body = result.json if result.out else {}
        specific = body.get("hookSpecificOutput", {})
        assert specific.get("hookEventName", event) == event
        # The host shows systemMessage; stderr repeats it at most.
        notices = (body.get("systemMessage") or result.err).splitlines()
        decision, reason = (
            specific.get("permissionDecision", "none"),
            specific.get("permissionDecisionReason"),
        )
        return Reply(decision, specific.get("additionalContext", ""), notices, reason or "")

    def _run(self, payload):
        return swarmhooks("hook", "claude-code", cwd=self._root, stdin=payload, timeout=HOST_TIMEOUT)


class ScriptAgent(HookAgent):
    def _run(self, payload):
        options = {"cwd": self._root, "capture_output": True, "text": True, "timeout": HOST_TIMEOUT}
        done = subprocess.run([BIN / "swarmhooks-hook", "claude-code"], input=json.dumps(payload), **options)
        return Result(done.returncode, done.stdout, done.stderr)


class ApiAgent:
    def __init__(self, root, name):
        self._session = Swarm(root).session(name)

    def start(self):
        return Reply("none", self._session.system_transform(""), [])

    def prompt(self, text="Carry on"):
        return self._reply(self._session.prompt(text))

    def before(self, tool, **arguments):
        return self._reply(self._session.before_tool(tool, arguments))

    def after(self, tool, **arguments):
        return self._reply(self._session.after_tool(tool, arguments, "ok"))

    def end(self):
        self._session.close()
        return Reply("none", "", [])

    def _reply(self, outcome):
        return Reply(outcome.decision, outcome.context, list(outcome.notices), outcome.reason)


def make_project(root):
    write(root / ".swarm/plan.md", PLAN)
    write(root / ".swarm/config.toml", RULE)
    write(root / ".swarm/context.md", NOTES)
    write(root / "src/search.py", "LIMIT = 10\n")
    git(root, "init", "-q", "-b", "main")
    commit(root, "start")
    return root


@contextmanager
def agents(root, mode, count=2):
    """The `home` fixture restores the variable."""
    os.environ["SWARMHOOKS_NO_SERVICE"] = "0" if mode in _SERVED else "1"
    kind = {"api": ApiAgent, "script": ScriptAgent}.get(mode, HookAgent)
    try:
        yield [kind(root, f"agent-{n}") for n in range(count)]
    finally:
        control.stop(root)


def together(team, work):
    with ThreadPoolExecutor(len(team)) as pool:
        return list(pool.map(work, team))


def rides_out(root, mode, fault, cause, *, late=False):
    """`fault(root)` is a context manager. `cause` matches what the user must be told, or is None.

    A `late` fault strikes work that follows the reply, so the next reply reports it.
    """
    with agents(root, mode) as team:
        briefs = together(team, lambda agent: agent.start())
        assert all("2.1" in reply.context for reply in briefs), briefs
        assert bool(control.status(root)) == (mode in _SERVED)
        # Work that follows a reply could undo a fault that is half made, as a checkpoint does a scribble.
        wait_for(lambda: not any(one["busy"] for one in control.status(root)))
        with fault(root):
            heard = together(team, _works_on)
            heard[0] += _works_on(team[0])
            if late:
                control.stop(root)  # Waits for that work.
                for agent, notices in zip(team, heard, strict=True):
                    notices += agent.before("Read", file_path="src/search.py").notices
        _assert_reported_once(heard, cause)
        tick(root, "2.1")
        for reply in together(team, lambda agent: agent.after("Bash", command="make")):
            assert "2.2" in reply.context, reply
            assert not reply.notices, reply
        if LESSON in (root / ".swarm/context.md").read_text():
            assert (root / ".swarm/knowledge.jsonl").read_text().count(LESSON) == 1
    assert not verify_log(root).breaks


def learn(root):
    write(root / ".swarm/context.md", f"{NOTES}- {LESSON}\n")


@contextmanager
def held(statements, path):
    script = f"import fcntl, sqlite3, sys; {statements}; print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as holder:
        assert holder.stdout.readline()
        yield


def locked_log(root):
    return held(
        "f = open(sys.argv[1], 'a'); fcntl.flock(f, fcntl.LOCK_EX)", root / ".swarm/local/events.head"
    )


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def _works_on(agent):
    replies = [
        agent.before("Bash", command="make answers"),
        agent.after("Bash", command="make"),
        agent.prompt(),
    ]
    assert [reply.decision for reply in replies] == ["deny", "none", "none"], replies
    return [notice for reply in replies for notice in reply.notices]


def _assert_reported_once(heard, cause):
    everything = [notice for notices in heard for notice in notices]
    assert not any("failed:" in notice for notice in everything), everything
    assert any(re.search(cause, notice) for notice in everything) if cause else not everything, everything
    for notices in heard:
        assert len(notices) == len(set(notices)), notices
