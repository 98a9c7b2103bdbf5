"""A concrete function that is only a to-do, a not-implemented error or an admitted dummy."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from swarmhooks.features.slop.change import Side, ancestors, annotations_of, in_test_code, name_of, statements
from swarmhooks.features.slop.comments import comments_above, comments_on, prose
from swarmhooks.features.slop.findings import Finding
from swarmhooks.features.slop.lexer import STRING, split
from swarmhooks.features.slop.source import Item, Source

MAX_STATEMENTS = 3
MAX_STATEMENT_BYTES = 600
MAX_DUMMY_MARKUP_CHARS = 80

_FAILS = re.compile(
    r"(?:=>\s*)?(?:raise|throw|panic|todo!|unimplemented!|http\.Error"
    r"|(?:return\b.*)?(?:Err(?:[A-Z(])|errors\.New|Errorf|reject\())",
    re.DOTALL,
)
_NOT_IMPLEMENTED = re.compile(
    r"not[ _]?(?:yet )?impl|unimplemented|\btodo\b|implement (?:me|this)|(?:supported|ready) yet",
    re.IGNORECASE,
)
_TO_DO = re.compile(
    r"\b(?:TODO|FIXME|XXX|TBD|WIP)\b|(?i:^todo\b|\btodo[:!]|\bnot (?:yet )?implemented|implemented yet"
    r"|\bimplement (?:me|this|later|(?:\w+ ){1,3}here)|\bto be (?:implemented"
    r"|written|done)|\bcoming soon|\bfill .{0,9}in later"
    r"|\b(?:implementation|logic|code) (?:goes |will go )?here|\bwill be (?:implemented|added)"
    r"|\bnot (?:wired|hooked|connected|built|written|done|finished)\b.{0,40}\byet\b)"
)
_DUMMY = re.compile(
    r"\b(?:(?<!the )(?<!its )(?<!parameter )placeholder|stub(?:bed)?|dummy|fake|mock(?:ed)?"
    r"|hard-?coded?(?! (?:by|in|because)\b)|for now"
    r"|temporary(?! (?:files?|dir\w*|folders?|tables?|redirects?|errors?|failures?)\b)"
    r"|simulated?|pretend|in (?:a|the) real|real implementation|in production,? \w+ would"
    r"|until we (?:have|get)|(?:this|we) would|would normally|until .{1,40} (?:wired"
    r"|hooked|implemented|ready|built|lands))\b",
    re.IGNORECASE,
)
_ADMITS_PLAINLY = re.compile(
    r"implement|for now|\b(?:stub|dummy|mock|fake)\b|placeholder|^todo\W*$", re.IGNORECASE
)
# Said so plainly that it hardly matters what a short body does.
_CONFESSES = re.compile(
    r"^\W*(?:stub ?[:.-] |(?:stub|placeholder|dummy)\W*$)|\bin a real (?:app|impl"
    r"|system)|\bsimulate\b.{0,40}\bfor now"
    r"|^\W*(?:(?:for now|just|returns?|using|use|a),? )*(?:dummy|fake|mock(?:ed)?"
    r"|placeholder|stub|simulated) "
    r"(?:data|implementation|response|results?|logic)\b(?!.* (?:so|because|when|while|for (?!now)))"
    r"|^\W*(?:dummy|fake|stub) \w+ (?:until|for now)\b"
    r"|\breplace (?:this )?with (?:an? |the )?(?:real|actual) (?:\w+ )?(?:impl|call|logic|api|query|data)",
    re.IGNORECASE,
)
_PASSES_THROUGH = re.compile(r"(?:return )?(?:Ok\()?[a-z]\w*\)?(?:, nil)?;?")
_FOR_SUBCLASSES = re.compile(
    r"sub-?class|overrid|abstract|base class|derived|child class|must (?:be )?implement|\bthe interface\b",
    re.I,
)
_DELIBERATE = re.compile(
    r"support|cannot|can't|read-?only|immutable|instead|never|\bonly\b|does not|\bno\b", re.I
)
_ABSTRACT = re.compile(r"abstract|overload|singledispatch|virtual", re.IGNORECASE)
_ABSTRACT_OWNER = re.compile(r"Base|Abstract|ABC|Protocol\b|Mixin|Interface|\b(?:abstract|trait|interface)\b")
_DOUBLE = re.compile(r"(?i:fake|mock|stub|dummy|no_?op|unimplemented)|Null[A-Z]")
_LOGS = re.compile(
    r"(?:console\.|print|e?println!|log(?:ger|ging)?\.|fmt\.Print|System\.(?:out|err)|Console\.|_ =|let _ )"
)
_CONSTANT_WORDS = re.compile(
    r"return|pass|new|await|[A-Z]+[a-z]\w*|true|false|null|nil|undefined|default|void|\d\w*|vec|string|int|byte|map"
    r"|float64|any|interface|dict|list|set|tuple|of|empty\w*|resolve|to_string|to_owned|into|from|completedFuture"
)
_NOT_A_VALUE = re.compile(rf"{STRING}|\b\w++\s*(?::(?!:)|=(?![=>]))|</?\w[^<>{{}}]*>[^<>{{}}]*", re.DOTALL)


def find_in(side: Side) -> Iterator[Finding]:
    source = side.source
    for function in side.items["function"] if not source.path.endswith((".pyi", ".d.ts")) else ():
        if _is_placeholder(source, function) and not in_test_code(source, function.node):
            name = name_of(source, function)
            evidence = name or source.text_of(function.node)
            yield side.finding("placeholder", source.line_of(function.node), evidence, name=name)


def _is_placeholder(source: Source, function: Item) -> bool:
    body = _short_body(source, function)
    if body is None:
        return False
    work = [statement for statement in body if not _LOGS.match(statement)]
    statement = _as_one_statement(work)
    first, last = source.line_of(function.node), source.last_line_of(function.node)
    inner = f"{prose(comments_on(source, first, last))} {source.text_of(function.parts.get('doc'))}".strip()
    if _CONFESSES.search(inner) and not _is_meant(source, function, _owner(source, function)):
        return "name" in function.parts and _admits(inner, name_of(source, function))
    if statement is None:
        return False
    fails = bool(_FAILS.match(statement) and _NOT_IMPLEMENTED.search(statement))
    if not (fails or _PASSES_THROUGH.fullmatch(statement) or _is_constant(statement, source, function)):
        return False
    remarks = f"{inner} {prose(comments_above(source, first))}".strip()
    owner = _owner(source, function)
    if _is_meant(source, function, owner) or _FOR_SUBCLASSES.search(remarks):
        return False
    if fails:
        return _is_unfinished(source, statement, remarks, owner)
    # Handing back an argument, or an empty callback, is often all that is wanted.
    if not _is_constant(statement, source) or not (statement or "name" in function.parts):
        return bool(_ADMITS_PLAINLY.search(inner)) and _admits(inner, "")
    logged = " ".join(body) if len(body) > len(work) else ""
    subject = name_of(source, function) + (name_of(source, owner) if owner else "")
    return _admits(remarks, subject) or bool(_TO_DO.search(logged) or re.search(r"[\"'>]TODO\b", statement))


def _short_body(source: Source, function: Item) -> list[str] | None:
    nodes = [node for node in statements(function.parts["body"]) if node != function.parts.get("doc")]
    if len(nodes) > MAX_STATEMENTS or any(
        node.end_byte - node.start_byte > MAX_STATEMENT_BYTES for node in nodes
    ):
        return None
    if any(node.type.startswith(("if_", "for", "while", "try", "with", "switch")) for node in nodes):
        return None
    return [split(source.text_of(node), source.language).code.strip() for node in nodes]


def _as_one_statement(work: list[str]) -> str | None:
    """A value that is named and then returned is as good as returned."""
    named = (
        re.fullmatch(r"(?:[\w<>]+ )?(\w+)(?:: [^=]+)? :?= (.*)", work[0], re.DOTALL)
        if len(work) == 2
        else None
    )
    if named and work[1].removeprefix("return ").rstrip(";") == named[1]:
        return named[2]
    return "".join(work) if len(work) < 2 else None


def _is_constant(statement: str, source: Source, function: Item | None = None) -> bool:
    """With `function`, a literal that merely holds its arguments counts too."""
    if "${" in statement or ("</" in statement and len(statement) > MAX_DUMMY_MARKUP_CHARS):
        return False
    words = re.findall(r"\w+", _NOT_A_VALUE.sub("", statement))
    unknown = {word for word in words if not _CONSTANT_WORDS.fullmatch(word)}
    if (
        not unknown
        or function is None
        or not re.match(r"(?:return )?(?:[{\[]|(?:new |&)?[A-Z]\w*[({])", statement)
    ):
        return not unknown
    return unknown <= set(re.findall(r"\w+", _header(source, function.node)))


def _admits(remarks: str, subject: str) -> bool:
    # A function about placeholders may say "placeholder".
    dummy = any(word[:4].lower() not in subject.lower() for word in _DUMMY.findall(remarks))
    return dummy or bool(_TO_DO.search(remarks))


def _owner(source: Source, function: Item) -> Item | None:
    holders = list(ancestors(function.node))[:3]
    classes = source.items([(function.node.start_byte, function.node.start_byte + 1)])["class"]
    return next((item for item in reversed(classes) if item.node in holders), None)


def _header(source: Source, node: Node) -> str:
    body = node.child_by_field_name("body") or node
    return source.data[node.start_byte : body.start_byte].decode(errors="replace")


def _is_meant(source: Source, function: Item, owner: Item | None) -> bool:
    """Declared abstract, or part of something whose job is to do nothing."""
    names = name_of(source, function), name_of(source, owner) if owner else ""
    return bool(
        _ABSTRACT.search(annotations_of(source, function.node))
        or _DOUBLE.search(" ".join((*names, source.text_of(function.parts.get("owner")))))
        or (owner and re.search(r"\(.*\bProtocol\b", _header(source, owner.node)))
    )


def _is_unfinished(source: Source, statement: str, remarks: str, owner: Item | None) -> bool:
    """Whether a not-implemented error is a gap, and neither a refusal nor an informal abstract method."""
    message = " ".join(re.findall(STRING, statement))
    if _FOR_SUBCLASSES.search(message):
        return False
    if "todo!" in statement or re.search(r"\b(?:TODO|FIXME|yet)\b", f"{message} {remarks}"):
        return True
    return not _DELIBERATE.search(f"{message} {remarks}") and not (owner and _is_base_class(source, owner))


def _is_base_class(source: Source, owner: Item) -> bool:
    name, header = name_of(source, owner), _header(source, owner.node)
    # `class S3Store(BaseStore)` is concrete, whatever its parent is called.
    if _ABSTRACT_OWNER.search(header.partition(name)[0] + name) or re.search(r"\bABC|\bGeneric\[", header):
        return True
    if re.search(rf"class \w+[^\n{{]{{0,80}}[(,: ]{re.escape(name)}\b", source.text):
        return True
    text = source.text_of(owner.node)
    documented = " ".join(split(text, source.language).comment_lines)
    if _FOR_SUBCLASSES.search(f"{documented} {prose(comments_above(source, source.line_of(owner.node)))}"):
        return True
    # Without a keyword for it, a parentless class whose methods all refuse is how Python spells an interface.
    methods = len(re.findall(r"\bdef (?!__)", text))
    return "(" not in header and 0 < methods <= text.count("NotImplementedError")
