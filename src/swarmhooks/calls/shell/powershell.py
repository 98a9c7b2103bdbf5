"""Reduces the PowerShell grammar's tree to ours."""

from __future__ import annotations

import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_powershell

from swarmhooks.calls.shell.powershell_source import ITEM, MASK, STRING, respell
from swarmhooks.calls.shell.syntax import (
    Block,
    Call,
    Items,
    Loop,
    Node,
    Pipeline,
    Redirect,
    Redirected,
    Substitution,
    Text,
    Unparsed,
    Variable,
    Word,
    check_nesting,
    check_size,
    literal,
)

_LANGUAGE = tree_sitter.Language(tree_sitter_powershell.language())
_QUOTED = re.compile(f"({STRING})", re.X | re.S)
_ITEM = re.compile(ITEM, re.X | re.S)
_EXPANDABLE = re.compile(
    r"`(?P<escape>.)|\$\((?P<code>(?:[^()]|\([^()]*+\))*+)\)|\$\{(?P<braced>[^}]*+)\}|\$(?P<name>\w+(?::\w+)?)",
    re.S,
)
_FILE_METHOD = re.compile(r"\[(?:system\.)?io\.(?:file|directory)\]::(write|append|read|delete)", re.I)
_CMDLET_OF = {"write": "set-content", "append": "add-content", "read": "get-content", "delete": "remove-item"}
_WHOLE = ("command", "expandable_string_literal", "here_string_literal", "variable")
_TRANSPARENT_MEMBERS = (".fullname", ".path", ".value")
_PER_ITEM = ("%", "foreach", "foreach-object")


def parse(source: str, depth: int = 0) -> Node:
    check_size(source.encode(errors="replace"))
    code, masked = respell(source)
    if not code.strip():
        return Block()
    root = tree_sitter.Parser(_LANGUAGE).parse(code.encode(errors="replace") + b"\n").root_node
    tree = _Reader(masked, depth).statement(root)
    return Block((tree, Unparsed(source))) if root.has_error else tree


def _text(node: tree_sitter.Node) -> str:
    return (node.text or b"").decode(errors="replace").strip()


def _core(node: tree_sitter.Node) -> tree_sitter.Node:
    """The grammar wraps every value in a dozen levels, one for each operator's precedence."""
    while node.child_count == 1 and node.named_child_count == 1 and not node.type.endswith(_WHOLE):
        node = node.children[0]
    return node


def _variable(name: str) -> Variable:
    name = name.upper().removeprefix("ENV:")
    return Variable({"USERPROFILE": "HOME", "PSITEM": "_"}.get(name, name))


def _echo(word: Word) -> Call:
    return Call((literal("write-output"), word))


def _filters_repeated(words: tuple[Word, ...]) -> Iterator[Word]:
    """`-Exclude a,b` as `-Exclude a -Exclude b`, or b would be taken for a path."""
    for before, word in zip(((), *words), words, strict=False):
        name = "".join(part.text for part in before if isinstance(part, Text)).lower()
        if name.startswith(("-inc", "-exc")) and word and isinstance(word[0], Items):
            yield from [part for item in word[0].words for part in (before, item)][1:]
        else:
            yield word


