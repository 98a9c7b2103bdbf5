"""The category and tags that the stored format asks for, guessed from keywords."""

import re

_KEYWORDS = {
    "security": r"secur|secret|password|credential|auth(?:\b|entic|ori[sz])|xss|csrf|inject|encrypt",
    "testing": r"test|mock|fixture|flaky|coverage|assert",
    "performance": r"perform|slow|latency|cach(?:e|ing)|memory|throughput",
    "debugging": r"debug|traceback|stack trace|breakpoint|crash",
    "tooling": r"lint|git\b|docker|npm|pnpm|compil|makefile|ci\b|lockfile",
    "integration": r"webhook|api\b|sdk\b|oauth|endpoint",
    "architecture": r"architect|layer|module|interface|coupling|schema",
}


def tags(text: str) -> list[str]:
    return [topic for topic, words in _KEYWORDS.items() if re.search(rf"\b(?:{words})", text.lower())]


def category(text: str) -> str:
    return next(iter(tags(text)), "process")
