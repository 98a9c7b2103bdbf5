"""What the scripted model does, in no host's terms. Paths are relative to the project."""

from dataclasses import dataclass, field
from uuid import uuid4


@dataclass
class Step:
    do: str
    values: dict = field(default_factory=dict)
    steps: tuple = ()
    tokens: int = 100
    """The size of the request, as the model reports it to the host."""
    filler: int = 0
    """Words of padding in the reply, for hosts that only compact a long history."""
    id: str = field(default_factory=lambda: uuid4().hex)


def write(path, text, **options):
    return Step("write", {"path": path, "text": text}, **options)


def edit(path, old, new, **options):
    return Step("edit", {"path": path, "old": old, "new": new}, **options)


def patch(text, **options):
    """A `*** Begin Patch` text. Selects a model that is offered the patch tool, where the host has one."""
    return Step("patch", {"text": text}, **options)


def read(path, **options):
    return Step("read", {"path": path}, **options)


def shell(command, **options):
    return Step("shell", {"command": command}, **options)


def call(name, arguments, namespace=None, **options):
    """Any tool under the host's own name for it."""
    return Step("call", {"name": name, "arguments": arguments, "namespace": namespace}, **options)


def parallel(*steps):
    """Several tool calls in one reply."""
    return Step("parallel", steps=steps)


def subagent(*steps, agent=None, task="Look around."):
    """Delegates, and plays `steps` as the subagent. `agent` defaults to one the host has built in."""
    return Step("subagent", {"agent": agent, "task": task}, steps)


def compact():
    """Makes the host summarise its history, by whatever shell calls and prompts that takes."""
    return Step("compact")


def say(text="Done.", **options):
    """Ends the turn. One is added wherever a turn would not end."""
    return Step("say", {"text": text}, **options)


def prompt(text):
    """The user's next prompt, sent by starting the host again and resuming its session."""
    return Step("prompt", {"text": text})


def fail(status=400):
    """Answers with an HTTP error."""
    return Step("fail", {"status": status})
