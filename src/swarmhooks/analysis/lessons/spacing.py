"""Whether two texts with the same letters divide them alike, into words and into clauses."""

import re
from itertools import pairwise

from swarmhooks.analysis.lessons.vocabulary import word_set
from swarmhooks.analysis.lessons.wording import NOT, Wording, clauses

# As `wording` spells them. Compounds that open or close with one of these are written both ways.
_PREFIXES = word_set("re pre post non un de co sub multi auto anti inter micro meta mono e web hard")
_HEADS = word_set("""
    up out in on off back over down around end file name base space check loader stamp zone case set list
    line point load flow box code log time store map tree path fix book side ware cycle bar chain source
""")
# With a hyphen after its prefix, each of these is another word.
_HOMOGRAPHS = word_set("""
    release released reform reformed restore restored reserve reserved resolve resolved replace replaced
    remark remarked represent repress refuse recollect recount repair repaired remove removed return relay
    recovered resorted recreation research recite redress refund reprove coop unionised
""")
# A pause before one of these only marks what the word says already.
_NEW_CLAUSE = word_set("and or but so then because if when unless not instead otherwise it they")


def words_agree(one: Wording, other: Wording) -> bool:
    """The word "front-end" is "frontend", but "in active" is not "inactive", nor "pg-dump" "pgdump"."""
    odd = {word for word in set(one.words) ^ set(other.words) if _is_spaced(word)}
    for split, closed in ((one, other), (other, one)):
        for start, end in pairwise(split.words):
            whole = start + end
            if whole in closed.words and whole not in _HOMOGRAPHS and (start in _PREFIXES or end in _HEADS):
                odd -= {start, end, whole}
    return not odd


def pauses_agree(one: Wording, other: Wording, openers: frozenset[str]) -> bool:
    """A comma may be left out where grammar implies it, as after a phrase that starts with an opener."""
    mine, theirs = clauses(one), clauses(other)
    extra = [(_unmatched(mine, theirs), mine), (_unmatched(theirs, mine), theirs)]
    if all(pauses for pauses, _ in extra):
        return False  # A comma that has moved takes a word to the other clause.
    return all(_is_implied(pause, parts, openers) for pauses, parts in extra for pause in pauses)


def _unmatched(mine: list[tuple[str, ...]], theirs: list[tuple[str, ...]]) -> set[tuple[str, str]]:
    """The pairs of words that only the first text parts."""
    paused = [{(left[-1], right[0]) for left, right in pairwise(parts)} for parts in (mine, theirs)]
    return (paused[0] - paused[1]) & {pair for clause in theirs for pair in pairwise(clause)}


def _is_implied(pause: tuple[str, str], parts: list[tuple[str, ...]], openers: frozenset[str]) -> bool:
    before, after = pause
    if before in (NOT, "no"):
        return False
    fronted = parts[0][0] in openers and pause == (parts[0][-1], parts[1][0])
    return fronted or after in _NEW_CLAUSE or not _is_spaced(before + after)


def _is_spaced(word: str) -> bool:
    """In the scripts from Devanagari on, spaces and commas are largely the writer's choice."""
    return not re.search("[^\0-\u08ff\u1e00-\u1fff]", word)
