"""Edits JSON as text, so that everything else stays as its author typed it, comments included.

Removing what was appended restores the text exactly, except for the space inside a container that was empty.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

Location = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)|\A\ufeff', re.DOTALL)
_SPACE = " \t\r\n"
_NEXT_TOKEN = re.compile(r"[^ \t\r\n]")
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Item:
    key: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """Raises ValueError for text that is not JSON. `comments` allows // and /* */."""

    def __init__(self, text: str, *, comments: bool = False) -> None:
        self.text = text
        self._comments = comments
        self._bare = _STRING_OR_COMMENT.sub(self._blank, text)
        self.value: Any = json.loads(self._bare)

    def at(self, location: Location) -> Any:
        """None where there is no such place."""
        value = self.value
        for key in location:
            if not (isinstance(value, dict) or (isinstance(value, list) and isinstance(key, int))):
                return None
            value = value.get(key) if isinstance(value, dict) else value[int(key)]
        return value

    def source(self, location: Location) -> str:
        item = self._find(location)
        return self.text[item.value_start : item.end]

    def replace(self, location: Location, source: str) -> "JsonText":
        item = self._find(location)
        return self._splice(item.value_start, item.end, source)

    def append(self, location: Location, value: Any, key: str | None = None) -> "JsonText":
        """Adds to an array, or with `key` to an object, in the layout of the neighbours."""
        container = self._find(location)
        items = self._items(container)
        closing = container.end - 1
        content_end = len(self.text[:closing].rstrip(_SPACE))
        if not items:
            margin = self._margin(container.start)
            added = self._render(value, key, margin + self._indent) + self._newline + margin
            return self._splice(content_end, closing, added)
        last = items[-1]
        on_one_line = "\n" not in self.text[container.value_start : closing]
        added = self._render(value, key, None if on_one_line else self._margin(last.start))
        return self._splice(last.end, content_end, "," + self.text[last.end : content_end] + added)

    def remove(self, location: Location) -> "JsonText":
        item = self._find(location)
        siblings = self._items(self._find(location[:-1]))
        start = len(self.text[: item.start].rstrip(_SPACE))
        after_line_comment = self._bare[start - 1] == " " and not self.text.endswith("*/", 0, start)
        if after_line_comment and not self.text.startswith(("\r", "\n"), item.end):
            start = item.start  # The line break that ends the comment must stay.
        if len(siblings) == 1:
            return self._splice(start, item.end, "")
        if item == siblings[0]:
            comma = self._token(item.end)
            return self._splice(start, comma + 1, self.text[item.end : comma])
        comma = self._bare.rindex(",", 0, item.start)
        return self._splice(comma, item.end, self.text[comma + 1 : start])

    @property
    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    @property
    def _indent(self) -> str:
        found = _FIRST_INDENT.search(self._bare)
        return found[1] if found else "  "

    def _blank(self, match: re.Match[str]) -> str:
        """Spaces in place of what the parser must not see, so that positions stay the same."""
        hidden = match[0] == "\ufeff" or (self._comments and match[0].startswith("/"))
        return re.sub(r"[^\n]", " ", match[0]) if hidden else match[0]

    def _render(self, value: Any, key: str | None, margin: str | None) -> str:
        label = "" if key is None else f"{json.dumps(key)}: "
        if margin is None:
            return f" {label}{json.dumps(value)}"
        return f"\n{label}{json.dumps(value, indent=self._indent)}".replace("\n", self._newline + margin)

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _splice(self, start: int, end: int, text: str) -> "JsonText":
        return JsonText(self.text[:start] + text + self.text[end:], comments=self._comments)

    def _token(self, position: int) -> int:
        found = _NEXT_TOKEN.search(self._bare, position)
        return found.start() if found else len(self._bare)

    def _find(self, location: Location) -> _Item:
        start = self._token(0)
        item = _Item("", start, start, len(self._bare.rstrip(_SPACE)))
        for key in location:
            # Of two equal keys, parsers take the last.
            item = [child for child in self._items(item) if child.key == key][-1]
        return item

    def _items(self, container: _Item) -> list[_Item]:
        items: list[_Item] = []
        position = self._token(container.value_start + 1)
        while position < container.end - 1:
            key: str | int = len(items)
            value_start = position
            if self._bare[container.value_start] == "{":
                key, key_end = _DECODER.raw_decode(self._bare, position)
                value_start = self._token(self._token(key_end) + 1)
            end = _DECODER.raw_decode(self._bare, value_start)[1]
            items.append(_Item(key, position, value_start, end))
            position = self._token(self._token(end) + 1)
        return items
