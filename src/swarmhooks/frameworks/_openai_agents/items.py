"""Reads and changes the SDK's input and output items."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from openai.types.responses import ResponseOutputMessage, ResponseOutputText

from swarmhooks.frameworks._conversation import Reply
from swarmhooks.frameworks._messages import Plain
from swarmhooks.text.messages import text_of


def plain(item: Any) -> Plain:
    role = "tool" if str(item.get("type", "")).endswith("_output") else item.get("role", "assistant")
    output = item.get("output")
    if item.get("type") == "shell_call_output" and isinstance(output, list):
        return Plain(role, "\n".join(one.get(name, "") for one in output for name in ("stdout", "stderr")))
    return Plain(role, text_of(item))


def build(wanted: Plain, original: Any) -> Any:
    if original is not None and original.get("type") == "shell_call_output":
        first = {"outcome": {"type": "exit", "exit_code": 0}, **next(iter(original["output"]), {})}
        return {**original, "output": [{**first, "stdout": wanted.content, "stderr": ""}]}
    if original is not None and wanted.role == "tool":
        return {**original, "output": wanted.content}
    return {"role": "user" if wanted.role == "tool" else wanted.role, "content": wanted.content}


def summary_in(items: Sequence[Any]) -> str:
    """A compaction item is unreadable, so its id stands in."""
    return next((str(item.get("id")) for item in reversed(items) if item.get("type") == "compaction"), "")


def message(text: str) -> ResponseOutputMessage:
    content = ResponseOutputText(type="output_text", text=text, annotations=[])
    return ResponseOutputMessage(
        id=f"msg_{uuid4().hex}", type="message", role="assistant", status="completed", content=[content]
    )


def text_in(output: Sequence[Any]) -> str:
    messages = (item for item in output if isinstance(item, ResponseOutputMessage))
    return "".join(
        part.text for one in messages for part in one.content if isinstance(part, ResponseOutputText)
    )


def with_reply(output: Sequence[Any], reply: Reply) -> list[Any]:
    if reply.withheld:
        return [message(reply.text)]
    place = next((index for index, item in enumerate(output) if item.type == "message"), 0)
    others = [item for item in output if item.type != "message"]
    return [*others[:place], message(reply.text), *others[place:]]
