"""What a test checks, and how much each check is worth."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

from tree_sitter import Node

from swarmhooks.features.slop.change import name_of, squeeze, statements
from swarmhooks.features.slop.lexer import STRING, split
from swarmhooks.features.slop.source import Item, Source

MAX_HELPER_DEPTH = 2
MAX_TRIVIAL_CHARS = 300

_ASSERTS = re.compile(
    r"(?:\b|_)(?i:assert|expect|should|snapshot|panic|unreachable)|[a-z](?:Assert|Expect|Should|Snapshot)"
    r"|\b(?:raises|warns|deprecated_call|fnmatch_lines|Received|DidNotReceive|[fF]ail(?:Now)?\b)"
    r"|^(?:require|cy|is|qt)\.|^(?:[a-z]?t|tb|b|s|suite)\.(?:Error|Fatal|Equal|NoError|Require|True|False|Nil|Len)"
    r"|^t\.(?:is|not|ok|true|false|truthy|falsy|\w*[eE]qual|throws|rejects|like|regex|match|same|plan)"
    r"|^(?:throws|rejects|benchmark|plan|is|isNot|not|same|notSame|strictSame|match)$"
    r"|^(?:\w+\.)?(?:ok|notOk|equal|(?:not|deep|strict)\w*Equal|doesNotThrow|ifError)$"
    r"|\b(?:get|find)(?:All)?By[A-Z]|[wW]aitFor"
)
# Helpers by these names check something, unless they are called for their result.
_CHECKS = re.compile(
    r"(?:\b|_)(?:[cC]heck|[vV]erify|[eE]nsure|[mM]ust|[cC]ompare|[vV]alidate|[aA]pprove|[tT]est|then)(?![a-z])"
    r"|[a-z](?:Check|Verify|Test)(?![a-z])|run_?[cC]ase"
)
_TAKES_A_RESULT = re.compile("assign|declara|argument|expression_list|parenthesized|unary|binary")
_OWN_EXPECT = re.compile(r"\b(?:def|function|func|fn) (?:expect|assertThat)\(")
_BARE_EXPECT = re.compile(r"(?:expect|assertThat)\((?:[^()]|\([^()]*\))*+\)")
_LITERAL = rf"(?:[tT]rue|[fF]alse|None|null|nil|-?[\d.]+|{STRING})"
_TRIVIAL = re.compile(
    rf"^assert ?(?:not )?{_LITERAL}(?:,.*|;)?$|^assert\b.*\bor (?:True|1)$"
    r"|^assert (?P<d>\w+) is not None or (?P=d) is None$|\|\|true\)+;?$"
    r"|^assert (?P<a>[\w.]+)(?:==| is )(?P=a)(?:,.*|;)?$"
    rf"|^(?:[\w.]*(?:True|Truthy|[.]ok|That)|assert!?|ok)\((?:t,)?(?:true|True|1)(?:,{STRING})?\)$|(?i:false)\((?:t,)?[fF]alse\)$"
    r"|(?i:eq|equals?|same|\.is)!?\((?:t,)?(?P<b>[\w.\"']+),(?P=b)\)$"
    rf"|^(?:expect|assertThat)\({_LITERAL}\)\.[\w.]+(?:\({_LITERAL}?\))?$"
    r"|^(?:expect|assertThat)\((?P<c>[\w.]+)\)\.(?:to|is)[\w.]*\((?P=c)\)$"
    r"|^assert len\([^()]*\)>=0$|\.length\)\.toBeGreaterThanOrEqual\(0\)$|^Assert\.Pass\(|^t\.pass\("
)
_WEAK = re.compile(
    r"^assert \w+$|^assert \S+ ?is not None$|\.(?:toBeDefined|toBeTruthy|not\.toBeNull|not\.toBeUndefined"
    r"|isNotNull|NotBeNull)\(\)$|(?:assertIsNotNone|assertNotNull|NotNil|NotNull)\(|^assert(?:\.ok)?\(\w+\)$"
    r"|^assert(?:\.ok)?\(\w+!==?(?:undefined|null)\)$|\.to\w*\(expect\.anything\(\)\)$"
)


class Worth(IntEnum):
    NOTHING = 0
    EXISTENCE = 1
    VALUE = 2


class Assertion(NamedTuple):
    text: str
    worth: Worth
    start: int
    end: int


def assertions_in(source: Source, body: Node, depth: int = 0) -> list[Assertion]:
    items = source.inside(body)
    nodes = [item.node for item in items["assertion"]]
    nodes += [call.node for call in items["call"] if _is_check(source, call)]
    if not nodes and depth < MAX_HELPER_DEPTH:
        nodes = [call.node for call in items["call"] if _helper_checks(source, name_of(source, call), depth)]
    handlers = [*source.touching(body)["catch"], *items["muffle"]] if "try" in source.text_of(body) else []
    found: list[Assertion] = []
    for node in sorted(map(_whole_chain, nodes), key=lambda node: (node.start_byte, -node.end_byte)):
        if not found or node.start_byte >= found[-1].end:
            text = squeeze(split(source.text_of(node), source.language).code)
            worth = Worth.NOTHING if _is_muffled(source, node, handlers) else _worth(text, source)
            found.append(Assertion(text, worth, node.start_byte, node.end_byte))
    return found


def _is_check(source: Source, call: Item) -> bool:
    # The dotted name that is called, without the calls that a chain makes before it.
    end = call.parts["name"].end_byte
    callee = (
        source.data[max(call.node.start_byte, end - 200) : end].decode(errors="replace").rpartition(")")[2]
    )
    if _ASSERTS.search(callee):
        return True
    holder = _whole_chain(call.node).parent if _CHECKS.search(callee) else None
    return holder is not None and not _TAKES_A_RESULT.search(holder.type)


def _is_muffled(source: Source, check: Node, handlers: list[Item]) -> bool:
    """It stands in a `try` whose handler drops its failure."""
    return any(
        catch.node.parent.start_byte < check.start_byte < catch.node.start_byte
        and all(source.text_of(node) == "pass" for node in statements(catch.parts["body"]))
        and not re.search("fail|throw|raise", source.text_of(check)[:20])
        for catch in handlers
        if catch.node.parent and catch.node.type.endswith("_clause")
    )


def _whole_chain(node: Node) -> Node:
    chain = ("call", "member", "attribute", "invocation", "field", "selector")
    while (parent := node.parent) and parent.start_byte == node.start_byte:
        if not any(kind in parent.type for kind in chain):
            break
        node = parent
    return node


def _worth(text: str, source: Source) -> Worth:
    if len(text) > MAX_TRIVIAL_CHARS or "${" in text:
        return Worth.VALUE
    if _TRIVIAL.search(text) or (_BARE_EXPECT.fullmatch(text) and not _OWN_EXPECT.search(source.text)):
        return Worth.NOTHING
    return Worth.EXISTENCE if _WEAK.search(text) else Worth.VALUE


def _helper_checks(source: Source, callee: str, depth: int) -> bool:
    """Whether a function of this file by that name holds an assertion."""
    name = re.sub(r"^(?:self|this)\.", "", callee)
    if not name.isidentifier():
        return False
    if re.search(rf"macro_rules! {name}\b", source.text):
        return True
    return any(
        name_of(source, function) == name and assertions_in(source, function.parts["body"], depth + 1)
        for function in source.all_items["function"]
    )
