"""Turns text into search terms: stems, identifier and path parts, word pairs, subjects, and character
pairs for scripts written without spaces."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from swarmhooks.text import vocabulary

PAIR = "_"
SUBJECT = "~"

_HAN = "\u3400-\u9fff\u3005"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_HANGUL = "\uac00-\ud7a3"
_SOUTH_EAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_FIRST_UNSPACED = "\u0e00"
_HIRAGANA = ("\u3041", "\u309f")
# Chinese function words, which would otherwise pair up with their neighbours.
_CHINESE_GLUE = "必须|需要|不要|不能|可以|可能|应该|否则|因为|所以|如果|之前|之后|[的了和与或把被是在请]"
_PHRASAL = r"(?i)\b(opt|log|sign|roll|shut|back|check|fall|set|time)[ -](in|out|back|down|up)\b"
_ENDINGS = (
    ("ied", "ing", "ed"),
    ("isation", "ization", "ation", "acion", "ment", "ion", "ung", "ise", "ize", "ate", "ly", "er", "en"),
    ("is", "iz", "at", "ar", "ir", "or"),
)
_IRREGULAR = {
    "broken": "break",
    "broke": "break",
    "built": "build",
    "wrote": "write",
    "written": "write",
    "sent": "send",
    "ran": "run",
    "lost": "lose",
    "kept": "keep",
    "hung": "hang",
    "froze": "freeze",
    "frozen": "freeze",
    "hidden": "hide",
    "paid": "pay",
    "indices": "index",
    "children": "child",
}
_SHORTEST_STEM = (3, 4, 5)
_SLAVIC_ENDING = r"(?:[аяыи]ми|ого|ому|[аяыи]х|ов|ев|[аоея]м|ть|ся|[аеиоуыэюяйьії])+$"


def terms(text: str) -> list[str]:
    """With repeats. A pair holds `PAIR`, and a subject starts with `SUBJECT`."""
    found = []
    for run in _runs(text):
        found += run
        found += map(PAIR.join, pairwise(run))
    return found + [subject for term in found if PAIR not in term for subject in subjects_of(term)]


def words(text: str) -> list[str]:
    """The stems alone, in order."""
    return [word for run in _runs(text) for word in run]


@lru_cache(maxsize=20_000)
def subjects_of(term: str) -> tuple[str, ...]:
    return tuple(f"{SUBJECT}{number}" for number in dict.fromkeys(_lines_with(term, vocabulary.SUBJECTS)))


@lru_cache(maxsize=20_000)
def is_common(term: str) -> bool:
    return bool(_lines_with(term, vocabulary.COMMON_WORDS)) or (term.isdigit() and len(term) != 3)


@lru_cache(maxsize=20_000)
def is_everyday(term: str) -> bool:
    return bool(_lines_with(term, vocabulary.EVERYDAY_WORDS))


def is_lone_keyword(text: str) -> bool:
    """ "Settings" is worth looking up by itself, although its stem is that of "set"."""
    word = text.strip().lower()
    return word.isascii() and word.isalpha() and word not in vocabulary.REPLIES.split()


def is_english(text: str) -> bool:
    """Roughly. To a model that knows only English, any two texts in another language look alike."""
    found = re.findall(r"(?<![\w./-])[^\W\d_]+(?![\w/-]|\.\w)", text[:1000].casefold())
    english, other = _stop_words_by_language()
    letters = "".join(found)
    if len(letters.encode("ascii", "ignore")) < 0.8 * len(letters):
        return False
    return sum(word in other or not word.isascii() for word in found) <= sum(
        word in english for word in found
    )


@cache
def _stop_words_by_language() -> tuple[set[str], set[str]]:
    # "a" is a word in most of them.
    return set(vocabulary.ENGLISH_STOP_WORDS.split()) - {"a"}, set(vocabulary.OTHER_STOP_WORDS.split())


def is_fragment(term: str) -> bool:
    """Characters cut from unspaced text, which may straddle two words."""
    return term >= _FIRST_UNSPACED and not "\u30a1" <= term[0] <= "\u30fc"


def without_accents(text: str) -> str:
    """Only where marks are commonly left out: they tell words apart in kana and Indic scripts."""
    if text.isascii():
        return text
    bare = re.sub("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare)


def _runs(text: str) -> Iterator[list[str]]:
    """Stems that stand side by side; a pair never spans punctuation or a stop word."""
    text = re.sub(_PHRASAL, r"\1\2", unicodedata.normalize("NFKC", text))
    if not text.isascii():
        text = re.sub("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]", "", re.sub(_CHINESE_GLUE, ",", text))
    run: list[str] = []
    for piece in _pieces(text.isascii()).findall(text):
        for part in _parts(piece):
            if part:
                run.append(part)
            elif run:
                yield run
                run = []
    yield run


@cache
def _pieces(ascii_only: bool) -> re.Pattern[str]:
    # Wide character classes take milliseconds to compile, which most projects need never pay.
    if ascii_only:
        return re.compile(r"[A-Za-z0-9]+|[,;:()!?\n]|\. ")
    unspaced = (_HAN, _KATAKANA, _HANGUL, _SOUTH_EAST_ASIAN, "-".join(_HIRAGANA))
    scripts = "|".join(f"[{script}]+" for script in (*unspaced, _INDIC))
    return re.compile(rf"{scripts}|[^\W_{''.join(unspaced)}]+|[,;:()!?\n。、]|\. ")


@lru_cache(maxsize=20_000)
def _parts(piece: str) -> tuple[str, ...]:
    """An empty part is a break."""
    if not piece[0].isalnum() or _HIRAGANA[0] <= piece[0] <= _HIRAGANA[1]:
        return ("",)
    if re.match("[\u0e00-\u109f\u1780-\u17ff]", piece):
        return _slices(piece, 4)
    if "\u30a1" <= piece[0] <= "\u30fc":
        return _katakana(piece.rstrip("ー"))
    if "\uac00" <= piece[0] <= "\ud7a3":
        return _slices(
            re.sub("(?<=..)(?:에서|으로|하[기고는다지면세].*|[을를은는이가에의로와과도])$", "", piece), 2
        )
    if "\u3005" <= piece[0] <= "\u9fff":
        return _slices(piece, 2)
    humps = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", piece).split()
    stems = tuple(map(_content_stem, humps))
    # GitHub and github are one word, while rateCache is two.
    return (*stems, "", _content_stem(piece)) if len(humps) > 1 else stems


def _slices(piece: str, width: int) -> tuple[str, ...]:
    return tuple(piece[start : start + width] for start in range(len(piece) - width + 1)) or ("",)


def _katakana(word: str) -> tuple[str, ...]:
    """Loan words run together, so a long one is also known by its two ends."""
    return (word, "", word[:4], "", word[-4:]) if len(word) > 4 else (word,)


def _content_stem(word: str) -> str:
    word = without_accents(word.casefold())
    return "" if len(word) < 2 or word in _stop_words() else _stem(_IRREGULAR.get(word, word))


def _stem(word: str) -> str:
    """One light stemmer for every language, since a ten-word lesson does not say which it is in."""
    if not word.isalpha():
        return word
    if "\u0400" <= word[0] <= "\u04ff":
        return (word[:3] + re.sub(_SLAVIC_ENDING, "", word[3:]))[:6]
    if not word.isascii():
        return word.removeprefix("ال")[:5]
    word = _singular(word)
    for endings, shortest in zip(_ENDINGS, _SHORTEST_STEM, strict=True):
        fitting = (end for end in endings if word.endswith(end) and len(word) - len(end) >= shortest)
        word = word.removesuffix(next(fitting, ""))
    word = word[:3] + word[3:].rstrip("aeiouy" if len(word) > 4 else "eiy")
    return (word[:-1] if len(word) > 3 and word[-1] == word[-2] else word)[:9]


def _singular(word: str) -> str:
    """Comes first, so that a plural goes the same way as its singular from here."""
    if len(word) < 4 or word.endswith("ss"):
        return word
    word = re.sub(
        r"(?<=..)ies?$", "y", re.sub(r"(?:(?<=.tus)|(?<=[^aeiou][^aeiou]us)|(?<=ias))es$", "", word)
    )
    return word.removesuffix("s")


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(without_accents(vocabulary.ENGLISH_STOP_WORDS + vocabulary.OTHER_STOP_WORDS).split())


def _lines_with(stem: str, listed: str) -> tuple[int, ...]:
    """Stemming a whole list would cost a new process 20 ms, and a stem starts as its word does."""
    return tuple(number for number, word in _by_start(listed).get(stem[:3], ()) if _stem(word) == stem)


@cache
def _by_start(listed: str) -> dict[str, list[tuple[int, str]]]:
    starts: dict[str, list[tuple[int, str]]] = {}
    for number, line in enumerate(without_accents(listed).splitlines()):
        for word in line.split():
            starts.setdefault(word[:3], []).append((number, word))
    return starts
