"""How a host shows an agent's own work: its to-do tools, its approval of a plan, and its own prompts.

Patterns are regular expressions. Tools are known from any host, and in the Python API.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import TYPE_CHECKING, Literal, NamedTuple

from swarmhooks.values import light_dataclass

if TYPE_CHECKING:
    from swarmhooks.events import Event


class Todo(NamedTuple):
    text: str
    status: str = "pending"
    """pending, in_progress, blocked or done."""
    id: str = ""


TodoAction = Literal["list", "create", "update", "sql"]
"""Gives the whole list, adds one item, changes one, or queries a table `todos`."""


class Approval(NamedTuple):
    """A plan that the user approved."""

    text: str
    path: str = ""


@light_dataclass
class WorkTools:
    todos: Mapping[str, TodoAction] = field(default_factory=dict)
    approvals: Mapping[str, str] = field(default_factory=dict)
    """For each tool that puts a plan to the user, how its result starts when they approve."""
    plan_files: str = ""
    """The paths where an agent drafts such a plan."""
    not_typed: str = ""
    """What the host itself puts into a prompt, or sends as one."""
    typed: Callable[[Event], str] | None = None
    """The person's part of a prompt, where the payload marks it."""
    started_in_background: str = ""
    """The result of a delegation that is still running. Its group is the subagent's id."""
    start_after_clear: str = ""
    """The `source` of a session start that follows a clear."""
    was_interrupted: Callable[[str], bool] | None = None
    """Whether the transcript at this path ends with the user's Esc, which no end of a turn follows."""
    questions: tuple[str, ...] = ()
    """The tools that put a question to the user."""
    stored_todos: Callable[[Event], list[Todo] | None] | None = None
    """After a to-do tool, the list as the host itself has it, where the call does not show that."""
    silent_approval: Callable[[Event], Approval | None] | None = None
    """An approval that no tool's result shows. Asked at each prompt, and until a session has a request."""
