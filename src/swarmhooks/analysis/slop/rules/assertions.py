"""What a test checks, and how much each check is worth."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

from tree_sitter import Node

from swarmhooks.analysis.slop.change import name_of, squeeze
from swarmhooks.analysis.slop.lexer import STRING
from swarmhooks.analysis.slop.source import Source

MAX_HELPER_DEPTH = 2

_CHECKS = re.compile(
    r"(?:\b|_)(?i:assert|expect|verif|should|must|check|ensure|snapshot|fail|panic|unreachable|compare|approv)"
    r"|[a-z](?:Assert|Expect|Verif|Should|Snapshot|Check)|\b(?:raises|warns|deprecated_call|fnmatch_lines|Received)"
    r"|^(?:require|cy|is|qt)\.|^(?:t|tb|b|s|suite)\.(?:Error|Fatal|Equal|NoError|Require|True|False|Nil|Len|Contains)"
    r"|^t\.(?:is|not|ok|true|false|truthy|falsy|\w*[eE]qual|throws|rejects|like|regex|match|same|plan|notThrows)"
    r"|^(?:ok|equal|strictEqual|deepEqual|deepStrictEqual|throws|rejects|done|benchmark|then)$|\b(?:get|find)(?:All)?By[A-Z]"
    r"|(?:^|[._:])(?:test|run_?[tT]est|run_?[cC]ase)|[wW]aitFor|DidNotReceive"
)
_LITERAL = rf"(?:[tT]rue|[fF]alse|None|null|nil|-?[\d.]+|{STRING})"
_TRIVIAL = re.compile(
    rf"^assert(?:not)?{_LITERAL}(?:,.*|;)?$|^assert.*or(?:True|1)$|\|\|true\)+;?$"
    r"|^assert(?P<a>[\w.]+)(?:==|is)(?P=a)(?:,.*|;)?$"
    rf"|^[\w.!]*\((?:t,)?(?:true|True|1)(?:,{STRING})?\)$|(?i:false)\((?:t,)?[fF]alse\)$"
    r"|(?i:eq|equals?|same|\.is)!?\((?:t,)?(?P<b>[\w.\"']+),(?P=b)\)$"
    rf"|^(?:expect|assertThat)\({_LITERAL}\)\.|^(?:expect|assertThat)\((?P<c>[\w.]+)\)\.(?:to|is)[\w.]*\((?P=c)\)$"
    r"|^assertlen\([^()]*\)>=0$|\.length\)\.toBeGreaterThanOrEqual\(0\)$|^Assert\.Pass\(|^t\.pass\("
)
_WEAK = re.compile(
    r"^assert\w+$|^assert[\w.()\[\]\"']+isnotNone$|\.(?:toBeDefined|toBeTruthy|not\.toBeNull|not\.toBeUndefined"
    r"|isNotNull|NotBeNull)\(\)$|(?:assertIsNotNone|assertNotNull|NotNil|NotNull)\(|^assert(?:\.ok)?\(\w+\)$"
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
    nodes += [call.node for call in items["call"] if _CHECKS.search(_callee(source, call.parts["name"]))]
    if not nodes and depth < MAX_HELPER_DEPTH:
        nodes = [call.node for call in items["call"] if _helper_checks(source, name_of(source, call), depth)]
    found: list[Assertion] = []
    for node in sorted(map(_whole_chain, nodes), key=lambda node: (node.start_byte, -node.end_byte)):
        if not found or node.start_byte >= found[-1].end:
            text = squeeze(source.text_of(node))
            found.append(Assertion(text, _worth(text), node.start_byte, node.end_byte))
    return found


def _callee(source: Source, name: Node) -> str:
    """The dotted name that is called, without the calls that a chain makes before it."""
    return source.text_of(name)[-200:].rpartition(")")[2]


def _whole_chain(node: Node) -> Node:
    chain = ("call", "member", "attribute", "invocation", "field", "selector")
    while (parent := node.parent) and parent.start_byte == node.start_byte:
        if not any(kind in parent.type for kind in chain):
            break
        node = parent
    return node


def _worth(text: str) -> Worth:
    if len(text) > 300:
        return Worth.VALUE
    if _TRIVIAL.search(text):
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
        for function in source.all_items()["function"]
    )
