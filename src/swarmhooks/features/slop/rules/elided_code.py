"""Real code replaced by a comment that stands for it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.features.slop.change import Change, quote
from swarmhooks.features.slop.comments import Comment
from swarmhooks.features.slop.findings import Finding
from swarmhooks.features.slop.lexer import split

MAX_WORDS = 16
MAX_WORDS_OF_A_PLAIN_ELISION = 30
NEARBY_LINES = 3
LINES_BEHIND_A_VAGUE_COMMENT = 2

_OLD = r"(?:existing|previous|original|remaining|other|old|prior|earlier|current|unchanged|same)"
_CODE = (
    r"(?:code|logic|implementations?|methods?|functions?|contents?|body|cases|fields|imports|routes|handlers"
    r"|tests|properties|props|members|config\w*|setup|helpers|lines|endpoints|styles|rules|options|steps|file"
    r"|arguments|validations?|checks|definitions|entries|branches|arms|jsx|markup|stuff|classes?|mappings"
    r"|handling|loop|calculations?|processing|component|registrations|initiali[sz]ation|constructor|[gs]etters)"
)
_SAME = (
    r"(?:unchanged|unmodified|untouched|(?:the )?same|as-is|as (?:is|it was|they were)"
    r"|identical(?: to (?:before|the (?:previous|original)(?: \w+)?))?)"
)
_LEFT_OUT = (
    r"(?:omitted|elided|not shown|truncated|snip(?:ped)?|(?:(?:the )?same )?as (?:before|above|previously))"
)
_AS_IT_WAS = rf"(?:(?:is|are|remains?|stays?|continues?|left|kept|exactly) )*(?:{_SAME}|{_LEFT_OUT})"
_LEAD = r"^(?:(?:all|the|your|keep|leave|insert|put|paste) )*"
_SOURCE = rf"(?: see \w+| from (?:before|above|(?:the |your )?{_OLD}(?: \w+)?))?"
_ELISION = re.compile(
    "|".join(
        (
            rf"{_LEAD}(?:rest|remainder)(?: of(?: (?!is |are )\S+){{1,5}})?(?: {_AS_IT_WAS})?$",
            rf"{_LEAD}(?:{_OLD}|rest)(?: (?!is |are )\S+){{1,4}} (?:go(?:es)? )?here$",
            rf"{_LEAD}(?:{_OLD}|rest)(?: \S+){{1,5}} {_LEFT_OUT}$",
            rf"{_LEAD}(?:other|remaining)(?!.* left )(?: \S+){{1,2}} {_AS_IT_WAS}$",
            rf"{_LEAD}{_CODE} (?:for(?: \S+){{1,3}}|\d\S*) {_AS_IT_WAS}$",
            rf"{_LEAD}{_CODE}(?: (?!is |are )\S+){{1,3}} (?:omitted|elided|not shown)$",
            rf"{_LEAD}(?:(?:\S+ ){{0,3}}{_CODE}|everything else)(?: below)? {_AS_IT_WAS}{_SOURCE}$",
            rf"^{_AS_IT_WAS}(?: (?:from|code|logic|below|above)\b.*)?$",
            rf"^keep (?:the |your |all )?(?:{_OLD}|rest)(?: \S+){{0,2}} {_CODE}\b",
            r"^same (?:\S+ ){1,3}as before$|^no changes?(?: (?:here|below|above|needed|to .*))?$",
            r"^(?:etc|and so on)$|\bfor brevity\b",
        )
    )
)
_NAMES_OLD_CODE = re.compile(
    rf"{_LEAD}(?:{_LEFT_OUT} )?{_OLD}(?: \S+){{0,3}} {_CODE}(?: and \w+)?(?: (?:above|below|follows?))?$"
)
_PLAIN_ELISION = re.compile(rf"{_LEAD}rest of (?:the |your )?{_CODE} {_AS_IT_WAS}\b")
_REFERS_BACK = re.compile(
    r"(?!.*\b(?:behav|result|output|semantic|works))"
    r".*\b(?:(?:as|like) (?:before|(?:it was|they were)(?: before)?|in (?:the"
    r"|your) (?:original|previous)(?: \w+)?)"
    r"|same as (?:the |your )?(?:original|previous)(?: version| code| implementation)?"
    rf"|{_CODE} left out(?: to .*)?|(?:paste|put|restore|copy) (?:\w+ )?{_OLD} {_CODE}(?: back)?(?: here)?)$"
)
_BRANCH = re.compile(r"(?:\} )?(?:if|elif|else|case|default|when)\b|.*=> \{$")
_LEAVES = re.compile(r"return|continue|break")
_SPREAD = re.compile(r"[{,(\[]\s*(?:\.\.\.?|\*\*)\w|\bwith \{|\b_?replace\(\w+, \w+=|Object\.assign\(")
_HINT = re.compile(rf"\b(?:{_OLD}|{_CODE}|rest|more|etc|so on|omitted|as before|everything else)\b")
_HINT_FIRST = re.compile(rf"{_LEAD}(?:{_OLD}|rest|more)\b")
_LEADING_DOTS = re.compile(r"\W*(?:\.\.\.|…)")
_EXPLAINS = re.compile(r"\b(?:because|since|so that|moved|handled|now|lives?|must|should|when|if|by)\b")
_DOCSTRING = re.compile(r'\s*"""(.+)"""\s*')


def find(change: Change) -> Iterator[Finding]:
    for comment in (*change.new_comments, *_new_docstrings(change)):
        needed = _lines_it_would_stand_for(comment.text.lower())
        if not needed or _describes_what_follows(change, comment) or _is_commented_out(change, comment):
            continue
        if (lost := _code_lost_near(change, comment)) >= needed:
            text = quote(comment.text)
            yield change.after.finding("elided-code", comment.line, text, comment=text, lost=lost)


def _new_docstrings(change: Change) -> Iterator[Comment]:
    source = change.after.source
    for index in (
        index for lines in change.after.changed for index in lines if b'"""' in source.lines[index]
    ):
        match = _DOCSTRING.fullmatch(source.line(index + 1))
        if match and source.line(index).endswith((":", ")")) and match[1] not in change.before.source.text:
            yield Comment(index + 1, index + 1, match[0], match[1], "")


