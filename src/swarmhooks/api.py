"""The Python API: the same pipeline, for people who run their own agents."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, TypeVar

from swarmhooks.calls.tool_uses import describe
from swarmhooks.core import pipeline
from swarmhooks.core.custom import step_for
from swarmhooks.core.delivery.fence import without_brief
from swarmhooks.core.feature import Hook, Step
from swarmhooks.core.meaning.model import installed
from swarmhooks.core.project import Project, open_project
from swarmhooks.core.scope import Scope
from swarmhooks.core.team import presence
from swarmhooks.core.team.settings import TEAM
from swarmhooks.core.work import holding, own_task
from swarmhooks.errors import SwarmError
from swarmhooks.events import Channel, Event, Kind, Outcome, Responders, ToolCall, ToolUse
from swarmhooks.locate import place_in_repository
from swarmhooks.system import forks
from swarmhooks.system.database import Database
from swarmhooks.system.worker import keep_isolated

if TYPE_CHECKING:
    from swarmhooks.core.team.board import TeamTask
    from swarmhooks.core.team.roster import TeamAgent
    from swarmhooks.plan import Plan

HookT = TypeVar("HookT", bound=Hook | type)

_CARRYING = Channel(brief_in="system")
_SILENT = Channel(carries_context=False, brief_in="system")

forks.watch()


class Swarm:
    """One project, in all its worktrees. Any number of sessions and threads can share it."""

    @forks.held_off()
    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        hooks: Iterable[Hook | type] = (),
        tools: Mapping[str, ToolUse] | None = None,
        prompt: Callable[[str, str | None], object] | None = None,
        agents: Mapping[str, Callable[[str], object]] | None = None,
    ) -> None:
        """`tools` says which of your own tools read files, write files or run commands.

        `prompt(text, model_ref)` and `agents[name](text)` return a model's answer for declared hooks.
        """
        project = open_project(Path(path)) if Path(path).is_dir() else None
        if project is None:
            raise SwarmError(
                f"no .swarm/ folder in or above {os.path.abspath(path)}; run `swarmhooks init` there"
            )
        keep_isolated()
        forks.close_first(project.database, _close_file)
        _load_model(project)
        self._project = project
        self._lock = forks.Lock()
        self._sessions: dict[str, Session] = {}
        self._tools = dict(tools or {})
        self._responders = Responders(prompt, dict(agents or {}))
        self._steps: tuple[Step, ...] = tuple(map(step_for, hooks))

    @forks.held_off()
    def add_hook(self, hook: HookT) -> HookT:
        """Registers a hook of your own. Also a decorator."""
        with self._lock:
            self._steps += (step_for(hook),)
        return hook

    def session(
        self,
        session_id: str,
        *,
        role: str | None = None,
        model: str | None = None,
        parent: Session | str | None = None,
        task: str | None = None,
        cwd: str | os.PathLike[str] | None = None,
    ) -> Session:
        """One agent's conversation. An id that is still open gives the same session again.

        `task` is a plan task's id or free text. `parent` is the session that delegated to this one.
        `cwd` is where it works, in any worktree of the repository. By default that is where its parent does.
        """
        place = None if cwd is None else self._place(cwd)
        with self._lock:
            above = self._sessions.get(parent) if isinstance(parent, str) else parent
            session = self._sessions.setdefault(session_id, Session(self, session_id, above))
        if place:
            session._project, session._cwd = place
        session._describe(role, model, parent.id if isinstance(parent, Session) else parent, task)
        return session

    @forks.held_off()
    def tasks(self) -> list[TeamTask]:
        """The plan's tasks, each with where it stands for the team, as seen from this Swarm's checkout."""
        from swarmhooks.core.team.board import Board

        plan = self._plan()
        return Board(self._project, plan).tasks() if plan else []

    @forks.held_off()
    def agents(self) -> list[TeamAgent]:
        """Those of every worktree and process, the live ones first."""
        from swarmhooks.core.team.roster import roster

        return roster(self._project, self._plan(), self._project.config(os.environ)[TEAM].lease_seconds)

    def _plan(self) -> Plan | None:
        from swarmhooks.plan import load_plan

        return load_plan(self._project, self._project.config(os.environ).plan.path)

    @forks.held_off()
    def _place(self, cwd: str | os.PathLike[str]) -> tuple[Project, str]:
        folder = os.path.realpath(cwd)
        project = open_project(folder) if os.path.isdir(folder) else None
        own = place_in_repository(os.fspath(self._project.root))
        if project is None or place_in_repository(os.fspath(project.root)) != own:
            raise SwarmError(f"{folder} is not a folder of this project, in any of its worktrees")
        forks.close_first(project.database, _close_file)
        return project, folder


class Session:
    """Append each outcome's `context`, where it is not empty, to the prompt or tool result it came with.

    An outcome's `rewrite` holds only what a hook changed. Each method says how to apply that, and a "deny".
    """

    def __init__(self, swarm: Swarm, session_id: str, parent: Session | None = None) -> None:
        self.id = session_id
        self._project: Project = parent._project if parent else swarm._project
        self._cwd: str = parent._cwd if parent else os.fspath(swarm._project.worktree)
        self._swarm = swarm
        self._identity: dict[str, Any] = {}
        self._start_lock = forks.Lock()
        self._started = False
        self._notices: list[str] = []

    def system_transform(self, system: str = "") -> str:
        """The system prompt with the brief. Call it for every model request."""
        brief = self._send(Kind.SYSTEM_TRANSFORM, keep_notices=True, text=system).context
        return "\n\n".join(part for part in (without_brief(system), brief) if part) if brief else system

    def prompt(self, text: str) -> Outcome:
        return self._send(Kind.PROMPT, text=text)

    def before_tool(
        self, name: str, arguments: Mapping[str, Any] | str, *, call_id: str | None = None
    ) -> Outcome:
        """On "deny", give the model `reason` in place of a result. On "ask", put `reason` to a person.

        Run the tool with `rewrite["tool_input"]`, where there is one. The guard has seen it.
        """
        return self._send(Kind.BEFORE_TOOL, tool=self._call(name, arguments, call_id))

    def after_tool(
        self,
        name: str,
        arguments: Mapping[str, Any] | str,
        output: object = "",
        *,
        failed: bool = False,
        call_id: str | None = None,
    ) -> Outcome:
        """The model gets `reason` on "deny", else any `rewrite["tool_output"]`, even an empty one."""
        tool, text = self._call(name, arguments, call_id), "" if output is None else str(output)
        parts = {"tool_output": output} if isinstance(output, Mapping | list) else {}
        return self._send(Kind.AFTER_TOOL, tool=tool, text=text, failed=failed, parts=parts)

    def messages_transform(
        self,
        messages: Sequence[Mapping[str, Any]],
        *,
        context_used: int | None = None,
        context_limit: int | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> Outcome:
        """Before a model request, with its {"role", "content"} messages and, if known, its size in tokens.

        Add the outcome's `context` to the history as a message of its own. On "deny", make no request.
        `rewrite["model_request"]` has new values for this request's "messages", "model" and
        `settings`, which are "temperature", "topP" and "maxTokens".
        """
        return self._send(
            Kind.MESSAGES_TRANSFORM,
            messages=messages,
            context_used=context_used,
            context_limit=context_limit,
            parts={"model_request": dict(settings or {})},
        )

    def model_reply(self, text: str, *, finish_reason: str = "stop") -> Outcome:
        """On "deny", withhold it. `rewrite["model_response"]` has a new "text" or "finishReason"."""
        parts = {"model_response": {"finishReason": finish_reason}}
        return self._send(Kind.MODEL_REPLY, _SILENT, text=text, parts=parts)

    def run_end(self, *, failed: bool = False, can_send_back: bool = True) -> Outcome:
        """The agent has finished answering a prompt. Show the person the `notices`.

        Where the outcome `sends_back`, give the agent `reason` as its next prompt.
        """
        return self._send(Kind.RUN_END, replace(_SILENT, can_send_back=can_send_back), failed=failed)

    def compacting(self) -> str:
        """What the summariser should keep."""
        return self._send(Kind.COMPACTING, keep_notices=True).context

    def before_compaction(self, messages: Sequence[Mapping[str, Any]]) -> Outcome:
        """`compacting` with the whole outcome, whose `context` is that text.

        On "deny", do not compact. Summarise `rewrite["context"]["messages"]`, where there are any.
        """
        return self._send(Kind.COMPACTING, messages=messages)

    def compacted(self, summary: str = "") -> Outcome:
        """The history was summarised. The next `system_transform` holds a fresh brief.

        In place of the summary, keep `reason` on "deny", else `rewrite["context"]["summaryText"]`.
        """
        return self._send(Kind.COMPACTED, _SILENT, text=summary)

    @forks.held_off()
    def claim(self, task: str | None = None) -> TeamTask | None:
        """The next ready task, or the one with this id or key. None if it cannot be had.

        A session holds one task: without an id, it gets the one it has. Raises `Unreachable`.
        """
        with self._scope() as scope:
            return own_task.claim(scope, task)

    @forks.held_off()
    def complete(self) -> bool:
        """Ticks the task's box in this session's checkout. False if it holds no task, or has lost it."""
        with self._scope() as scope:
            return own_task.complete(scope)

    @forks.held_off()
    def release(self) -> bool:
        """Gives the task up, for another to claim. False if it holds none."""
        with self._scope() as scope:
            return own_task.release(scope)

    def close(self) -> None:
        with self._swarm._lock:
            was_open = self._swarm._sessions.pop(self.id, None) is not None
        if was_open and self._started:
            self._send(Kind.SUBAGENT_STOP if self._identity.get("parent_id") else Kind.SESSION_END, _SILENT)
        # Windows lets nobody delete a folder in which a file is open.
        if sys.platform == "win32" and not self._swarm._sessions:
            for project in {self._project, self._swarm._project}:
                project.close_files()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    @contextmanager
    def _scope(self) -> Iterator[Scope]:
        self._start()
        event, project = self._event(Kind.MESSAGES_TRANSFORM, _SILENT), self._project
        project.database.refresh()
        scope = Scope(event, project, project.config(event.env))
        presence.run(event, scope)
        holding.keep(event, scope)
        yield scope
        self._notices += scope.problems

    def _start(self) -> None:
        with self._start_lock:
            if not self._started:
                self._started = True
                start = Kind.SUBAGENT_START if self._identity.get("parent_id") else Kind.SESSION_START
                self._notices += self._run(start, _SILENT).notices

    @forks.held_off()
    def _call(self, name: str, arguments: Mapping[str, Any] | str, call_id: str | None) -> ToolCall:
        return describe(name, arguments, self._cwd, call_id, self._swarm._tools)

    def _describe(self, role: str | None, model: str | None, parent_id: str | None, task: str | None) -> None:
        given = {"agent": role, "model": model, "parent_id": parent_id, "task": task}
        self._identity = self._identity | {name: value for name, value in given.items() if value}

    @forks.held_off()
    def _send(
        self, kind: Kind, channel: Channel = _CARRYING, *, keep_notices: bool = False, **fields: Any
    ) -> Outcome:
        self._start()
        outcome = self._run(kind, channel, **fields)
        # Calls that return text have nowhere to put a notice, so the next outcome brings it.
        self._notices += outcome.notices
        if keep_notices or not self._notices:
            return outcome
        notices, self._notices = self._notices, []
        return replace(outcome, notices=tuple(notices))

    @forks.held_off()
    def _answered(self, call: ToolCall, approved: bool, words: str) -> None:
        """A framework has brought back the answer to an ask."""
        from swarmhooks.features.evidence.approvals import record_answer

        project = self._project
        with pipeline.contained("recording an answer", project.log_error):
            record_answer(project, self._event(Kind.BEFORE_TOOL, _SILENT, tool=call), approved, words)

    def _run(self, kind: Kind, channel: Channel, **fields: Any) -> Outcome:
        return pipeline.run(self._event(kind, channel, **fields), self._project, extra=self._swarm._steps)

    def _event(self, kind: Kind, channel: Channel, **fields: Any) -> Event:
        env: Mapping[str, str] = os.environ
        if "agent" in self._identity and "SWARMHOOKS_ROLE" in env:
            env = {**env, "SWARMHOOKS_ROLE": ""}
        swarm = self._swarm
        fields |= {**self._identity, "tool_uses": swarm._tools, "responders": swarm._responders}
        return Event(kind, self.id, channel=channel, cwd=self._cwd, env=env, **fields)


def _close_file(database: Database) -> None:
    if not database.in_memory:
        database.close()


def _load_model(project: Project) -> None:
    """Here, as no event waits for it and the first brief should have it."""
    if installed(os.environ):
        from swarmhooks.features.lessons.store.meaning import load_ahead

        load_ahead(project, os.environ)
