"""From a host's payload to its reply. Whatever goes wrong, the reply is one the host accepts."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from swarmhooks.calls.tool_names import family_of
from swarmhooks.core import pipeline
from swarmhooks.core.delivery import prompts
from swarmhooks.core.project import Project, open_project
from swarmhooks.core.state import PROJECT, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.hosts import calls, payload
from swarmhooks.hosts.adapter import Adapter, Call, Capabilities, Reply
from swarmhooks.hosts.once import run_once
from swarmhooks.hosts.registry import load_adapter
from swarmhooks.text.display import one_line

__all__ = ["Reply", "respond"]

_MAX_PROBLEM_CHARS = 300
_MAX_NAME_CHARS = 80

_UNKNOWN_TOOL = Key("unknown-tool:", bool, PROJECT, __name__)


def respond(
    host: str,
    event_name: str | None,
    stdin: bytes,
    env: Mapping[str, str],
    cwd: str,
    *,
    request_id: str | None = None,
    defer: pipeline.Defer | None = None,
    project: Project | None = None,
) -> Reply:
    """`request_id` marks the retries of one call. `defer` takes work to do after the reply.

    With `project`, the payload has no say in which project it is for.
    """
    if pipeline.is_off(env):
        return Reply()
    exchange = _Exchange(host, event_name, stdin, env, cwd, request_id, defer, project)
    with pipeline.contained(f"the {host} hook", exchange.problems.append):
        return exchange.with_problems(exchange.answer())
    reply = Reply()
    with pipeline.contained(f"the {host} hook", exchange.problems.append):
        reply = exchange.fallback()
    return exchange.with_problems(reply)


@dataclass
class _Exchange:
    """One call of the hook, and as much as has been learnt about it."""

    host: str
    name: str | None
    stdin: bytes
    env: Mapping[str, str]
    cwd: str
    request_id: str | None
    defer: pipeline.Defer | None
    pinned: Project | None
    adapter: Adapter | None = None
    project: Project | None = None
    too_large: bool = False
    decided: Outcome = field(default_factory=Outcome)
    problems: list[str] = field(default_factory=list)

    def answer(self) -> Reply:
        try:
            fields = payload.parse(self.stdin)
        except SwarmError as error:
            self.too_large = isinstance(error, payload.TooLarge)
            if self._identify(payload.salvage(self.stdin)) is None:
                return Reply()
            raise
        if (found := self._identify(fields)) is None:
            return Reply()
        adapter, project = found
        if calls.PROBE_VARIABLE not in self.env:
            calls.note_call(project, adapter.CAPABILITIES.name)
        if self.name in adapter.CAPABILITIES.ignored:
            return Reply()
        if self.name is None:
            raise SwarmError("the payload names no event; pass it after the host's name")
        if self.name not in adapter.CAPABILITIES.events:
            raise SwarmError(f"unknown event {self.name[:_MAX_NAME_CHARS]!r}")
        route = adapter.CAPABILITIES.events[self.name]
        call = Call(self.name, route, fields, self.env, self._agent_directory(fields), project)
        return adapter.answer(call, partial(self._run, adapter.CAPABILITIES, project))

    def fallback(self) -> Reply:
        """Silence, unless a tool call would run that was, or should have been, stopped."""
        if self.adapter is None or self.project is None:
            return Reply()
        route = self.adapter.CAPABILITIES.events.get(self.name or "")
        if self.name and not (route and route.kind is Kind.BEFORE_TOOL):
            return Reply()
        if self.decided.decision != "none":
            return self.adapter.deny(self.decided.reason)
        too_large = route is not None and self.too_large
        if not (too_large or self.project.config(self.env).fails_closed):
            return Reply()
        reason = "guard-error"
        with pipeline.contained("the reason for a deny", self.problems.append):
            macro = "hosts.too_large" if too_large else "delivery.guard_error"
            reason = prompts.render(macro, {}, self.project, self.problems.append)
        return self.adapter.deny(reason)

    def with_problems(self, reply: Reply) -> Reply:
        if not self.problems:
            return reply
        if self.project is not None:
            for problem in self.problems:
                self.project.log_error(f"{self.host}: {problem}")
        summary = one_line(self.problems[0].partition("\n")[0])[:_MAX_PROBLEM_CHARS]
        return replace(reply, stderr=f"{reply.stderr}swarmhooks: {summary}\n")

    def _identify(self, fields: Mapping[str, Any]) -> tuple[Adapter, Project] | None:
        """Works out the host, the project and the event. None when there is no project."""
        adapter = load_adapter(self.host)
        guests = (guest for mark, guest in adapter.CAPABILITIES.guests.items() if mark in fields)
        self.adapter = adapter = load_adapter(next(guests, self.host))
        if (workspace := adapter.CAPABILITIES.workspace) and not self.pinned:
            self.cwd = os.path.normpath(os.path.join(self.cwd, workspace(fields)))
        self.project = self.pinned or self._find_project(adapter.CAPABILITIES, fields)
        if self.project is None:
            return None
        self.project.database.refresh()
        self.name = adapter.event_name(fields, self.name)
        return adapter, self.project

    def _agent_directory(self, fields: Mapping[str, Any]) -> str:
        given = os.path.join(self.cwd, payload.text(fields, "cwd").replace("\0", "") or self.cwd)
        # A caller on another machine names its own copy of the pinned project.
        return self.cwd if self.pinned and not os.path.isdir(given) else given

    def _find_project(self, host: Capabilities, fields: Mapping[str, Any]) -> Project | None:
        """A session keeps its project, and its rules, wherever the agent goes, except into a worktree."""
        here = self._agent_directory(fields)
        start = self.env.get("SWARMHOOKS_PROJECT_DIR", self.env.get(host.project_variable or "")) or self.cwd
        project = open_project(here)
        if here == start or (project and (not host.cwd_wanders or _is_linked_worktree(project))):
            return project
        return open_project(start) or project

    def _run(
        self, host: Capabilities, project: Project, event: Event, *, stamp: str = "", last_wins: bool = False
    ) -> Outcome:
        channel = replace(
            event.channel, exposes=host.kinds, loads=host.loads, can_deny=event.kind in host.blocks
        )
        event = replace(event, channel=channel)
        if event.tool:
            self._note_unknown_tool(host, project, event.tool.name)
        run = partial(self._decide, event, project)
        return run_once(event, project, run, stamp=stamp, last_wins=last_wins, request_id=self.request_id)

    def _decide(self, event: Event, project: Project) -> Outcome:
        """Keeps a tool call's decision, so that it holds even if wording the reply fails."""
        outcome = pipeline.run(event, project, defer=self.defer)
        if event.kind is not Kind.BEFORE_TOOL:
            return outcome
        if outcome.decision == "ask" and not event.channel.can_ask:
            outcome = replace(outcome, decision="deny")  # Such a host would run the tool, or hang.
        self.decided = outcome
        return outcome

    def _note_unknown_tool(self, host: Capabilities, project: Project, name: str) -> None:
        """Once for each host in a project. MCP tools are expected to be strangers."""
        name = name[:_MAX_NAME_CHARS]
        is_expected = family_of(name) or name.startswith(("mcp_", "MCP:"))
        if not is_expected and project.shared.claim(_UNKNOWN_TOOL.of(f"{host.name}:{name}")):
            self.problems.append(f"unknown tool {name!r}; only its path arguments are checked")


def _is_linked_worktree(project: Project) -> bool:
    return project.worktree != project.root or os.path.isfile(os.path.join(project.root, ".git"))
