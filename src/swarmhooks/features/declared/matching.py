"""Whether a hook's matcher accepts an event."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from swarmhooks.features.declared.model import HandlerFailed, Hook

if TYPE_CHECKING:
    import regex

MATCH_SECONDS = 0.2
_PLAIN_NAMES = re.compile(r"[\w|]*", re.ASCII)
# JavaScript's named back reference and its class of any character; any other escape is kept whole.
_JAVASCRIPT = re.compile(r"\\k<(\w+)>|(\[\^\])|\\.")


def matches(hook: Hook, subjects: Sequence[str]) -> bool:
    """Unanchored. An event with nothing to test passes every matcher."""
    if not (hook.matcher and subjects):
        return True
    any_case = hook.dialect != "harness"
    if _PLAIN_NAMES.fullmatch(hook.matcher):  # Most are, and importing a regex engine takes a while.
        fold = str.lower if any_case else str
        return any(name in fold(subject) for name in fold(hook.matcher).split("|") for subject in subjects)
    pattern = _compiled(hook.matcher, any_case)
    try:
        return not isinstance(pattern, str) and any(
            pattern.search(subject, timeout=MATCH_SECONDS) for subject in subjects
        )
    except TimeoutError:
        raise HandlerFailed(f"its matcher ran for more than {MATCH_SECONDS:g} s") from None


def problem_with(hook: Hook) -> str | None:
    if _PLAIN_NAMES.fullmatch(hook.matcher):
        return None
    pattern = _compiled(hook.matcher, hook.dialect != "harness")
    return pattern if isinstance(pattern, str) else None


@lru_cache(maxsize=512)
def _compiled(matcher: str, any_case: bool) -> "regex.Pattern[str] | str":
    """The pattern, or what is wrong with it."""
    import regex

    source = _JAVASCRIPT.sub(
        lambda found: f"(?P={found[1]})" if found[1] else r"[\s\S]" if found[2] else found[0], matcher
    )
    try:
        return regex.compile(source, regex.IGNORECASE if any_case else 0)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        return f"not a regular expression ({error})"
