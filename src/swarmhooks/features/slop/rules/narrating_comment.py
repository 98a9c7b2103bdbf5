"""Several new comments that restate the code or narrate the change."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.features.slop.change import Change, quote
from swarmhooks.features.slop.comments import DOC_MARKERS, Comment
from swarmhooks.features.slop.findings import Finding
from swarmhooks.features.slop.source import Source

MIN_COMMENTS = 3
MAX_RESTATING_WORDS = 11

_NARRATES = re.compile(
    r"^(?:new|added|changed|updated|modified|fixed|removed|edit(?:ed)?|fix|change|update)\s*(?:[:!]|- |$)"
    r"|^(?:(?:here )?(?:i|we)(?:'ve| have)? |now |also |just |newly )?"
    r"(?:added|changed|updated|modified|removed"
    r"|renamed|replaced|refactored|switched|moved|fixed|increased|decreased|bumped|converted|simplified"
    r"|rewrote|extracted) (?!(?:in v?\d|by|when|if|only|on|at|size|width|length|point|\w+s (?!to|from))\b)"
    r"|^(?:this )?(?:\w+ )?now (?:we )?(?:uses?|returns|takes|accepts|supports|handles|using|also|includes)\b"
    r"|\b(?:as (?:you )?requested|per (?:your|the) request|instead of the (?:old|previous))\b"
    r"|^this (?:is the (?:new|updated|fixed) |(?:line |part |code )?(?:was"
    r"|has been) (?:added|changed|updated))"
    r"|^no longer (?:calls|uses|needs|returns|takes)\b|^we now \w+|^old \w+ (?:removed|replaced)$"
    r"|^(?:this|it|we) (?:used to|previously) \w+|^the (?:old|previous|original) (?:code|implementation)\b"
    r"|^new (?:field|method|function|param\w*|import|helper|code|logic)\b"
    r"|^(?:was|previously|used to be)[: ]|\(was[: ]|^<-+ (?:new|added|changed)",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(
    r"\b(?:because|since|so|otherwise|unless|until|but|avoid|prevent|must|should|may|might|cannot|never|only"
    r"|before|after|why|workaround|todo|fixme|note|see|e\.g|https?|ensure|even|still|without)\b|\?|first$"
    r"| \(| - |\w that (?!the )",
    re.IGNORECASE,
)
_LOOKS_LIKE_CODE = re.compile(r"[;{}=]|\w\(|^@|[-=*#~]{2}|^\w+:\S|^(?:arrange|act|assert|given|when)\b", re.I)
# A title between or beside rules, drawn with box characters too, or an editor's section mark.
_DIVIDER = re.compile(
    r"^(?:#|//|/\*|--|<!--)\s*(?:[-=*#~_/+]{2}|[\u2014\u2015\u2500-\u259f]|MARK:|#?(?:end)?region\b)"
    r"|(?:[-=*#~_]{3}|[\u2014\u2015\u2500-\u259f]{2})\s*(?:\*/|-->)?$"
)
_GO_DECLARATION = re.compile(
    r"(?:func|type|const|package)\b|var [A-Z]|(?!return|defer|go|if|for|var)\w+\s+[\w*\[=]"
)
_FILLER = re.compile(
    r"the|an?|to|of|for|in|on|into|from|with|by|and|or|it|its|is|are|this|that|we|our|each|every|all|over|through"
    r"|not|first|new|now|then|next|finally|up|as|if|one|step|them|there|out|back|value|variable|input|result|function|method"
    r"|object|instance|list|array|item|element|current|given|empty|zero|string|number|data|module|class"
    r"|file|contents?|directory|when|done"
)
_ONLY_SYNTAX = re.compile("loop|iterate|increment|decrement|declare|import")
# Verbs that put a piece of syntax into words, beside the syntax they stand for.
_VERBS = tuple(
    (re.compile(verbs), re.compile(syntax))
    for verbs, syntax in (
        (
            "increment|increase|decrement|decrease|add|subtract|sum|append|push|multiply|divide",
            r"[-+*/]|add|append|push",
        ),
        ("loop|iterate|go|walk", r"\b(?:for|foreach|while|loop)\b|\.(?:forEach|map|iter)"),
        ("check|test|see|verify", r"\b(?:if|match|switch)\b"),
        (
            "set|assign|store|save|initiali[sz]e|init|declare|define|create|make|get|calculate|compute|update|reset"
            "|build|convert|parse|read|load|instantiate|construct|fetch|retrieve|extract|start",
            r"=|\(|\b(?:def|class|var|let)\b",
        ),
        ("call|invoke|run|execute", r"\(|^\w+(?: [\w./-]+)*$"),
        ("change|go|move|enter", r"^cd "),
        ("split", r"split|lines"),
        ("count", r"(?i)len|size|count"),
        ("print|log|output|display", r"(?i)print|log|write|echo"),
        ("import", r"import|require|use|using"),
        ("return", r""),
        ("render", r"<"),
        ("raise|throw", r"raise|throw"),
    )
)


def find(change: Change) -> Iterator[Finding]:
    if len(change.new_comments) < MIN_COMMENTS:
        return
    source = change.after.source
    own_lines = {comment.line for comment in change.after.comments if not comment.code}
    idle = [comment for comment in change.new_comments if _is_idle(source, comment, own_lines)]
    if len({comment.text for comment in idle}) >= MIN_COMMENTS:
        evidence = "".join(comment.text for comment in idle)
        yield change.after.finding(
            "narrating-comment", idle[0].line, evidence, count=len(idle), example=quote(idle[0].text)
        )


def _is_idle(source: Source, comment: Comment, own_lines: set[int]) -> bool:
    continues = not comment.code and comment.line - 1 in own_lines
    if (
        comment.raw.startswith(DOC_MARKERS)
        or continues
        or (not comment.code and _DIVIDER.search(comment.raw))
    ):
        return False
    if _NARRATES.search(comment.text):
        return not re.search(r"(?i)\b(?:because|since|so that|otherwise)\b", comment.text)
    if not comment.code and comment.last_line + 1 in own_lines:
        return False
    code = comment.code if comment.code not in ("", "{") else source.line(comment.last_line + 1).strip()
    # Above a row of data it is a heading, and in Go a plain comment documents a declaration.
    documents = source.language.name == "go" and _GO_DECLARATION.match(code)
    if not comment.code and (documents or code.startswith(("(", "{", "[", '"', "'"))):
        return False
    return _restates(comment.text, code)


def _restates(text: str, code: str) -> bool:
    if len(text.split()) > MAX_RESTATING_WORDS or _EXPLAINS.search(text) or _LOOKS_LIKE_CODE.search(text):
        return False
    said = [word for word in _words(text) if not _FILLER.fullmatch(word)]
    if not said or not code or len(text.split()) < 2:
        return False
    written = {_stem(word) for word in _words(code)}
    verb = any(verbs.fullmatch(said[0].removesuffix("s")) and syntax.search(code) for verbs, syntax in _VERBS)
    if verb and len(said) <= 4 and _ONLY_SYNTAX.fullmatch(said[0]):
        return True
    leads = verb or _is_among(said[0], written)
    echoed = leads + sum(_is_among(word, written) for word in said[1:])
    # A bare noun phrase is a heading; it takes a verb to retell a statement.
    return leads and (echoed * 2 > len(said) or (echoed * 2 == len(said) and len(said) <= 4))


def _words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|s|e)$", "", word)


def _is_among(word: str, written: set[str]) -> bool:
    stem = _stem(word)
    return stem in written or any(len(name) > 2 and stem.startswith(name) for name in written)
