"""Reads a file's functions and calls. It is what `isolated` runs, so only then is tree-sitter loaded."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from swarmhooks.features.team.interfaces_model import Call, Function, Parameter, Surface
from swarmhooks.text.languages import Language, language_of

if TYPE_CHECKING:
    from tree_sitter import Node, Query

MAX_SIGNATURE_CHARS = 200
_JS = (
    "function_declaration generator_function_declaration method_definition "
    "arrow_function function_expression",
    "call_expression new_expression",
)
_TS = (f"{_JS[0]} function_signature method_signature", _JS[1])
_MEMBERS = "method_declaration constructor_declaration"
_NODES = {
    "python": ("function_definition", "call"),
    "javascript": _JS,
    "typescript": _TS,
    "tsx": _TS,
    "go": ("function_declaration method_declaration method_elem", "call_expression"),
    "rust": ("function_item function_signature_item", "call_expression"),
    "java": (_MEMBERS, "method_invocation object_creation_expression"),
    "csharp": (_MEMBERS, "invocation_expression object_creation_expression"),
}
"""The kinds of node that define a function, and those that call one."""
_OWNERS = frozenset(
    """class_definition class_declaration class abstract_class_declaration interface_declaration
    struct_declaration record_declaration enum_declaration impl_item trait_item type_spec""".split()
)
_CONSTRUCTORS = ("__init__", "constructor")
_SPREADS = ("list_splat", "dictionary_splat", "spread_element", "variadic_argument")
_VARIADIC = ("params", "spread_parameter", "variadic_parameter_declaration")


def surface(path: str, text: str) -> Surface | None:
    """None for a file that does not parse, as in the middle of an edit."""
    from tree_sitter import QueryCursor

    from swarmhooks.text.syntax import parser_of

    language = language_of(path)
    if language is None or (root := parser_of(language).parse(text.encode()).root_node).has_error:
        return None
    found = QueryCursor(_query(language)).captures(root)
    functions = (_function(node, language) for node in found.get("function", ()))
    calls = filter(None, map(_call, found.get("call", ())))
    return Surface(tuple(filter(None, functions)), tuple(sorted(calls, key=lambda call: call.line)))


@cache
def _query(language: Language) -> Query:
    from tree_sitter import Query

    from swarmhooks.text.syntax import grammar_of

    functions, calls = (" ".join(f"({kind})" for kind in kinds.split()) for kinds in _NODES[language.name])
    return Query(grammar_of(language), f"[{functions}] @function [{calls}] @call")


def _function(node: Node, language: Language) -> Function | None:
    """None for one that no other file can call."""
    is_value = node.type in ("arrow_function", "function_expression")
    named = node.parent if is_value else node
    name = _text(_field(named, "name", "property", "key", "left")).rpartition(".")[2]
    listed = _field(node, "parameters", "parameter")
    if not (name and listed):
        return None
    owner, above = _word(_field(_field(node, "receiver", child=True), "type")), node.parent
    while above and not owner:
        if above.type in _NODES[language.name][0].split():
            return None
        owner = _word(_field(above, "name", "type")) if above.type in _OWNERS else ""
        above = above.parent
    parameters, more_positional, more_keywords = _parameters(listed, typed=language.name != "python")
    if language.name == "python" and owner and parameters and parameters[0].name in ("self", "cls"):
        del parameters[0]
    if owner and name in (*_CONSTRUCTORS, owner):
        name, owner = owner, ""
    text = " ".join(_text(listed).split())[:MAX_SIGNATURE_CHARS]
    return Function(name, owner, text, tuple(parameters), more_positional, more_keywords)


def _parameters(listed: Node, *, typed: bool) -> tuple[list[Parameter], bool, bool]:
    found: list[Parameter] = []
    more_positional = more_keywords = starred = False
    for node in listed.children or [listed]:
        text = _text(node)
        if node.type in _VARIADIC or text.startswith(("...", "params ")):
            return found, True, False
        if text.startswith("**"):
            more_keywords = True
        elif text.startswith("*") and not typed:
            starred, more_positional = True, text != "*"
        elif text == "/":
            found = [one._replace(by_name=False) for one in found]
        elif node.is_named and not node.is_extra and not _is_receiver(node):
            optional = node.type == "optional_parameter" or any(part.type == "=" for part in node.children)
            kind = "".join(_text(_field(node, "type")).split()).lstrip(":") if typed else ""
            names = node.children_by_field_name("name") or [_field(node, "pattern", "left") or node]
            found += (Parameter(_word(name), kind, optional, not starred) for name in names)
    return found, more_positional, more_keywords


def _is_receiver(node: Node) -> bool:
    return node.type == "self_parameter" or bool(re.match(r"this\b|self\s*:\s*[A-Z&]\w*[<S]", _text(node)))


def _call(node: Node) -> Call | None:
    callee, listed = _field(node, "function", "constructor", "name", "type"), _field(node, "arguments")
    if not (callee and listed) or listed.type == "template_string":
        return None
    spelled = re.sub(r"(?:::)?<[^()]*>$", "", _text(callee)[-MAX_SIGNATURE_CHARS:])
    if receiver := _field(node, "object"):
        spelled = f"{_text(receiver)[-MAX_SIGNATURE_CHARS:]}.{spelled}"
    parts = re.split(r"\s*(?:[?!]?\.|::)\s*", spelled)
    if not re.fullmatch(r"[\w$#]+", parts[-1]):
        return None
    given = [listed] if listed.type == "generator_expression" else listed.named_children
    given = [one for one in given if not one.is_extra]
    named = (_field(one, "name") for one in given if one.type in ("keyword_argument", "argument"))
    keywords = tuple(map(_text, filter(None, named)))
    spreads = sum(one.type in _SPREADS for one in given)
    before = re.split(r"[^\w$]", parts[-2].removesuffix("()"))[-1] if parts[1:] else None
    line = callee.end_point.row + 1
    return Call(parts[-1], before, line, len(given) - len(keywords) - spreads, keywords, bool(spreads))


def _field(node: Node | None, *names: str, child: bool = False) -> Node | None:
    """The first of these fields that it has, or with `child` that field's first child."""
    found = next(filter(None, map(node.child_by_field_name, names)), None) if node else None
    return next(iter(found.named_children), None) if found and child else found


def _word(node: Node | None) -> str:
    found = re.search(r"(?!mut\b)\b\w+", _text(node))
    return found[0] if found else ""


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
