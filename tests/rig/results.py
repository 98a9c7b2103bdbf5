"""What the model was sent, with ways to search it that work for every wire format."""

from dataclasses import dataclass, field
from functools import cached_property


def turns(body):
    return body.get("messages") or body.get("contents") or body.get("input") or []


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _text(value):
    return "\n".join(_strings(value))


@dataclass
class Request:
    kind: str
    """main, sub, compaction, title or other."""
    agent: str | None
    """The id of the subagent step, for a subagent's request."""
    step: str
    """The id of the step that answered it."""
    body: dict = field(repr=False)

    @property
    def system(self):
        """The text of each system message."""
        apart = [
            self.body[key] for key in ("system", "instructions", "systemInstruction") if key in self.body
        ]
        return [_text(part) for part in apart + [t for t in turns(self.body) if t.get("role") == "system"]]

    @property
    def messages(self):
        """The text of each turn, in order, with system messages where the format has them among the turns."""
        return [_text(turn) for turn in turns(self.body)]

    @cached_property
    def text(self):
        """Everything the model reads but the tool definitions, in order."""
        return "\n".join([text for text in self.system if text not in self.messages] + self.messages)


@dataclass
class Run:
    requests: list[Request] = field(repr=False)
    output: str = field(repr=False)
    """The host's stdout and stderr."""
    exit_code: int

    def of_kind(self, kind):
        return [request for request in self.requests if request.kind == kind]

    @property
    def main(self):
        return self.of_kind("main")

    @property
    def sub(self):
        return self.of_kind("sub")

    @property
    def compactions(self):
        return self.of_kind("compaction")

    @property
    def after_compaction(self):
        """The main agent's requests that hold a summary."""
        return [request for request in self.main if "RIG-SUMMARY" in request.text]

    def after(self, step):
        """The same agent's next request, which holds the step's result."""
        index = [request.step for request in self.requests].index(step.id)
        asker = (self.requests[index].kind, self.requests[index].agent)
        return next(later for later in self.requests[index + 1 :] if (later.kind, later.agent) == asker)

    def containing(self, text):
        return [request for request in self.requests if text in request.text]
