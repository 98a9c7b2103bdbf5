"""Plays one recording to the product and keeps its answers. No recorded command is executed."""

import io
import json
import re
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from swarmhooks import Outcome, Session, Swarm
from swarmhooks.__main__ import main as command_line

from .edits import Files
from .labels import cut_point
from .recording import Call, Compaction, Event, Prompt, Reply

MAX_PROMPT_CHARS = 20_000
LOG_ENTRY = re.compile(r"(?m)^\d{4}-\d\d-\d\dT\S+ (.*)")
HOOK_FAILURE = re.compile(r" failed: \w+: ")


@dataclass
class Played:
    events: list[Event]
    cut: int
    """The index of the event before which a compaction is staged."""
    plan: dict = field(default_factory=dict)
    brief: str | None = None
    restored: str = ""
    later: str = ""
    """What was restored after the last of the session's own compactions."""
    lessons: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def play(name: str, events: list[Event], files: Files) -> Played:
    played = Played(events, cut_point(events))
    _command(played, files.root, "init", "--model", "none", "--host", "codex")
    played.plan = json.loads(_command(played, files.root, "plan", "--json") or "{}")
    agent = Swarm(files.root).session(name)
    for index, event in enumerate(events):
        if isinstance(event, Prompt):
            if played.brief is not None:
                _end_turn(agent, events[index - 1])
            _note(event, agent.prompt(files.ours(event.text[:MAX_PROMPT_CHARS])))
        if played.brief is None and isinstance(event, Prompt | Call):
            played.brief = event.told + agent.system_transform("")
        if index == played.cut:
            played.restored = _compact(agent)
        elif isinstance(event, Compaction):
            played.later = _compact(agent)
        if isinstance(event, Call):
            _call(agent, event, f"c{index}", files)
    _end_turn(agent, events[-1])
    agent.close()
    listed = json.loads(_command(played, files.root, "lessons", "list", "--json") or "[]")
    played.lessons = [one["lesson"] for one in listed]
    played.errors += _take_errors(files.root, events)
    return played


def _call(agent: Session, call: Call, call_id: str, files: Files) -> None:
    arguments, edits = files.arguments(call), files.edits(call)
    for edit in edits:
        files.put(edit.path, edit.before)
    verdict = agent.before_tool(call.name, arguments, call_id=call_id)
    for edit in edits:
        files.put(edit.path, edit.after)
    _note(call, verdict)
    _note(call, agent.after_tool(call.name, arguments, call.output, failed=call.failed, call_id=call_id))
    call.decision, call.rule = verdict.decision, verdict.rule
    call.files_edited = sum(edit.path.startswith(f"{files.root}/") for edit in edits)


def _compact(agent: Session) -> str:
    agent.compacting()
    agent.compacted()
    return agent.system_transform("")


def _end_turn(agent: Session, last: Event) -> None:
    if isinstance(last, Reply):
        _note(last, agent.model_reply(last.text, finish_reason="stop"))
    _note(last, agent.run_end())


def _note(event: Event, outcome: Outcome) -> None:
    event.told += outcome.context
    event.notices += outcome.notices


def _command(played: Played, root: Path, *words: str) -> str:
    """Runs the command line in this process: starting a new one each time was half of the replay's cost."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    process = patch.multiple(sys, argv=["swarmhooks", *words], stdin=io.StringIO())
    with process, chdir(root), redirect_stdout(out), redirect_stderr(err):
        status = command_line()
    if status > 1:
        played.errors.append(f"swarmhooks {words[0]}: {err.buffer.getvalue().decode().strip()}")
    return out.buffer.getvalue().decode()


def _take_errors(root: Path, events: list[Event]) -> list[str]:
    """A failure is both logged and shown, so the notices count only where the log has lost it."""
    logged = []
    for log in root.glob(".swarm/*/errors.log*"):
        logged += LOG_ENTRY.findall(log.read_text("utf-8", "replace"))
        log.unlink()
    return logged or [line for event in events for line in event.notices if HOOK_FAILURE.search(line)]
