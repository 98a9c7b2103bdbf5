"""What goes into the pipeline and what comes out, in no host's terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from swarmhooks.values import light_dataclass

Decision = Literal["none", "ask", "deny"]
STRICTNESS: Mapping[Decision, int] = {"none": 0, "ask": 1, "deny": 2}
FAILING_CHECK, UNCHECKED_WORK = "failing-check", "unchecked-work"
"""The only rules that can keep an agent from stopping."""


class Kind(StrEnum):
    SESSION_START = "session_start"
    PROMPT = "prompt"
    SYSTEM_TRANSFORM = "system_transform"
    MESSAGES_TRANSFORM = "messages_transform"
    MODEL_REPLY = "model_reply"
    BEFORE_TOOL = "before_tool"
    AFTER_TOOL = "after_tool"
    COMPACTING = "compacting"
    COMPACTED = "compacted"
    SUBAGENT_START = "subagent_start"
    SUBAGENT_STOP = "subagent_stop"
    RUN_END = "run_end"
    SESSION_END = "session_end"


@light_dataclass
class Write:
    """One file that a tool call changes. Paths are absolute."""

    path: str
    content: str | None = None
    """The whole new text, where the call gives it."""
    replacements: tuple[tuple[str, str], ...] = ()
    """(old, new) fragments, where the call edits in place."""
    deleted: bool = False
    moved_from: str | None = None


@light_dataclass
class Delegation:
    """Work handed to another agent."""

    agent: str
    prompt: str
    model: str | None = None


@light_dataclass
class ToolCall:
    """A call under its native name and arguments, beside what it means. Paths are absolute."""

    name: str
    arguments: Mapping[str, Any]
    id: str | None = None
    cwd: str = ""
    reads: tuple[str, ...] = ()
    writes: tuple[Write, ...] = ()
    mentions: tuple[str, ...] = ()
    """Paths in the arguments of a tool we do not know, which it may read or write."""
    command: str | None = None
    shell: Literal["bash", "powershell"] = "bash"
    delegation: Delegation | None = None


@dataclass(frozen=True, kw_only=True)
class ToolUse:
    """What one of your own tools does, as the names of the arguments that hold each part."""

    reads: str | None = None
    """A path, or a list of paths."""
    writes: str | None = None
    content: str | None = None
    """The whole new text of the file in `writes`."""
    command: str | None = None
    """A shell command."""


@light_dataclass
class Responders:
    """What the caller offers to answer declared `prompt` and `agent` hooks."""

    prompt: Callable[[str, str | None], object] | None = None
    agents: Mapping[str, Callable[[str], object]] = field(default_factory=dict)


@light_dataclass
class Channel:
    """What the host can do with the reply to one event."""

    carries_context: bool = True
    """Text in the reply reaches the model and stays in its history. Otherwise warnings wait."""
    max_chars: int | None = None
    """The host's cap on that text, held against its UTF-8 size, which is never smaller."""
    can_ask: bool = True
    can_deny: bool = True
    ahead_of_history: bool = False
    """The text goes above the conversation so far, whose first prompt may reach us before this event."""
    exposes: frozenset[Kind] = frozenset(Kind)
    """The kinds of event that this host raises at all."""
    loads: tuple[str, ...] = ()
    """The project's files of instructions that the host gives the model by itself, where we know them."""
    brief_in: Literal["history", "system", "request_end"] = "history"
    """Where the brief goes: with the first event that carries context, or into every request
    through a system transform, either ahead of the conversation or after it."""
    can_send_back: bool = False
    """At the end of a turn, the agent can be made to go on."""
    usual_window: int | None = None
    """The tokens that most of its models hold. It only times a warning, and is never stated."""
    compacts_at: float = 1
    """The share of the window at which the host compacts, where that is well short of all of it."""


@dataclass(frozen=True)
class Event:
    kind: Kind
    session_id: str
    """One for each agent: a subagent has its own."""
    source: str = "python"
    """The host's name, as a label for logs. No hook branches on it."""
    channel: Channel = field(default_factory=Channel)
    parent_id: str | None = None
    agent: str | None = None
    """The agent's name, from which its role is derived."""
    role_inferred: bool = False
    """A framework supplied that name, and the caller gave no role."""
    model: str | None = None
    task: str | None = None
    """A task the caller gave this agent: a plan task's id, or free text."""
    cwd: str = ""
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The host's environment. Hooks never read os.environ, which may be another agent's."""
    text: str = ""
    """The prompt, system prompt, tool output, model reply or summary, according to `kind`."""
    messages: Sequence[Mapping[str, Any]] = ()
    tool: ToolCall | None = None
    tool_uses: Mapping[str, ToolUse] = field(default_factory=dict, repr=False)
    """The caller's own tools, by name."""
    responders: Responders = field(default=Responders(), repr=False)
    parts: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """What `text` and `messages` leave out of a part that can be rewritten, such as a structured result."""
    failed: bool = False
    """The tool call or the run failed."""
    resumed: bool = False
    """A session start that kept the earlier history, our text included."""
    context_used: int | None = None
    context_limit: int | None = None
    position_elsewhere: bool = False
    """Another plugin states the position and keeps the plan."""
    native: Mapping[str, Any] = field(default_factory=dict, repr=False)


class Place(NamedTuple):
    """A project-relative file, and a line of it or 0."""

    path: str
    line: int = 0


@dataclass(frozen=True)
class Candidate:
    """Text offered to the model. It is sent if it is news and fits the budget."""

    kind: str
    text: str
    shorter: tuple[str, ...] = ()
    """Whole-step fallbacks, longest first."""
    priority: float = 50
    relevance: float = 0
    """0 to 1; lifts an item above others of like priority."""
    key: str | None = None
    """Identity for saying it once in a context window; the text itself by default."""
    version: str = ""
    """An item already told is told again when this changes."""
    rule: str | None = None
    """Makes it a warning, which waits for a later event when this one cannot carry it."""
    heading: str = ""
    """Items with the same heading stand together under it."""
    on_sent: Callable[[], None] | None = field(default=None, compare=False, repr=False)
    """Called once the item is really in a reply."""
    place: Place | None = None
    """What a warning is about."""

    @classmethod
    def warning(
        cls,
        rule: str,
        text: str,
        *,
        key: str | None = None,
        shorter: tuple[str, ...] = (),
        path: str = "",
        line: int = 0,
    ) -> Candidate:
        place = Place(path, line) if path else None
        return cls("warning", text, shorter, priority=80, key=key, rule=rule, place=place)

    @property
    def identity(self) -> str:
        return f"{self.kind}:{self.text if self.key is None else self.key}"


@dataclass(frozen=True)
class Outcome:
    """What a hook, and in the end the pipeline, makes of an event. There is no "allow"."""

    decision: Decision = "none"
    reason: str = ""
    rule: str | None = None
    candidates: Sequence[Candidate] = ()
    notices: Sequence[str] = ()
    """For the user, never the model."""
    rewrite: Mapping[str, Any] = field(default_factory=dict)
    """Replacements by part: tool_input, tool_output, context, model_request, model_response."""
    context: str = ""
    """The text to send. Delivery sets it from the candidates; a hook's own is taken as one more."""

    @property
    def sends_back(self) -> bool:
        """At the end of a turn: give the agent `reason` as its next prompt."""
        return self.decision == "deny" and self.rule in (FAILING_CHECK, UNCHECKED_WORK)
