"""A token count without a vocabulary. It errs high, by less on English than on anything else."""

import re
from functools import lru_cache
from math import ceil

_PIECE = re.compile(r" ?[A-Z]?[a-z]+| ?[A-Z]+(?![a-z])|[0-9]{1,3}| {2,8}| ?[!-/:-@\[-`{-~]|.", re.DOTALL)
_PAIRS = """
    ab ac ad ag ai al am an ap ar as at au av ay ba be bi bl bo br bu by ca cc ce ch ci ck cl co cr ct
    cu da dd de di do ds du ea ec ed ee ef el em en ep eq er es et ev ew ex fa fe ff fi fl fo fr fu ge
    gh gi go gr gs ha he hi ho hr ht ia ib ic id ie if ig il im in io ir is it iv ke la ld le li ll lo
    ls lt lu ly ma mb me mi mm mo mp mu na nc nd ne ng ni no ns nt oc od of og ol om on oo op or os ot
    ou ov ow pa pe pi pl po pp pr pt pu qu ra rc rd re rg ri rk rm rn ro rr rs rt ru ry sa sc se sh si
    sk so sp ss st su ta te th ti to tr ts tt tu ty ua uc ud ue ui ul um un up ur us ut va ve vi wa we
    wh wi wo xt yo ys
"""
_ENGLISH_PAIRS = frozenset(_PAIRS.split())
_WORDS = """
    a about after all also an and any are as at be because been before but by can do does each every
    file first for from has have how if in into is it its keep make more must never new no not of on
    once one only or other our should so some task test than that the their them then there these they
    this to up use was we were what when where which while will with without would you your
"""
_ENGLISH_WORDS = frozenset(_WORDS.split())
_ENGLISH_ENDINGS = tuple(
    "tion tions sion sions ment ments ing ly ed ity ance ence able ous ive ure ates ness".split()
)
# Tokens for each character at worst. In any other script, a character can cost all its bytes.
_SCRIPT_COSTS = (
    (re.compile("[а-яё\u03b1-\u03c9\u05d0-\u05ea\u0627-\u063a\u0641-\u064a‘’“”–—…、。，]"), 1),
    (re.compile("[\u0900-\u0e7f\u10d0-\u10ff\u3040-\u30ff]"), 2),
    (re.compile("[\u4e00-\u9fff]"), 2.2),
    (re.compile("[\uac00-\ud7a3]"), 2.5),
)


def estimate_tokens(text: str) -> int:
    return ceil(sum(map(_cost, _PIECE.findall(text))))


@lru_cache(maxsize=8192)
def _cost(piece: str) -> float:
    if not piece.isascii():
        costs = (cost for script, cost in _SCRIPT_COSTS if script.match(piece))
        return next(costs, len(piece.encode(errors="surrogatepass")))
    word = piece.lstrip(" ")
    lower = word.lower()
    if not word.isalpha() or (lower in _ENGLISH_WORDS and not word.isupper()):
        return 1
    if word.isupper():
        return min(len(piece), 0.5 + 0.7 * len(word))
    # The vocabulary is mostly English: it splits a word about once for each pair that English lacks.
    strange = sum(lower[index : index + 2] not in _ENGLISH_PAIRS for index in range(len(word) - 1))
    if word == piece or len(word) > 15:
        per_letter = 0.35 if len(word) <= 8 else 0.55
    else:
        per_letter = 0.1 if strange < 2 and lower.endswith(_ENGLISH_ENDINGS) else 0.23
    return min(len(piece), 0.5 + per_letter * len(word) + 0.7 * strange + 0.4 * (word != lower))
