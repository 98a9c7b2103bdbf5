"""What a host adapter is: a module that translates, and declares as data what its host can do."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from swarmhooks.calls.work_tools import WorkTools
from swarmhooks.events import Channel, Event, Kind, Outcome
from swarmhooks.values import light_dataclass

if TYPE_CHECKING:
    from swarmhooks.calls.tool_names import Family
    from swarmhooks.core.project import Project
    from swarmhooks.hosts.wiring import Wiring


@light_dataclass
class Route:
    """One of the host's events that we listen to."""

    kind: Kind
    channel: Channel


@light_dataclass
class Capabilities:
    name: str
    title: str
    tested: str
    """The version of the real program that the tests drive."""
    events: Mapping[str, Route]
    """By the host's name for each. `init` wires exactly these."""
    compaction: str
    """How a compaction shows, and how the brief gets back."""
    cannot: tuple[str, ...] = ()
    """Sentences for `doctor`."""
    ignored: frozenset[str] = frozenset()
    """Events the host has and we do not need. Any other name is reported as unknown."""
    inferred: frozenset[Kind] = frozenset()
    """Kinds that the host has no event for, and the adapter works out."""
    blocks: frozenset[Kind] = frozenset({Kind.BEFORE_TOOL})
    """Kinds on which the host honours a deny."""
    rewrites: frozenset[str] = frozenset()
    """The parts of `Outcome.rewrite` that the host applies."""
    project_variable: str | None = None
    """The variable, named *_PROJECT_DIR, that holds the folder the session started in."""
    cwd_wanders: bool = False
    """The payload's `cwd` follows the agent, so it may leave the session's project."""
    workspace: Callable[[Mapping[str, Any]], str] | None = None
    """The session's folder according to a payload, where hooks may be started in another."""
    guests: Mapping[str, str] = field(default_factory=dict)
    """Other hosts that run this one's config too, by the payload field that gives each away."""
    tools: Mapping[Family, str] = field(default_factory=dict)
    """Its tools, beyond the common names. They are known from any host, and in the Python API."""
    tool_prefix: str = ""
    work: WorkTools = field(default_factory=WorkTools)
    loads: tuple[str, ...] = ()
    """See `Channel.loads`."""
    guarded: str = ""
    """The files and folders through which it calls us, in a project or a home or config folder."""

    @cached_property
    def kinds(self) -> frozenset[Kind]:
        return self.inferred | {route.kind for route in self.events.values()}

    @property
    def before_tool(self) -> str:
        return next(name for name, route in self.events.items() if route.kind is Kind.BEFORE_TOOL)

    @property
    def can_ask(self) -> bool:
        return any(r.channel.can_ask for r in self.events.values() if r.kind is Kind.BEFORE_TOOL)

    @property
    def max_chars(self) -> int | None:
        return min((r.channel.max_chars for r in self.events.values() if r.channel.max_chars), default=None)


@light_dataclass
class Reply:
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0

    @classmethod
    def of(cls, body: Mapping[str, Any]) -> Reply:
        """JSON in ASCII, which survives any console encoding. Nothing to say is no output."""
        return cls(json.dumps(body) + "\n" if body else "")


@light_dataclass
class Call:
    """One payload from a host, for an event in its `Capabilities.events`."""

    name: str
    route: Route
    payload: Mapping[str, Any]
    env: Mapping[str, str]
    cwd: str
    """Where the agent is: the payload's `cwd`, else the hook's own directory."""
    project: Project


class Run(Protocol):
    def __call__(self, event: Event, *, stamp: str = "", last_wins: bool = False) -> Outcome:
        """Runs the pipeline, once however many installed hooks pass us the same event.

        `stamp` is whatever tells this event from an identical later one, such as the host's timestamp; a
        tool call's id serves by default. A duplicate gets the first outcome without its text, unless
        `last_wins` says that the host keeps only the last hook's text.
        """


class Adapter(Protocol):
    """Implemented by a module. On a payload it cannot read it raises, and the dispatcher reports that."""

    CAPABILITIES: Capabilities
    WIRING: Wiring | None

    def event_name(self, payload: Mapping[str, Any], given: str | None) -> str | None:
        """The event as `CAPABILITIES` spells it. `given` is the command's EVENT argument."""

    def answer(self, call: Call, run: Run) -> Reply:
        """Turns the payload into events, usually one, and their outcomes into the host's reply."""

    def deny(self, reason: str) -> Reply:
        """Stops a tool call whose payload could not be read."""