class _Reader:
    def __init__(self, masked: list[str], depth: int) -> None:
        self._masked = masked
        self._depth = depth

    def statement(self, node: tree_sitter.Node) -> Node:
        self._depth += 1
        check_nesting(self._depth)
        statement = self._reduce(_core(node))
        self._depth -= 1
        return statement

    def _reduce(self, node: tree_sitter.Node) -> Node:
        children = node.named_children
        match node.type:
            case "command":
                return self._command(node)
            case "pipeline_chain":
                return self._pipeline(children)
            case "assignment_expression" if children:
                name = _variable(_text(children[0]).rpartition("$")[2]).name
                return Call(
                    assignments=((name, (Substitution(self.statement(children[-1]), quoted=False),)),)
                )
            case "foreach_statement" if len(children) > 2:
                values = (Substitution(self.statement(children[-2]), quoted=False),)
                return Loop(_variable(_text(children[-3])[1:]).name, (values,), self.statement(children[-1]))
            case "invokation_expression":
                return self._method(node)
            case "member_access" if _text(node).lower().endswith(_TRANSPARENT_MEMBERS):
                return _echo(self._word(node))
            case "variable" | "braced_variable" | "array_literal_expression":
                return _echo(self._word(node))
            case kind if kind.endswith(("string_literal", "string_characters")):
                return _echo(self._word(node))
        block = Block(tuple(map(self.statement, children)), conditional=node.type == "statement_block")
        yields_no_text = node.type in (
            "comparison_expression",
            "expression_with_unary_operator",
            "member_access",
        )
        if node.type in ("if_statement", "elseif_clause", "while_statement") and children:
            return Block((self._unprinted(block.steps[0]), *block.steps[1:]))
        return self._unprinted(block) if yields_no_text else block

    def _unprinted(self, node: Node) -> Node:
        return Pipeline((node, Call((literal("out-null"),))))

    def _pipeline(self, children: list[tree_sitter.Node]) -> Node:
        stages: list[Node] = []
        for child in children:
            if child.type == "redirections" and stages:
                stages[-1] = Redirected(stages[-1], tuple(map(self._redirect, child.named_children)))
            else:
                stages.append(self.statement(child))
        return Pipeline(tuple(stages))

    def _command(self, node: tree_sitter.Node) -> Node:
        name, elements = (
            node.child_by_field_name("command_name"),
            node.child_by_field_name("command_elements"),
        )
        if name is None:
            return Block(tuple(map(self.statement, node.named_children)))
        parts = [name, *(elements.named_children if elements else ())]
        redirects = tuple(self._redirect(part) for part in parts if part.type == "redirection")
        blocks = tuple(self.statement(p) for p in parts if _core(p).type == "script_block_expression")
        words = tuple(self._word(p) for p in parts if p.type not in ("command_argument_sep", "redirection"))
        is_list = any(isinstance(part, Items) for part in words[0])
        body: Node = _echo(words[0]) if is_list else Call(tuple(_filters_repeated(words)))
        if blocks and _text(name).lower() in _PER_ITEM:
            body = Loop("_", ((Substitution(Call((literal("cat"),)), quoted=False),),), Block(blocks))
        elif blocks:
            body = Block((*blocks, body))
        return Redirected(body, redirects) if redirects else body

    def _method(self, node: tree_sitter.Node) -> Node:
        listed = node.named_children[-1].child_by_field_name("argument_expression_list")
        arguments = tuple(map(self._word, listed.named_children)) if listed else ()
        if method := _FILE_METHOD.match(_text(node)):
            recursive = (literal("-recurse"),) if _text(node).lower().endswith("$true)") else ()
            return Call((literal(_CMDLET_OF[method[1].lower()]), *arguments[:1], *recursive))
        if "::getenvironmentvariable" in _text(node).lower():
            return Call((literal("printenv"), *arguments[:1]))
        return self._unprinted(Block(tuple(map(self.statement, node.named_children))))

    def _redirect(self, node: tree_sitter.Node) -> Redirect:
        operator = _text(node)
        descriptor = int(operator[0]) if operator[:1] in tuple("123456") else 1
        target = node.named_children[-1] if node.named_children else node
        if target.type != "redirected_file_name" or not target.named_children:
            return Redirect("duplicate", literal(operator[-1:]), descriptor)
        return Redirect("write", self._word(target.named_children[-1]), descriptor)

    def _word(self, node: tree_sitter.Node) -> Word:
        node = _core(node)
        text = _text(node)
        match node.type:
            case "array_literal_expression":
                return (Items(tuple(map(self._word, node.named_children))),)
            case "script_block_expression":
                return (Variable(""),)
            case "member_access" if text.lower().endswith(_TRANSPARENT_MEMBERS):
                return self._word(node.children[0])
            case "parenthesized_expression" | "sub_expression" | "array_expression" | "invokation_expression":
                return (Substitution(self.statement(node), quoted=False),)
            case "member_access" | "element_access":
                return (Variable("", operand=(Substitution(self.statement(node)),)),)
        index = re.fullmatch(MASK + r"(\d{1,6})", text)
        if index and int(index[1]) < len(self._masked):
            text = self._masked[int(index[1])]
        items = tuple(map(self._item, _ITEM.findall(text)))
        return items[0] if len(items) == 1 else (Items(items),)

    def _item(self, text: str) -> Word:
        return tuple(part for piece in _QUOTED.split(text) if piece for part in self._piece(piece))

    def _piece(self, text: str) -> Word:
        if text.startswith(("'", "@'")):
            return literal(text[3:-3] if text[0] == "@" else text[1:-1].replace("''", "'"))
        if text.startswith(('"', '@"')):
            text = text[3:-3] if text[0] == "@" else text[1:-1].replace('""', '"')
        return tuple(self._expandable(text))

    def _expandable(self, text: str) -> Iterator[Text | Variable | Substitution]:
        position = 0
        for found in _EXPANDABLE.finditer(text):
            yield Text(text[position : found.start()])
            position = found.end()
            if found["escape"]:
                yield Text({"n": "\n", "t": "\t"}.get(found["escape"], found["escape"]))
            elif found["code"] is not None:
                yield Substitution(parse(found["code"], self._depth + 1))
            else:
                yield _variable(found["braced"] or found["name"] or "")
        yield Text(text[position:])
