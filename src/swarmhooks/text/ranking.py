"""BM25 with a floor: a text that shares too little with the query is left out, whatever its rank."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from swarmhooks.text.terms import (
    PAIR,
    SUBJECT,
    is_common,
    is_everyday,
    is_fragment,
    is_lone_keyword,
    subjects_of,
    terms,
)

MAX_QUERY_CHARACTERS = 2000
MAX_QUERY_TERMS = 200

_COMMON_WEIGHT = 0.25
_AMBIGUOUS_WEIGHT = 0.55
_PAIR_WEIGHT = 0.5
_SUBJECT_WEIGHT = 0.55
_K1, _B, _USUAL_LENGTH = 0.4, 0.3, 22
# Rarity is measured as if the store had at least this many texts, or in a store of one nothing is rare.
_SMALLEST_CORPUS = 100
# In units of one rare word shared. A long query meets more words by chance, so its floor is higher.
_FLOOR = 0.62
_SHORT_QUERY = 5.0
_SHARE_OF_BEST = 0.42

Frequencies = Callable[[Collection[str]], Mapping[str, int]]


@dataclass(frozen=True)
class Query:
    weights: Mapping[str, float]
    """Of the terms that occur in the corpus."""
    frequencies: Mapping[str, int]
    sources: Mapping[str, frozenset[str]]
    """The query's own words behind each subject."""
    floor: float

    @classmethod
    def parse(cls, text: str, corpus_size: int, count: Frequencies) -> "Query":
        wanted = list(dict.fromkeys(terms(text[:MAX_QUERY_CHARACTERS])))[:MAX_QUERY_TERMS]
        frequencies = {term: found for term, found in count(wanted).items() if found}
        size = max(corpus_size, _SMALLEST_CORPUS)
        weights = {term: _prior(term) * _rarity(found, size) for term, found in frequencies.items()}
        sources: dict[str, frozenset[str]] = {}
        for term in wanted:
            for subject in subjects_of(term):
                sources[subject] = sources.get(subject, frozenset()) | {term}
        length = sum(_prior(term) for term in wanted if PAIR not in term and SUBJECT not in term)
        floor = _FLOOR * max(1.0, length / _SHORT_QUERY) ** 0.5
        if wanted and is_lone_keyword(text):
            floor = min(floor, weights.get(wanted[0], floor))
        return cls(weights, frequencies, sources, floor)

    def score(self, text_terms: Sequence[str]) -> float:
        """0 below the floor."""
        shared = {term: text_terms.count(term) for term in sorted(self.weights.keys() & text_terms)}
        damping = _K1 * (1 - _B + _B * len(text_terms) / _USUAL_LENGTH)
        evidence = score = 0.0
        for term, count in shared.items():
            weight = self.weights[term]
            if sources := self.sources.get(term):
                # A subject speaks only for the query's words that the text does not have itself.
                missing = len(sources.difference(shared))
                others = count - sum(shared.get(source, 0) for source in sources)
                weight *= min(missing * (1 + others) / 2, 2.5) ** 0.7 if others > 0 else 0
            evidence += weight
            score += weight * count * (_K1 + 1) / (count + damping)
        return score if evidence >= self.floor else 0.0


def to_relevance(scores: Sequence[float]) -> list[float]:
    """0 to 1, with 0 for what is far behind the best."""
    least = max(scores, default=0) * _SHARE_OF_BEST
    return [score / (score + 2) if score >= least else 0.0 for score in scores]


def _prior(term: str) -> float:
    if term.startswith(SUBJECT):
        return _SUBJECT_WEIGHT
    if PAIR in term:
        return _PAIR_WEIGHT * max(0.6, *map(_prior, term.split(PAIR)))
    if is_common(term):
        return _COMMON_WEIGHT
    return _AMBIGUOUS_WEIGHT if is_everyday(term) or is_fragment(term) else 1.0


def _rarity(found: int, size: int) -> float:
    """Inverse document frequency, scaled so that one text in a hundred scores about 1."""
    return min(1.2, math.log(1 + (size - found + 0.5) / (found + 0.5)) / math.log(_SMALLEST_CORPUS / 1.5))
