"""Whether two different lessons are alike, say opposite things, or one quotes the other."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from swarmhooks.features.lessons.mentions import named_paths
from swarmhooks.features.lessons.sameness import is_same, without_markup
from swarmhooks.text.terms import without_accents, words
from swarmhooks.text.vocabulary import word_set

_CLOSE = 0.8
_SHORTEST_QUOTATION = 12
_SAME_SUBJECT = 0.6
_SAME_POINT = 0.7
_FILLER = word_set("a an the always please do does")
_NEGATIONS = word_set("""
    not no never nunca niemals avoid nicht nie kein keine keinen ne jamai nao non mai не никогда нельзя لا नहीं
""")
_UNSPACED_NEGATION = "[勿不别没]|ない|ません|않|마세요|말 ?것|금지"
_OPPOSITES = (
    "before after|enable disable|enabled disabled|on off|allow deny|allow forbid|allow reject|accept reject"
    "|include exclude|true false|required optional|add remove|keep delete|use avoid|ascending descending"
    "|with without|safe unsafe|first last|sync async|min max|public private"
)


def is_alike(first: str, second: str) -> bool:
    return _overlap(first, second) >= _SAME_SUBJECT


def is_near_repeat(first: str, second: str) -> bool:
    """Nearly all the same words, and the same figures and files."""
    return _overlap(first, second) >= _SAME_POINT and _particulars(first) == _particulars(second)


def contradicts(first: str, second: str) -> bool:
    """Likely, not certain: one subject with opposite advice, another figure, or its parts swapped."""
    one, other = _said(first), _said(second)
    if one == other or is_same(first, second):
        return False
    if _is_negative(one) != _is_negative(other):
        return is_alike(first, second)
    return _differs_in_kind(one, other)


def quotes(quotation: str, lesson: str) -> bool:
    """Part of the lesson, the lesson with a remark after it, or the lesson with a few words changed."""
    quoted, whole = _said(quotation), _said(lesson)
    affirmed = tuple(word for word in whole if word not in _NEGATIONS)
    if not (quoted and whole) or quoted == affirmed != whole:
        return False
    if _contains(whole, quoted) or "".join(quoted).startswith("".join(whole)):
        return True
    particulars = {word for word in quoted if not word.isalpha()}
    return particulars <= set(whole) and _is_close(quoted, whole) and not _differs_in_kind(quoted, whole)


def is_telling(quotation: str) -> bool:
    """A word or two may happen to fit a single lesson, which does not show that it was meant."""
    return len("".join(_said(quotation)).encode(errors="replace")) >= _SHORTEST_QUOTATION


@lru_cache(maxsize=512)
def _said(text: str) -> tuple[str, ...]:
    """Unlike search terms, these keep every negation, number and preposition, and a path is one word."""
    text = without_accents(unicodedata.normalize("NFKC", without_markup(text)).casefold())
    text = re.sub(r"n['’]t\b|\bnever\b|(?<=\bcan)not\b", " not", text)
    found = re.findall(r"[a-z0-9_]+(?:[./][a-z0-9_]+)*|[^\Wa-z0-9_]+|[<>=]+", text)
    return tuple(word for word in found if word not in _FILLER)


def _is_close(quoted: Sequence[str], whole: Sequence[str]) -> bool:
    from difflib import SequenceMatcher

    part, text = "".join(quoted), "".join(whole)
    matcher = SequenceMatcher(None, part, text, autojunk=False)
    runs = [block for block in matcher.get_matching_blocks() if block.size > 2]
    shared = sum(run.size for run in runs)
    abridged = shared >= 0.9 * len(part) and shared >= 0.4 * len(text)
    if not runs or not (abridged or matcher.ratio() >= _CLOSE):
        return False
    # A "not" after the quoted part, as in "cents, not floats", does not turn the quotation round.
    ends = zip(whole, accumulate(map(len, whole)), strict=True)
    covered = [word for word, end in ends if end - len(word) < runs[-1].b + runs[-1].size]
    return _is_negative(quoted) == _is_negative(covered if text.isascii() else whole)


def _differs_in_kind(one: Sequence[str], other: Sequence[str]) -> bool:
    """The same words in another order, or with another figure or an opposite."""
    difference = set(one) ^ set(other)
    opposites = (set(pair.split()) for pair in _OPPOSITES.split("|"))
    return (len(difference) <= 2 and all(map(_is_number, difference))) or difference in opposites


def _contains(whole: Sequence[str], part: Sequence[str]) -> bool:
    joined = "".join(part)
    if joined.isascii():
        return f" {' '.join(part)} " in f" {' '.join(whole)} "
    return joined in "".join(whole)


def _is_negative(said: Sequence[str]) -> bool:
    joined = "".join(said)
    return bool(
        _NEGATIONS.intersection(said) or (not joined.isascii() and re.search(_UNSPACED_NEGATION, joined))
    )


def _is_number(word: str) -> bool:
    return word[0].isdigit()


def _particulars(text: str) -> set[str]:
    return {*re.findall(r"\d+", text), *named_paths(text)}


def _overlap(first: str, second: str) -> float:
    one, other = _stems(first), _stems(second)
    return len(one & other) / max(1, len(one | other))


@lru_cache(maxsize=2048)
def _stems(text: str) -> frozenset[str]:
    return frozenset(words(text))
