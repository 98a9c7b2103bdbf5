"""Makes other people's text safe to show."""

import re

# Control codes, lone surrogates, direction overrides and the invisible tag block.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """Keeps line feeds and tabs."""
    return text if text.isprintable() else _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters, the last an ellipsis where some are left out."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
