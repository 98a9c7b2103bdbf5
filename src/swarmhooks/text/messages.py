"""The text of a chat message, in the shapes that the model APIs share."""

from collections.abc import Mapping
from typing import Any


def text_of(message: Mapping[str, Any]) -> str:
    content = message.get("content") or message.get("parts") or message.get("text") or message.get("output")
    if not isinstance(content, list | tuple):
        return content if isinstance(content, str) else ""
    return "\n".join(text_of(part) if isinstance(part, Mapping) else str(part) for part in content)
