"""Several new comments that restate the code or narrate the change."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.analysis.slop.change import Change, quote
from swarmhooks.analysis.slop.comments import Comment
from swarmhooks.analysis.slop.findings import Finding
from swarmhooks.analysis.slop.source import Source

MIN_COMMENTS = 3
MAX_RESTATING_WORDS = 11

_NARRATES = re.compile(
    r"^(?:new|added|changed|updated|modified|fixed|removed|edit(?:ed)?|fix|change|update)\s*(?:[:!]|- |$)"
    r"|^(?:(?:i|we)(?:'ve| have)? |now |also |just |newly )?(?:added|changed|updated|modified|removed|renamed"
    r"|replaced|refactored|switched|moved|fixed|increased|decreased|bumped|converted|simplified|rewrote|extracted)"
    r" (?!(?:in v?\d|by|when|if|only|on|at|files?|lines?|items?|entries|size|width|length|point)\b)"
    r"|^(?:this )?(?:\w+ )?now (?:uses|returns|takes|accepts|supports|handles|using|also|includes|calls)\b"
    r"|\b(?:as (?:you )?requested|per (?:your|the) request)\b|^new (?:field|method|function|param\w*|import|helper)\b"
    r"|^(?:was|previously|used to be)[: ]|\(was[: ]",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(
    r"\b(?:because|since|so|otherwise|unless|until|but|avoid|prevent|must|should|may|might|cannot|not|never|only"
    r"|before|after|first|why|workaround|todo|fixme|note|see|e\.g|http|ensure|even|still|already|without)\b|n't|\?",
    re.IGNORECASE,
)
_LOOKS_LIKE_CODE = re.compile(
    r"[;{}=]|\w\(|^@|^[-=*#~]{2}|^\w+:\S|^(?:arrange|act|assert|given|when|then)\b", re.I
)
_DOCUMENTATION = ("/**", "///", "//!", "#:", "#!")
_DECLARES = re.compile(r"(?:func|type|var|const|package)\b|[A-Z]\w*\s+[\w*\[=]")
_FILLER = re.compile(
    r"the|an?|to|of|for|in|on|into|from|with|by|and|or|it|its|is|are|this|that|we|our|each|every|all|over|through"
    r"|new|now|then|next|finally|up|as|if|one|step|them|there|out|back|value|variable|result|function|method"
    r"|object|instance|list|array|item|element|current|given|empty|zero|string|number|data|module|class"
)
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
            "|build|convert|instantiate|construct|fetch|retrieve|extract|start",
            r"=|\(|\b(?:def|class|var|let)\b",
        ),
        ("call|invoke|run|execute", r"\("),
        ("print|log|output|display", r"(?i)print|log|write"),
        ("import", r"import|require|use|using"),
        ("return", r""),
        ("raise|throw", r"raise|throw"),
    )
)


def find(change: Change) -> Iterator[Finding]:
    if len(change.new_comments) < MIN_COMMENTS:
        return
    source = change.after.source
    own_lines = {comment.line for comment in change.after.comments if not comment.code}
    idle = [comment for comment in change.new_comments if _is_idle(source, comment, own_lines)]
    if len(idle) >= MIN_COMMENTS:
        evidence = "".join(comment.text for comment in idle)
        yield change.after.finding(
            "narrating-comment", idle[0].line, evidence, count=len(idle), example=quote(idle[0].text)
        )


def _is_idle(source: Source, comment: Comment, own_lines: set[int]) -> bool:
    continues = not comment.code and comment.line - 1 in own_lines
    if comment.raw.startswith(_DOCUMENTATION) or continues:
        return False
    if _NARRATES.search(comment.text):
        return not re.search(r"(?i)\b(?:because|since|so that|otherwise)\b", comment.text)
    if not comment.code and comment.last_line + 1 in own_lines:
        return False
    code = comment.code if comment.code not in ("", "{") else source.line(comment.last_line + 1).strip()
    # Go documents a declaration in a plain comment that starts with its name.
    if source.language.name == "go" and not comment.code and _DECLARES.match(code) and _names(comment, code):
        return False
    return _restates(comment.text, code)


def _names(comment: Comment, code: str) -> bool:
    return bool(set(comment.text.split()[:2]) & set(re.findall(r"\w+", code)))


def _restates(text: str, code: str) -> bool:
    if len(text.split()) > MAX_RESTATING_WORDS or _EXPLAINS.search(text) or _LOOKS_LIKE_CODE.search(text):
        return False
    said = [word for word in _words(text) if not _FILLER.fullmatch(word)]
    if not said or not code or len(text.split()) < 2:
        return False
    written = {_stem(word) for word in _words(code)}
    verb = any(verbs.fullmatch(said[0].removesuffix("s")) and syntax.search(code) for verbs, syntax in _VERBS)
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
