"""Whether two lessons say the same, say opposite things, or one quotes the other."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from swarmhooks.analysis.lessons.spacing import pauses_agree, words_agree
from swarmhooks.analysis.lessons.terms import without_accents, words
from swarmhooks.analysis.lessons.vocabulary import word_set
from swarmhooks.analysis.lessons.wording import Wording, wording

_CLOSE = 0.8
_SHORTEST_QUOTATION = 12
_SAME_SUBJECT = 0.6
_LONG_WORD = 9

# As `wording` spells them. A phrase that opens with one of these means the same at the front of the sentence.
_OPENERS = word_set("""
    before after when whenever while if unless until once in on at for during with without because since
    to under inside within by from every vor nach bei beim im wenn fur auf ante despue en cuando si para
    al avant apre dan pour sur em no na prima dopo перед после в на при если для
""")
_LINKS = frozenset({"and", "or", "but", "then", "und", "y", "et", "и"})
# In these languages a closing particle gives a phrase its role, wherever it stands.
_CLOSERS = r"(?:から|まで|必须|[をにはでがへ前后时中里]|에서|[에을를은는로])$"
_VERB = "[てしる]|하[고기]"
_NEGATIONS = word_set("""
    not no avoid nicht nie kein keine keinen ne jamai nao non mai не никогда нельзя لا नहीं
