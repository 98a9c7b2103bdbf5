"""Real code replaced by a comment that stands for it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.analysis.slop.change import Change, quote
from swarmhooks.analysis.slop.comments import Comment
from swarmhooks.analysis.slop.findings import Finding
from swarmhooks.analysis.slop.lexer import split

MAX_WORDS = 16
NEARBY_LINES = 3
LINES_BEHIND_BARE_DOTS = 3

_OLD = r"(?:existing|previous|original|remaining|other|old|prior|earlier|current|unchanged|same)"
_CODE = (
    r"(?:code|logic|implementations?|methods?|functions?|contents?|body|cases|fields|imports|routes|handlers"
    r"|tests|properties|props|members|config\w*|setup|helpers|lines|endpoints|styles|rules|options|steps"
    r"|arguments|validations?|checks|definitions|entries|settings|branches|arms|jsx|markup|stuff|classes)"
)
_AS_IT_WAS = (
    r"(?:unchanged|unmodified|untouched|(?:the )?same(?: as (?:before|above|previously|it was))?|omitted|elided"
    r"|as (?:before|is|it was|they were|above|previously)|as-is|(?:go(?:es)? )?here|truncated|snipped)"
)
_STAYS = r"(?:(?:is|are|remains?|stays?|continues?|left|kept|exactly) )*"
_ELISION = re.compile(
    rf"^(?:the )?(?:rest|remainder)(?: of(?: \S+){{1,5}})?(?: {_STAYS}{_AS_IT_WAS})?$"
    rf"|^(?:(?:all|the|your|keep|insert) )*{_OLD}(?: \S+){{0,3}} {_CODE}(?: (?:above|below|follows?))?$"
    rf"|^(?:(?:all|the|your|keep|leave|insert|put|paste) )*(?:{_OLD}|everything else|rest)(?: \S+){{0,5}}? {_STAYS}{_AS_IT_WAS}$"
    rf"|^(?:\S+ ){{0,2}}{_CODE} {_STAYS}(?:unchanged|omitted|elided|(?:the )?same as before|as before)$"
    rf"|^{_STAYS}(?:unchanged|omitted|snip|truncated|(?:the )?same as (?:before|previously)|as before)(?: \S+){{0,2}}$"
    rf"|^keep (?:the |your |all )?(?:{_OLD}|rest)(?: \S+){{0,2}} {_CODE}\b"
    r"|^same (?:\S+ ){1,3}as before$|^no changes?(?: (?:here|below|above|needed|to .*))?$|\bfor brevity\b"
)
_HINT = re.compile(rf"\b(?:{_OLD}|{_CODE}|rest|more|etc|so on|omitted|as before|everything else)\b")
_DOTS = re.compile(r"^\W*(?:\.\.\.|…)|(?:\.\.\.|…)\W*$")
_EXPLAINS = re.compile(r"\b(?:because|since|so that|moved|handled|now|lives?|see|must|should|when|if|by)\b")


def find(change: Change) -> Iterator[Finding]:
    for comment in change.new_comments:
        needed = _lines_it_would_stand_for(comment.text.lower())
        if needed and (lost := _code_lost_near(change, comment)) >= needed:
            text = quote(comment.text)
            yield change.after.finding("elided-code", comment.line, text, comment=text, lost=lost)


def _lines_it_would_stand_for(text: str) -> int:
    """How much code must have gone for this comment to be an elision; 0 if it is none."""
    words = re.findall(r"[\w'-]+", text)
    plain = " ".join(words)
    dotted = _DOTS.search(text)
    if len(words) > MAX_WORDS or (_EXPLAINS.search(plain) and not text.startswith(("...", "…"))):
        return 0
    if _ELISION.search(plain) or (dotted and _HINT.search(plain)):
        return 1
    return LINES_BEHIND_BARE_DOTS if re.match(r"\W*(?:\.\.\.|…)", text) and len(words) <= 4 else 0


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
