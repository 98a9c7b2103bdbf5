"""What the scripted agents do, and what their models were sent, in no framework's terms."""

import itertools
from dataclasses import dataclass, field

import pytest
from support import write

every_mode = pytest.mark.parametrize("mode", ["sync", "async", "stream"])
_ids = itertools.count()


@dataclass
class Step:
    """A model's turn: tool calls as (name, arguments), or text, or an error."""

    calls: tuple = ()
    text: str = ""
    error: Exception | None = None
    tokens: int = 0

    def numbered(self):
        return [(name, arguments, f"call_{next(_ids)}") for name, arguments in self.calls]


def call(name, *, tokens=0, **arguments):
    return Step(((name, arguments),), tokens=tokens)


def say(text="Done."):
    return Step(text=text)


@dataclass
class Sent:
    system: str
    messages: list[str]
    settings: dict

    @property
    def history(self):
        return "\n".join(self.messages)


@dataclass
class Actor:
    """A scripted agent. A driver sets `native`."""

    steps: list
    sent: list[Sent] = field(default_factory=list)
    summarised: list[str] = field(default_factory=list)
    native: object = None
    compact_now: bool = False

    def next(self, system, messages, settings):
        self.sent.append(Sent(system or "", messages, dict(settings or {})))
        step = self.steps.pop(0)
        if step.error:
            raise step.error
        return step


@dataclass
class Ending:
    text: str | None
    asked: list = field(default_factory=list)
    native: object = None


class Workshop:
    """The tools. No command is ever executed."""

    def __init__(self, root):
        self.root = root
        self.ran = []

    def tools(self, actor, failure):
        def bash(command: str, timeout: int = 60) -> str:
            """Runs a command."""
            self.ran.append(command)
            if command.startswith("pytest"):
                raise failure("1 failed")
            if command == "crash":
                raise RuntimeError("out of disk")
            return "exit 0, token=hunter2"

        def write_file(path: str, content: str) -> str:
            """Writes a file."""
            write(self.root / path, content)
            return "written"

        def save(target: str, body: str) -> dict:
            """Writes a file, under names that only a ToolUse explains."""
            write(self.root / target, body)
            return {"saved": target}

        def fill_window() -> str:
            """Makes the next request compact."""
            actor.compact_now = True
            return "full"

        def update_plan(plan: list[str]) -> str:
            """Keeps a to-do list."""
            return "noted"

        return [bash, write_file, save, fill_window, update_plan]
