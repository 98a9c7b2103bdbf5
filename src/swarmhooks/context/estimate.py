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
# Letters of these scripts are one token each at most; elsewhere a character can cost all its bytes.
_ONE_TOKEN = re.compile("[а-яё\u03b1-\u03c9\u05d0-\u05ea\u0627-\u063a\u0641-\u064a‘’“”–—…、。，]")
_TWO_TOKENS = re.compile("[\u0900-\u0e7f\u10d0-\u10ff\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")


def estimate_tokens(text: str) -> int:
    return ceil(sum(map(_cost, _PIECE.findall(text))))


@lru_cache(maxsize=8192)
def _cost(piece: str) -> float:
    if not piece.isascii():
        if _ONE_TOKEN.match(piece):
            return 1
        return 2 if _TWO_TOKENS.match(piece) else len(piece.encode(errors="surrogatepass"))
    word = piece.lstrip(" ")
    if not word.isalpha() or (word.lower() in _ENGLISH_WORDS and not word.isupper()):
        return 1
    if word.isupper():
        return min(len(piece), 0.5 + 0.7 * len(word))
    lower = word.lower()
    strange = sum(lower[index : index + 2] not in _ENGLISH_PAIRS for index in range(len(word) - 1))
    per_letter = 0.25 if len(word) <= 12 else 0.5
    return min(len(piece), 0.6 + per_letter * len(word) + 0.7 * strange + 0.4 * (word != lower))