def _describes_what_follows(change: Change, comment: Comment) -> bool:
    """What is "unchanged" is the data: in a branch that leaves early, or beside a copy that keeps it."""
    if re.search(r"\.\.\.|…|\b(?:code|logic|implementation|brevity|omitted|before|above)\b", comment.text):
        return False
    source = change.after.source
    above, below = source.line(comment.line - 1).strip(), source.line(comment.last_line + 1).strip()
    if (
        _BRANCH.match(above)
        and _LEAVES.match(below)
        and re.match(r"(?i)(?:\w+ )?(?:unch|chang|same)", comment.text)
    ):
        return True
    nearby = "\n".join(map(source.line, range(comment.line - 2, comment.last_line + 3)))
    return any(copy not in change.before.source.text for copy in _SPREAD.findall(nearby))


def _is_commented_out(change: Change, comment: Comment) -> bool:
    """A spread such as `...options,` opens with dots too."""
    before = change.before.source
    return bool(re.match(r"\.\.\.\w", comment.text)) and any(
        before.line(index + 1).strip() == comment.text for old, _ in change.hunks for index in old
    )


def _lines_it_would_stand_for(text: str) -> int:
    """How much code must have gone for this comment to be an elision; 0 if it is none."""
    words = re.findall(r"\w+(?:['-]\w+)*", text)
    plain = " ".join(words)
    dots_first = _LEADING_DOTS.match(text)
    if len(words) <= MAX_WORDS_OF_A_PLAIN_ELISION and _PLAIN_ELISION.match(plain):
        return 1
    if len(words) > MAX_WORDS or (_EXPLAINS.search(plain) and not dots_first):
        return 0
    if _ELISION.search(plain) or (dots_first and _HINT.search(plain)):
        return 1
    if text.rstrip(" )]").endswith(("...", "…")) and _HINT_FIRST.match(plain):
        return 1
    # These could also be a heading or a pause, so they need more to have gone.
    vague = _NAMES_OLD_CODE.match(plain) or _REFERS_BACK.match(plain) or (dots_first and len(words) <= 4)
    return LINES_BEHIND_A_VAGUE_COMMENT if vague else 0


def _code_lost_near(change: Change, comment: Comment) -> int:
    before, after = change.before.source, change.after.source
    kept = {line.strip() for line in split(after.text, after.language).code.split("\n")}
    was_code = {line.strip() for line in split(before.text, before.language).code.split("\n")}
    gone = {line for line in was_code - kept if re.search(r"\w", line)}
    return sum(
        any(code in gone for code in (line, line.split(" #")[0].rstrip(), line.split(" //")[0].rstrip()))
        for old, new in change.hunks
        if new.start - NEARBY_LINES <= comment.line <= new.stop + NEARBY_LINES
        for line in (before.line(index + 1).strip() for index in old)
    )
