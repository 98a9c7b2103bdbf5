"""Reduces the bash grammar's tree to ours."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import tree_sitter
import tree_sitter_bash

from swarmhooks.calls.shell.bash_source import LIFTED, Lifted, Respelling
from swarmhooks.calls.shell.syntax import (
    Block,
    Call,
    Function,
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
    decode_escapes,
    literal,
)

_LANGUAGE = tree_sitter.Language(tree_sitter_bash.language())
_REDIRECTS = ("file_redirect", "herestring_redirect")
_BRANCHES = ("if_statement", "elif_clause", "else_clause", "case_item", "do_group")
_EXPANSION = re.compile(r"\$\{([#!]?)(\w+|[@*$?!#-])(?:\[[^\]]*\])?(:?[-=?+]|.*)", re.S)


def parse(source: str, depth: int = 0) -> Node:
    respelled = Respelling(source)
    return _Reader(respelled.code + "\n", respelled.lifted, depth).script()


def _heredoc(body: str, depth: int) -> Word:
    respelled = Respelling(body, as_text=True)
    reader = _Reader(f'"{respelled.code}"', respelled.lifted, depth)
    return reader.lone_string() or (Substitution(Unparsed(body)),)


def _unredirected(node: tree_sitter.Node) -> tree_sitter.Node:
    return (node.child_by_field_name("body") if node.type == "redirected_statement" else None) or node


class _Reader:
    def __init__(self, code: str, lifted: Sequence[Lifted], depth: int) -> None:
        self._code = code.encode(errors="replace")
        check_size(self._code)
        self._root = tree_sitter.Parser(_LANGUAGE).parse(self._code).root_node
        self._lifted = lifted
        self._depth = depth

    def script(self) -> Node:
        tree = self._statement(self._root)
        if not self._root.has_error:
            return tree
        # Recovery from an error can misplace anything after it, so the rest of the script is in doubt.
        first = next((child for child in self._root.children if child.has_error), self._root)
        start = 0 if self._root.is_error else self._code.rfind(b"\n", 0, first.start_byte) + 1
        return Block((tree, Unparsed(self._between(start, len(self._code)))))

    def lone_string(self) -> Word | None:
        node = self._root.named_descendant_for_byte_range(0, len(self._code))
        return self._word(node) if node and node.type == "string" and not node.has_error else None

    def _text(self, node: tree_sitter.Node) -> str:
        return self._between(node.start_byte, node.end_byte)

    def _between(self, start: int, end: int) -> str:
        return self._code[start:end].decode(errors="replace")

    def _statement(self, node: tree_sitter.Node, outer: Sequence[tree_sitter.Node] = ()) -> Node:
        """`outer` holds redirects that the grammar put on a whole chain; they belong to its last command."""
        self._depth += 1
        check_nesting(self._depth)
        statement = self._reduce(node, outer)
        self._depth -= 1
        return statement

    def _reduce(self, node: tree_sitter.Node, outer: Sequence[tree_sitter.Node]) -> Node:
        children = [child for child in node.named_children if child.type not in _REDIRECTS]
        redirects = [*(child for child in node.named_children if child.type in _REDIRECTS), *outer]
        match node.type:
            case "redirected_statement" | "negated_command" if len(children) == 1:
                return self._statement(children[0], redirects)
            case "list" | "pipeline":
                return self._chain(node, outer)
            case "command" | "declaration_command" | "unset_command":
                # A word after a redirect is filed under the redirect.
                for redirect in redirects:
                    children += redirect.children_by_field_name("destination")[1:]
                body: Node = self._call(node, children)
            case _:
                body = self._compound(node, children)
        return Redirected(body, tuple(map(self._redirect, redirects))) if redirects else body

    def _compound(self, node: tree_sitter.Node, children: list[tree_sitter.Node]) -> Node:
        match node.type:
            case "variable_assignment":
                return Call(assignments=(self._assignment(node),))
            case "for_statement" if len(children) > 1:
                values = self._words(node.children_by_field_name("value")) or ((Variable("@"),),)
                return Loop(self._text(children[0]), values, self._statement(children[-1]))
            case "function_definition" if children:
                return Function(self._text(children[0]), self._statement(children[-1]))
            case "string" | "expansion" | "command_substitution" | "process_substitution":
                return Call((literal(":"), self._word(node)))
        steps = tuple(self._statement(child) for child in children if child.child_count)
        return Block(steps, subshell=node.type == "subshell", conditional=node.type in _BRANCHES)

    def _chain(self, node: tree_sitter.Node, outer: Sequence[tree_sitter.Node]) -> Node:
        # A chain nests to the left, a level for each link, which is no real nesting.
        links: list[Node] = []
        kind = node.type
        while _unredirected(node).type == kind and node.named_child_count > 1:
            first, *rest = node.named_children
            if node.type == kind:
                links += (self._link(child, outer if child == rest[-1] else ()) for child in reversed(rest))
            node, outer = first, () if node.type == kind else (*rest, *outer)
        head = self._statement(node, outer) if node.type != kind else Block()
        links.reverse()
        if kind == "list":
            return Block((head, *links))
        if _unredirected(node).type == "list" and isinstance(head, Block) and head.steps:
            # The grammar reads `a && b 2>&1 | c` as if both a and b were piped.
            return Block((*head.steps[:-1], Pipeline((head.steps[-1], *links))))
        return Pipeline((head, *links))

    def _link(self, node: tree_sitter.Node, outer: Sequence[tree_sitter.Node]) -> Node:
        # The token before is read from the source: finding a sibling costs a walk from the root.
        link = self._statement(node, outer)
        otherwise = self._code[max(0, node.start_byte - 80) : node.start_byte].rstrip().endswith(b"||")
        return Block((link,), conditional=True) if otherwise else link

    def _call(self, node: tree_sitter.Node, children: list[tree_sitter.Node]) -> Call:
        assignments = tuple(self._assignment(c) for c in children if c.type == "variable_assignment")
        words = self._words(child for child in children if child.type != "variable_assignment")
        if node.type == "command":
            return Call(words, assignments)
        return (
            Call(assignments=assignments) if assignments else Call((literal(node.children[0].type), *words))
        )

    def _assignment(self, node: tree_sitter.Node) -> tuple[str, Word]:
        name, value = self._text(node.children[0]), node.child_by_field_name("value")
        word = self._word(value) if value else ()
        appends = any(child.type == "+=" for child in node.children)
        return name, ((Variable(name), *word) if appends else word)

    def _redirect(self, node: tree_sitter.Node) -> Redirect:
        operator = next((child.type for child in node.children if not child.is_named), "")
        number = node.child_by_field_name("descriptor")
        digits = self._text(number) if number else ""
        descriptor = int(digits) if digits.isdecimal() and len(digits) < 4 else 1
        target = next((child for child in node.named_children if child != number), None)
        word = self._word(target) if target else ()
        if operator == "<<<" or (operator == "<" and target and self._is_heredoc(target)):
            return Redirect("text", word)
        if "&" in operator[1:] and (target is None or target.type == "number"):
            return Redirect("duplicate", word, descriptor)
        return Redirect("read" if operator.startswith("<") else "write", word, descriptor)

    def _is_heredoc(self, node: tree_sitter.Node) -> bool:
        lifted = self._lifted_by(self._text(node)[2:-1])
        return lifted is not None and lifted.kind != "code"

    def _lifted_by(self, name: str) -> Lifted | None:
        index = re.fullmatch(LIFTED + r"(\d{1,6})", name)
        return self._lifted[int(index[1])] if index and int(index[1]) < len(self._lifted) else None

    def _words(self, nodes: Iterable[tree_sitter.Node]) -> tuple[Word, ...]:
        words: list[Word] = []
        end = -1
        for node in nodes:
            if node.start_byte == end:
                words[-1] += self._word(node)
            else:
                words.append(self._word(node))
            end = node.end_byte
        return tuple(words)

    def _word(self, node: tree_sitter.Node, quoted: bool = False) -> Word:
        text = self._text(node)
        match node.type:
            case "raw_string":
                return literal(text[1:-1])
            case "ansi_c_string":
                return literal(decode_escapes(text[2:-1]))
            case "string":
                return self._string(node)
            case "expansion":
                return self._expansion(node, quoted)
            case "array":
                return (Items(self._words(node.named_children)),)
            case "command_substitution" | "process_substitution":
                return (Substitution(self._inner(node), quoted, node.type == "process_substitution"),)
            case "arithmetic_expansion":
                return (Variable("", operand=(Substitution(self._inner(node)),)),)
            case "concatenation" | "command_name":
                return tuple(part for child in node.children for part in self._word(child, quoted))
        pieces = re.split(r"\\(.)", text, flags=re.S)
        return tuple(Text(piece, quoted or bool(index % 2)) for index, piece in enumerate(pieces) if piece)

    def _inner(self, node: tree_sitter.Node) -> Node:
        children = node.named_children
        if children and children[0].type == "file_redirect":  # $(<file)
            return Redirected(Call((literal("cat"),)), (self._redirect(children[0]),))
        return Block(tuple(self._statement(child) for child in children if child.child_count))

    def _string(self, node: tree_sitter.Node) -> Word:
        # The grammar's own pieces drop line breaks and blanks, so the text is cut from the source.
        def text(start: int, end: int) -> Text:
            return Text(re.sub(r'\\([\\"$`])', r"\1", self._between(start, end)))

        parts: list[Word] = []
        position = node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                start = max(self._code.find(b"$", child.start_byte, child.end_byte), child.start_byte)
                parts += [(text(position, start),), self._word(child, quoted=True)]
                position = child.end_byte
        parts.append((text(position, node.end_byte - 1),))
        return tuple(part for word in parts for part in word if part != Text("")) or literal("")

    def _expansion(self, node: tree_sitter.Node, quoted: bool) -> Word:
        found = _EXPANSION.match(self._text(node).lstrip()[:-1])
        prefix, name, operator = found.groups() if found else ("", "", "")
        if lifted := self._lifted_by(name):
            check_nesting(self._depth + 1)
            if lifted.kind == "code":
                return (Substitution(parse(lifted.source, self._depth + 1), quoted),)
            return (
                _heredoc(lifted.source, self._depth + 1) if lifted.kind == "text" else literal(lifted.source)
            )
        self._depth += 1
        check_nesting(self._depth)
        operands = (c for c in node.named_children if not c.type.endswith(("variable_name", "subscript")))
        operand = tuple(part for child in operands for part in self._word(child, quoted))
        self._depth -= 1
        return (Variable(name, quoted, {"#": "length", "!": "indirect"}.get(prefix, operator), operand),)
