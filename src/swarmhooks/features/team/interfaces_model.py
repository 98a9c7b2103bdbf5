"""Functions and calls, as far as one file shows them, and whether a change to one breaks the other."""

from __future__ import annotations

from typing import NamedTuple


class Parameter(NamedTuple):
    name: str
    type: str
    optional: bool
    by_position: bool = True
    by_name: bool = True


class Call(NamedTuple):
    name: str
    receiver: str | None
    """The last word before the dot, perhaps empty. None for a bare name."""
    line: int
    positional: int
    keywords: tuple[str, ...]
    spreads: bool
    """It may pass any number of further arguments."""


class Function(NamedTuple):
    name: str
    """A constructor has its class's, and no owner."""
    owner: str
    text: str
    """The parameters as written."""
    parameters: tuple[Parameter, ...]
    more_positional: bool
    more_keywords: bool

    def accepts(self, call: Call) -> bool:
        filled = self._filled(call)
        free = [one for one in self.parameters if one not in filled]
        return (
            (self.more_positional or len(filled) == call.positional)
            and (self.more_keywords or {one.name for one in free if one.by_name}.issuperset(call.keywords))
            and (call.spreads or all(one.optional or one.name in call.keywords for one in free))
        )

    def keeps(self, old: Function, call: Call) -> bool:
        """Whether the call still fits, and each argument means what it did. A new name alone does no harm."""
        old_names, new_names = ({one.name for one in version.parameters} for version in (old, self))
        return self.accepts(call) and not any(
            (was.name != now.name and (was.name in new_names or now.name in old_names)) or _retyped(was, now)
            for was, now in zip(old._filled(call), self._filled(call), strict=False)
        )

    def _filled(self, call: Call) -> list[Parameter]:
        return [one for one in self.parameters if one.by_position][: call.positional]


class Surface(NamedTuple):
    functions: tuple[Function, ...]
    calls: tuple[Call, ...]


_TAKE_ANYTHING = ("any", "unknown", "interface{}", "Object", "object", "dynamic")
_WIDER = {"int": ("long", "double"), "float": ("double",), "short": ("int", "long")}


def _retyped(was: Parameter, now: Parameter) -> bool:
    """A type that is only widened, or is a type variable, still takes the argument."""
    options = now.type.removesuffix("?").split("|")
    widened = set(was.type.removesuffix("?").split("|")) <= set(options) or now.type in _WIDER.get(
        was.type, ()
    )
    general = len(now.type) < 2 or now.type in _TAKE_ANYTHING or now.type.startswith("impl")
    return bool(was.type) and not (widened or general)
