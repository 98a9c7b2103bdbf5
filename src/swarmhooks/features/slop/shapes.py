"""Reduces a function to a digest that its renamed copies share."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator

from swarmhooks.features.slop.change import in_test_code, name_of
from swarmhooks.features.slop.findings import Function
from swarmhooks.features.slop.lexer import STRING, split
from swarmhooks.features.slop.source import Item, Source
from swarmhooks.text.languages import family_of

# Below these, two functions are alike by chance, or too small to be worth sharing.
MIN_TOKENS = 24
MIN_TOKENS_WITH_LOGIC = 18
MIN_TOKENS_ON_ONE_LINE = 36
MAX_FUNCTION_BYTES = 20_000
ANCHORS = 5

_TOKEN = re.compile(rf"(?:{STRING})|[\w$]+|\.\.\.?|\n[ \t]*|[^\s;]", re.DOTALL)
_RUST_TOKEN = re.compile(rf"'\w+\b(?!')|{_TOKEN.pattern}", re.DOTALL)
# What follows a name that labels a value, and so is no local even where it is spelt like one.
_KEYWORD_ARGUMENT = re.compile(r"=(?!=)")
_KEY = re.compile(r":(?![:=])")
_CLOSURE = re.compile(r"\breturn (?:async )?(?:func(?:tion)? ?\(|\([^()]*\) => \{)")
_INTERPOLATED = re.compile(r"(?<=\{)[\w$]+")


def functions_in(source: Source, items: Iterable[Item]) -> Iterator[Function]:
    for item in items:
        name, body = name_of(source, item), item.parts["body"]
        if not name or not MIN_TOKENS_WITH_LOGIC <= body.end_byte - body.start_byte <= MAX_FUNCTION_BYTES:
            continue
        code = split(_body_text(source, item), source.language).code.strip()
        local_names = _locals(source, item) | {name}
        tokens = _tokens(source, code, local_names)
        if len(tokens) >= _tokens_needed(code, tokens) and not in_test_code(source, item.node):
            types = _tokens(source, _signature(source, item), local_names)
            digest = hashlib.blake2b(
                " ".join([family_of(source.path), *types, *tokens]).encode(), digest_size=10
            )
            words = {token for token in tokens if token.isidentifier() and token != "let"}
            anchors = tuple(sorted(words, key=lambda word: (-len(word), word))[:ANCHORS])
            first, last = source.line_of(item.parts["name"]), source.last_line_of(item.node)
            yield Function(source.path, first, name, digest.hexdigest(), anchors, last)


def _tokens_needed(code: str, tokens: list[str]) -> int:
    if sum(bool(line.strip(" \t{}")) for line in code.split("\n")) < 2:
        return MIN_TOKENS_ON_ONE_LINE
    has_logic = "for" in tokens or "while" in tokens or tokens.count("if") > 1 or _CLOSURE.search(code)
    return MIN_TOKENS_WITH_LOGIC if has_logic else MIN_TOKENS


def _body_text(source: Source, function: Item) -> str:
    """Without the docstring, and without annotations that change nothing when it runs."""
    body = function.parts["body"]
    position = function.parts["doc"].end_byte if "doc" in function.parts else body.start_byte
    pieces = []
    for node, _ in source.inside(function.node)["erased"]:
        if node.start_byte >= position:
            pieces.append(source.data[position : node.start_byte])
            position = node.end_byte
    return b"".join([*pieces, source.data[position : body.end_byte]]).decode()


def _signature(source: Source, function: Item) -> str:
    """Where types are checked, a function with other types cannot stand in, whatever its body."""
    if family_of(source.path) in ("python", "javascript"):
        return ""
    fields = ("parameters", "result", "return_type", "type", "returns")
    text = " ".join(source.text_of(function.node.child_by_field_name(field)) for field in fields)
    return re.sub(r"\bfinal |:", " ", text)


def _locals(source: Source, function: Item) -> set[str]:
    items = source.inside(function.node)
    names = {source.text_of(item.node) for item in items["local"]}
    for parameter in items["parameter"]:
        names.update(re.findall(r"^\.*([\w$]+)", source.text_of(parameter.node)))
    return names


def _tokens(source: Source, code: str, local_names: set[str]) -> list[str]:
    """Tokens with each local replaced by the order of its first appearance."""
    numbers: dict[str, str] = {}

    def renamed(word: str) -> str:
        if word in local_names:
            return numbers.setdefault(word, f"%{len(numbers)}")
        return "let" if word in ("const", "var") else word

    tokens: list[str] = []
    indents_matter = source.language.name == "python"
    labels = _KEYWORD_ARGUMENT if indents_matter else _KEY
    indent = depth = 0
    for match in (_RUST_TOKEN if source.language.name == "rust" else _TOKEN).finditer(code):
        token = match[0]
        if token[0] == "\n":
            if indents_matter and not depth and len(token) > 1:
                tokens += ["<"] if len(token) < indent else []
                indent = len(token)
        elif token[0] in "\"'`":
            tokens.append('"' + _INTERPOLATED.sub(lambda match: renamed(match[0]), token[1:-1]))
        elif token in ")]}":
            depth -= 1
            tokens[-1:] = [token] if tokens[-1:] == [","] else [*tokens[-1:], token]
        else:
            depth += token in "([{"
            label = depth and tokens[-1:] in (["("], ["{"], [","]) and labels.match(code, match.end())
            prefixes_a_string = code.startswith(('"', "'"), match.end())
            tokens.append(token if label or prefixes_a_string or tokens[-1:] == ["."] else renamed(token))
    return tokens
