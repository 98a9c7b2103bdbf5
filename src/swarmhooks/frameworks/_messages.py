"""Hooks see a framework's messages as plain role and content. This maps their changes back."""

from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple, TypeVar

from swarmhooks.text.messages import text_of

Native = TypeVar("Native")


class Plain(NamedTuple):
    role: str
    content: str


def joined(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)


def as_mappings(messages: Sequence[Plain]) -> list[dict[str, str]]:
    return [message._asdict() for message in messages]


def from_mappings(messages: Sequence[Mapping[str, Any]]) -> list[Plain]:
    return [Plain(str(message.get("role", "user")), text_of(message)) for message in messages]


def restore(
    natives: Sequence[Native],
    wanted: Sequence[Plain],
    plain: Callable[[Native], Plain],
    build: Callable[[Plain, Native | None], Native],
) -> list[Native]:
    """Untouched messages stay as they were. `build` gets the original of an edited one, for its call ids."""
    before = [plain(native) for native in natives]
    restored: list[Native] = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, before, wanted, False).get_opcodes():
        if change == "equal":
            restored += natives[start:end]
            continue
        for old, new in zip_longest(natives[start:end], wanted[new_start:new_end]):
            if new is not None:
                restored.append(build(new, old if old is not None and plain(old).role == new.role else None))
    return restored
