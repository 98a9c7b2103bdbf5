"""The delimiters around our text, which nothing inside it can close or forge."""

import re

from swarmhooks.text.display import printable

CLOSING = "[/swarmhooks]"
_GAP = r"[\s\u00ad\u200b-\u200f\u2060-\u2064\ufeff]{0,20}"
_OURS = re.compile(rf"[\[［](?={_GAP}[/／]?{_GAP}{_GAP.join('swarmhooks')})", re.IGNORECASE)
# Hosts put our text inside these.
_THEIRS = re.compile(rf"<(?={_GAP}/?{_GAP}(?:system[-_]reminder|hook_context))", re.IGNORECASE)
_BRIEF = re.compile(r"\n*\[swarmhooks brief\].*?\[/swarmhooks\]", re.DOTALL)


def opening(kind: str, preamble: str = "") -> str:
    return f"[swarmhooks {kind}] {defuse(preamble)}".rstrip()


def defuse(text: str) -> str:
    text = printable(text)
    text = _OURS.sub("(", text) if "[" in text or "［" in text else text
    return _THEIRS.sub("‹", text) if "<" in text else text


def without_brief(system: str) -> str:
    """A system prompt that went through us before, as it was."""
    return _BRIEF.sub("", system) if CLOSING in system else system
