"""The plain cases in inline Python: files that it names outright, and variables that it prints."""

from __future__ import annotations

import ast
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Literal

_Use = tuple[str, Literal["read", "write", "delete"]]
_Names = dict[str, str]


def read_effects(code: str) -> tuple[tuple[_Use, ...], tuple[str, ...]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(code)))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        names = _constants(nodes)
        # After a change of folder the names mean other files.
        moves = any(_called(call) == "chdir" for call in calls)
        files = () if moves else tuple(use for call in calls for use in _files(call, names))
        printed = (shown for call in calls if _called(call) == "print" for shown in call.args)
        return files, tuple(filter(None, map(_variable, printed)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return (), ()


def _called(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _constants(nodes: list[ast.AST]) -> _Names:
    """Names that are given a value only once."""
    stores = Counter(one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store))
    names: _Names = {}
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if stores[name] == 1:
                names[name] = _text(value, names)
    return names


def _text(node: ast.AST, names: _Names) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Name(id=name):
            return names.get(name, "")
        case ast.Call(args=[path]) if _called(node) == "Path":
            return _text(path, names)
    return ""


def _files(call: ast.Call, names: _Names) -> Iterator[_Use]:
    first, second = [*(_text(arg, names) for arg in call.args[:2]), "", ""][:2]
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    own_path = _text(owner, names) if owner else ""
    named_mode = "".join(_text(word.value, names) for word in call.keywords if word.arg == "mode")
    use: _Use
    match _called(call):
        case "open":
            path, mode = (own_path, first) if own_path else (first, second)
            use = path, "write" if set(mode + named_mode) & set("wax+") else "read"
        case "read_text" | "read_bytes" | "read_csv":
            use = own_path or first, "read"
        case "write_text" | "write_bytes":
            use = own_path, "write"
        case "to_csv":
            use = first, "write"
        case "unlink" | "remove":
            use = first if getattr(owner, "id", "") == "os" else own_path, "delete"
        case _:
            return
    if use[0]:
        yield use


def _variable(node: ast.AST) -> str:
    match node:
        case ast.Subscript(value=ast.Attribute(attr="environ"), slice=name):
            return _text(name, {})
        case ast.Call(args=[name, *_]) if ast.unparse(node.func) in ("os.getenv", "os.environ.get"):
            return _text(name, {})
    return ""
