"""An import whose last use the edit removed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from tree_sitter import Node

from swarmhooks.features.slop.change import Change, ancestors
from swarmhooks.features.slop.findings import Finding
from swarmhooks.features.slop.lexer import split
from swarmhooks.features.slop.source import Item, Source

# An unused import names itself at most this often, as in `from datetime import datetime`.
MAX_MENTIONS = 3

_NAME = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_NAME_BYTES = frozenset(byte for byte in range(256) if _NAME.fullmatch(b"a" + bytes([byte])))
_KEPT_ON_PURPOSE = re.compile(r"noqa|unused|^\s*(?:pub|global)\b|@jsx")
_REFERS_IN_A_COMMENT = rb"(?:\{[^}]*|@(?:see|throws|exception) |# type: .*|\[`?|cref=\")\Z"
_MEMBERS = ("property_identifier", "field_identifier")
# What a C# `using` brings into scope cannot be told from one file, except for small namespaces like these.
_NAMESPACES = {
    "System.Text": r"StringBuilder|\w*Encod(?:ing|er)\w*|Decoder\w*|Rune|Normalization\w+|Ascii|Composite\w+",
    "System.Text.RegularExpressions": r"\w*Regex\w*|Match(?:Collection|Evaluator)?|Group\w*|Capture\w*",
    "System.Text.Json": r"(?:Utf8)?Json\w+",
    "System.Threading.Tasks": r"\w*Task\w*|Parallel\w*",
    "System.IO": r"\w*(?:File|Directory|Path|Stream|Reader|Writer|Drive|Seek|Search|IO|InvalidData)\w*",
    "System.Linq": r"from (?:\w+ ){1,2}in|\w*(?:Enumerable|Queryable|Grouping|Lookup"
    r"|Query)|[\w.]*\.(?:Where|Select"
    r"|First|Last|Single|Any|All|Count|LongCount|Sum|M(?:in|ax)|Average|Aggregate|Order|ThenBy|Group|Join|Distinct"
    r"|Skip|Take|To(?:List|Array|Dictionary|HashSet|Lookup)|As(?:Enumerable|Queryable|Parallel)|Cast|OfType|Zip"
    r"|Concat|Union|Intersect|Except|Reverse|Contains|Sequence|Element|Default|Append|Prepend|Chunk|Index)\w*",
    "System.Globalization": r"Culture\w+|\w+(?:Styles|Info|Calendar)|Calendar\w*|Compare\w+|Unicode\w+",
    "System.Diagnostics": r"Stopwatch|(?:Debug|Trace|Process|Activity|Stack|Conditional|Unreach|Event)\w*",
}


def find(change: Change) -> Iterator[Finding]:
    before, after = change.before.source, change.after.source
    if after.path.endswith(("__init__.py", ".pyi")) or not after.language.grammar:
        return
    removed = b"\n".join(before.lines[index] for lines in change.before.changed for index in lines)
    yield from _unused_namespaces(change)
    for name in dict.fromkeys(_NAME.findall(removed)):
        binding = _unused_binding(after, name)
        if not binding or _is_kept_on_purpose(after, binding):
            continue
        if _bindings(before, name) and not _unused_binding(before, name):
            line = after.line_of(binding.node)
            yield change.after.finding("unused-import", line, after.path + name.decode(), name=name.decode())


def find_again(source: Source, finding: Finding) -> Finding | None:
    name = str(finding.values["name"])
    if name in _NAMESPACES:
        line = 0 if _uses_namespace(source, name) else _line_of_using(source, name)
    else:
        binding = _unused_binding(source, name.encode())
        line = source.line_of(binding.node) if binding and not _is_kept_on_purpose(source, binding) else 0
    return replace(finding, line=line) if line else None


def _is_kept_on_purpose(source: Source, binding: Item) -> bool:
    lines = (source.line(source.line_of(node)) for node in (_statement(binding), binding.node))
    return bool(_KEPT_ON_PURPOSE.search("".join(lines)))


def _unused_namespaces(change: Change) -> Iterator[Finding]:
    before, after = change.before.source, change.after.source
    for namespace in _NAMESPACES:
        line = _line_of_using(after, namespace)
        if line and _uses_namespace(before, namespace) and not _uses_namespace(after, namespace):
            yield change.after.finding("unused-import", line, after.path + namespace, name=namespace)


def _line_of_using(source: Source, namespace: str) -> int:
    at = source.data.find(f"\nusing {namespace};".encode()) + 1
    return source.line_at(at) if source.data.startswith(f"using {namespace};".encode(), at) else 0


def _uses_namespace(source: Source, namespace: str) -> bool:
    code = split(source.text, source.language).code
    return bool(re.search(rf"(?<![\w.])(?:{_NAMESPACES[namespace]})\b", code))


def _unused_binding(source: Source, name: bytes) -> Item | None:
    uses = list(islice((at for at in _places(source, name) if _is_use(source, at, name)), MAX_MENTIONS + 1))
    bindings = _bindings(source, name) if len(uses) <= MAX_MENTIONS else []
    if not bindings:
        return None
    own = [_statement(binding) for binding in bindings]
    return (
        bindings[0]
        if all(any(node.start_byte <= at < node.end_byte for node in own) for at in uses)
        else None
    )


def _bindings(source: Source, name: bytes) -> list[Item]:
    spans = [(at, at + len(name)) for at in islice(_places(source, name), 2 * MAX_MENTIONS)]
    return [item for item in source.items(spans)["import"] if _bound_name(source, item) == name.decode()]


def _bound_name(source: Source, item: Item) -> str:
    """The name itself, or the package that a path such as "gopkg.in/yaml.v3" ends in."""
    return re.split(r"[/-]", re.sub(r"[./]v\d+$", "", source.text_of(item.node).strip('"`')))[-1]


def _statement(binding: Item) -> Node:
    kinds = ("statement", "declaration", "directive")
    return next((node for node in ancestors(binding.node) if node.type.endswith(kinds)), binding.node)


def _places(source: Source, name: bytes) -> Iterator[int]:
    data, at = source.data, -1
    while (at := source.data.find(name, at + 1)) >= 0:
        end = at + len(name)
        if (at == 0 or data[at - 1] not in _NAME_BYTES) and (
            end == len(data) or data[end] not in _NAME_BYTES
        ):
            yield at


def _is_use(source: Source, at: int, name: bytes) -> bool:
    node = source.node_at(at, at + len(name))
    lead = source.data[max(at - 80, 0) : at]
    if "comment" in node.type:
        return bool(re.search(_REFERS_IN_A_COMMENT, lead[node.start_byte - at :]))
    if "string" in node.type:
        return _is_named_in_string(source, node, name)
    if node.type == "jsx_text" or node.type in _MEMBERS or (lead.endswith(b".") and not lead.endswith(b"..")):
        return False
    parent = node.parent
    return not (parent and parent.type == "keyword_argument" and parent.start_byte == at)


def _is_named_in_string(source: Source, node: Node, name: bytes) -> bool:
    """Quoted annotations, `__all__` and captured format arguments all use a name."""
    if source.language.name == "rust":
        return b"{" + name in source.data[node.start_byte : node.end_byte]
    for holder in islice(ancestors(node), 6) if source.language.name == "python" else ():
        if holder.type == "type" or re.match(
            r"__all__|(?:\w+\.)?(?:cast|TypeVar)\(", source.text_of(holder)[:40]
        ):
            return True
    return False