""")
_UNSPACED_NEGATION = "[勿不别没]|ない|ません|않|마세요|말 ?것|금지"
_ACRONYM = r"(?<![\w-])(?:[A-Z]{2,4}S|LA)(?![\w-])"
_NAME_BY_PLACE = (
    r"(?<=\bthe )[a-z0-9_-]+(?= (?:table|column|field|header|branch|folder|queue|bucket|script)\b)"
    r"|(?<=npm run )[a-z0-9_-]+"
    r"|(?:(?<=\buse )|(?<=\brun )|(?<=\binstall )|\b(?=(?:docker|git|npm|apt|pip|cargo)-))[a-z]+-[a-z0-9_-]+"
)
_OPPOSITES = (
    "before after|enable disable|enabled disabled|on off|allow deny|allow forbid|allow reject|accept reject"
    "|include exclude|true false|required optional|add remove|keep delete|use avoid|ascending descending"
    "|with without|safe unsafe|first last|sync async|min max|public private"
)


def fingerprint(text: str) -> str:
    """Equal for any two texts that `is_same`, so that a store finds them by look-up."""
    letters = "".join(sorted(wording(text).joined))
    return hashlib.blake2b(letters.encode(errors="replace"), digest_size=8).hexdigest()


def as_written(text: str) -> str:
    """Stricter than `is_same`: only markup, the case of plain words and a closing stop are left aside."""
    said = wording(text.replace("`", ""))
    return " ".join((said.typed.casefold().rstrip(".!。 "), *said.words, *sorted(said.literal)))


def is_same(first: str, second: str) -> bool:
    """Errs towards no: a repeat costs a line, while a wrong merge loses a lesson."""
    if first == second:
        return True
    one, other = wording(first), wording(second)
    if not one.words or sorted(one.joined) != sorted(other.joined):
        return False
    if not (words_agree(one, other) and pauses_agree(one, other, _OPENERS)):
        return False
    if one.signs != other.signs or not (_spellings_agree(one, other) and _spellings_agree(other, one)):
        return False
    return (
        one.joined == other.joined
        or other.joined in _reorderings(one.words)
        or one.joined in _reorderings(other.words)
    )


def contradicts(first: str, second: str) -> bool:
    """Likely, not certain: one subject with opposite advice, another figure, or its parts swapped."""
    if is_same(first, second):
        return False
    one, other = wording(first).words, wording(second).words
    if _is_negative(one) != _is_negative(other):
        return _overlap(first, second) >= _SAME_SUBJECT
    return _differs_in_kind(one, other)


def quotes(quotation: str, lesson: str) -> bool:
    """Part of the lesson, the lesson with a remark after it, or the lesson with a few words changed."""
    quoted, whole = wording(quotation), wording(lesson)
    affirmed = tuple(word for word in whole.words if word not in _NEGATIONS)
    if not (quoted.words and whole.words) or quoted.words == affirmed != whole.words:
        return False
    if _contains(whole.words, quoted.words) or quoted.joined.startswith(whole.joined):
        return True
    particulars = {word for word in quoted.words if not word.isalpha()}
    return (
        particulars <= set(whole.words)
        and _is_close(quoted, whole)
        and not _differs_in_kind(quoted.words, whole.words)
    )


def is_telling(quotation: str) -> bool:
    """A word or two may happen to fit a single lesson, which does not show that it was meant."""
    return len(wording(quotation).joined.encode(errors="replace")) >= _SHORTEST_QUOTATION


def _is_close(quoted: Wording, whole: Wording) -> bool:
    from difflib import SequenceMatcher

    matcher = SequenceMatcher(None, quoted.joined, whole.joined, autojunk=False)
    runs = [block for block in matcher.get_matching_blocks() if block.size > 2]
    shared = sum(run.size for run in runs)
    abridged = shared >= 0.9 * len(quoted.joined) and shared >= 0.4 * len(whole.joined)
    if not runs or not (abridged or matcher.ratio() >= _CLOSE):
        return False
    # A "not" after the quoted part, as in "cents, not floats", does not turn the quotation round.
    ends = zip(whole.words, accumulate(map(len, whole.words)), strict=True)
    covered = [word for word, end in ends if end - len(word) < runs[-1].b + runs[-1].size]
    return _is_negative(quoted.words) == _is_negative(covered if whole.joined.isascii() else whole.words)


def _differs_in_kind(one: Sequence[str], other: Sequence[str]) -> bool:
    """The same words in another order, or with another figure or an opposite."""
    difference = set(one) ^ set(other)
    opposites = (set(wording(pair).words) for pair in _OPPOSITES.split("|"))
    return (len(difference) <= 2 and all(map(_is_number, difference))) or difference in opposites


def _contains(whole: Sequence[str], part: Sequence[str]) -> bool:
    joined = "".join(part)
    if joined.isascii():
        return f" {' '.join(part)} " in f" {' '.join(whole)} "
    return joined in "".join(whole)


def _spellings_agree(one: Wording, other: Wording) -> bool:
    return all(agree(one, other) for agree in (_literals_agree, _code_agrees, _names_agree, _accents_agree))


def _names_agree(one: Wording, other: Wording) -> bool:
    """A name has no plural and no filler, even where it is not marked as code."""
    names = re.findall(_NAME_BY_PLACE, one.typed, re.IGNORECASE)
    names += () if one.typed.isupper() else re.findall(_ACRONYM, one.typed)
    return set(map(str.casefold, names)) <= set(re.findall(r"[a-z0-9_-]+", other.typed.casefold()))


def _code_agrees(one: Wording, other: Wording) -> bool:
    """In a code span every sign counts, though the other text need not mark it as code."""
    mine, theirs = (re.sub(r"\s|\(\)", "", text.typed).casefold() for text in (one, other))
    return all(span in theirs.replace("`", "") for span in re.findall(r"`([^`]*)`", mine))


def _literals_agree(one: Wording, other: Wording) -> bool:
    """`users` is not `user`, and Mb is not MB unless one text was typed all in one case."""
    one_case = any(
        "".join(text.spellings).islower() or "".join(text.spellings).isupper() for text in (one, other)
    )
    lowered = {token.casefold() for token in other.spellings}
    return all(
        token.casefold() in lowered and (one_case or (token.isalpha() and token.islower()))
        for token in one.literal - other.spellings
    )


def _accents_agree(one: Wording, other: Wording) -> bool:
    """Accents tell words apart, unless the other text was plainly typed without any."""
    mine, theirs = ({token.casefold().replace("ё", "е") for token in text.spellings} for text in (one, other))
    bare = set(map(without_accents, theirs))
    lost = [token for token in mine - theirs if token != without_accents(token) in bare]
    if not lost or bare != theirs:
        return not lost
    # One word alone may be another word, as "résumé" is, or by its last letter another tense.
    return len(lost) > 1 or (len(lost[0]) >= _LONG_WORD and lost[0][-1] == without_accents(lost[0][-1]))


def _reorderings(said: tuple[str, ...]) -> Iterator[str]:
    for start in (index for index, word in enumerate(said) if index and word in _OPENERS):
        # Moving a phrase past "and" would widen what it applies to.
        if not _LINKS.intersection(said[:start]) or said[start] in (
            "before",
            "after",
            "when",
            "if",
            "because",
        ):
            for end in range(start + 2, len(said) + 1):
                yield "".join(said[start:end] + said[:start] + said[end:])
    cuts = [
        0,
        *(index for index, word in enumerate(said, 1) if not word.isascii() and re.search(_CLOSERS, word)),
    ]
    for start, middle, end in zip(cuts, cuts[1:], cuts[2:], strict=False):
        # A verb in either phrase would make them steps, whose order matters.
        if not re.search(_VERB, "".join(said[start:end])):
            yield "".join(said[:start] + said[middle:end] + said[start:middle] + said[end:])


def _is_negative(said: Sequence[str]) -> bool:
    joined = "".join(said)
    return bool(
        _NEGATIONS.intersection(said) or (not joined.isascii() and re.search(_UNSPACED_NEGATION, joined))
    )


def _is_number(word: str) -> bool:
    return bool(re.fullmatch(r"<[-\d.:]+>", word))


def _overlap(first: str, second: str) -> float:
    one, other = set(words(first)), set(words(second))
    return len(one & other) / max(1, len(one | other))
