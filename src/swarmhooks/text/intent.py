"""What a prompt does to the request before it. In doubt both are kept: a lost request costs more."""

import re
import unicodedata
from typing import Literal

from swarmhooks.text import phrases
from swarmhooks.text.abridge import opens_with_output, prose
from swarmhooks.text.phrases import pattern

Intent = Literal["go on", "correction", "follow-up", "new"]

_PUNCTUATION = ' \n",.!:;-—。、¿¡'
_READ_CHARS = 4000
_SHORT_WORDS = 12
_SENTENCE_WORDS = 8
_ORDER_WORDS = 3
_ESSAY_WORDS = 120
_OPENING_WORDS = 5


def intent_of(prompt: str, work: str) -> Intent:
    """`work` is any text about the work in hand."""
    text, is_list = re.subn(r"^1[.):] ", "", _folded(prose(prompt[:_READ_CHARS])))
    if text and _only(text, phrases.ASSENT, phrases.GO_ON, phrases.WHERE_IT_STOPPED):
        return "go on"
    first = re.split(r"[.!?]\s|[。\n]", opening := _after(text, phrases.ASSENT))[0]
    if pattern(phrases.CHANGING_SUBJECT).search(text[:60]):
        return "new"
    order = _after(opening, phrases.POLITE)
    if pattern(phrases.CORRECTING).match(opening) or pattern(phrases.CORRECTING).match(order):
        return "correction"
    orders = pattern(phrases.ORDERING).match(order)
    if opens_with_output(prompt) or _only(text, phrases.ASSENT, phrases.CHORES):
        return "follow-up"
    if is_list and not orders:
        return "follow-up"  # It answers the agent's numbered questions.
    if length(text) > _ESSAY_WORDS:
        return "new"
    replies = pattern(phrases.ANSWERING).match(text) or pattern(phrases.ANSWERING).match(order)
    # Later in an order, "it" is as likely the thing ordered.
    near = re.findall(r"\w+", order)[: _OPENING_WORDS if orders else _SENTENCE_WORDS]
    refers = (
        pattern(phrases.REFERRING).search(first)
        or re.search(phrases.POINTING, first)
        or phrases.PRONOUNS.intersection(near)
    )
    asks = not orders and re.search(r"[?؟](?!\w)", text)
    if replies or refers or asks or asks_to_go_on(prompt, work) or _shares_subject(order, work):
        return "follow-up"
    if not orders and length(text) <= 2 * _SHORT_WORDS and pattern(phrases.DEMANDING).search(first):
        return "correction"
    return "new" if length(order) >= (_ORDER_WORDS if orders else _SENTENCE_WORDS) else "follow-up"


def asks_to_go_on(prompt: str, work: str) -> bool:
    """ "Continue, but keep the API" does. "Continue the export" does only if the work is about an export."""
    text = _folded(prompt[:_READ_CHARS])
    first, *later = re.split(r"[,.;:!?。、\n]| but | and ", _after(text, phrases.ASSENT))
    if _ends_by_going_on([clause for clause in (first, *later) if clause.strip()]):
        return True
    says_where = pattern(phrases.WHERE_IT_STOPPED).search(first)
    if not (says_where or pattern(phrases.GO_ON).search(first)):
        return False
    if _only(first, phrases.ASSENT, phrases.GO_ON, phrases.WHERE_IT_STOPPED):
        return True
    opens = pattern(phrases.GO_ON).match(_after(first, phrases.FILLER))
    if says_where:
        return bool(opens) or (length(first) <= _SHORT_WORDS and not pattern(phrases.ORDERING).match(first))
    return bool(opens) and _shares_subject(pattern(phrases.GO_ON, phrases.FILLER).sub(" ", first), work, 1)


def _ends_by_going_on(clauses: list[str]) -> bool:
    """ "My laptop died, please continue" does. "Add an export, then continue" brings work of its own."""
    if len(clauses) < 2 or length(" ".join(clauses)) > _SHORT_WORDS or any(map(_orders, clauses)):
        return False
    return bool(pattern(phrases.GO_ON).search(clauses[-1])) and _only(
        clauses[-1], phrases.ASSENT, phrases.GO_ON
    )


def _orders(text: str) -> bool:
    return bool(pattern(phrases.ORDERING).match(_after(text, phrases.POLITE)))


def is_slight(prompt: str) -> bool:
    """Too little to be a request."""
    text = _folded(prompt[:_READ_CHARS])
    return length(text) < _ORDER_WORDS and not pattern(phrases.ORDERING).match(text)


def length(text: str) -> int:
    """In words, of which two characters make one where there are no spaces."""
    spaced, unspaced = re.subn(f"[{phrases.UNSPACED}]", " ", text)
    return len(spaced.split()) + unspaced // 2


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("’", "'").strip()


def _only(text: str, *tables: str) -> bool:
    if length(text) > 2 * _SHORT_WORDS:
        return False
    return not re.search(r"\w", pattern(phrases.FILLER, *tables).sub(" ", text))


def _after(text: str, table: str) -> str:
    """What follows any opening phrases of the table. The "go" of "go on" is not one."""
    text = text.lstrip(_PUNCTUATION)
    while (found := pattern(table).match(text)) and not pattern(phrases.GO_ON).match(text):
        text = text[found.end() :].lstrip(_PUNCTUATION)
    return text


def _shares_subject(text: str, work: str, least: int = 2) -> bool:
    from swarmhooks.text.terms import words

    said = set(words(pattern(phrases.ORDERING).sub(" ", text)))
    shared = said.intersection(words(work))
    return len(shared) >= least and 3 * len(shared) > len(said)
