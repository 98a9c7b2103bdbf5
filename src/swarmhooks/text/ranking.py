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
# With a sentence model, shared words add to a text's cosine, and the sum must reach a floor of its own.
_CLOSE_ENOUGH = 0.315
_WORDS_WEIGHT = 0.07
_MOST_WORDS = 3.0
# In floors. Words this telling, such as a file's name, count whatever the model thinks.
_TELLING_WORDS = 2.0
_SHARE_OF_CLOSEST = 0.65

Frequencies = Callable[[Collection[str]], Mapping[str, int]]


@dataclass(frozen=True)
class Query:
    weights: Mapping[str, float]
    """Of the terms that occur in the corpus."""
    frequencies: Mapping[str, int]
    sources: Mapping[str, frozenset[str]]
    """The query's own words behind each subject."""
    floor: float
    is_keyword: bool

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
        if is_keyword := bool(wanted and is_lone_keyword(text)):
            floor = min(floor, weights.get(wanted[0], floor))
        return cls(weights, frequencies, sources, floor, is_keyword)

    def relevance(
        self, texts: Sequence[Sequence[str]], cosines: Sequence[float | None] | None = None
    ) -> list[float]:
        """0 to 1 for each text's terms, where 0 is irrelevant. One with no cosine goes by its words."""
        matches = [self._match(text_terms) for text_terms in texts]
        by_words = _to_relevance([score if evidence >= self.floor else 0 for score, evidence in matches])
        if cosines is None:
            return by_words
        sums = []
        for (score, _), worded, cosine in zip(matches, by_words, cosines, strict=True):
            words = min(score / self.floor, _MOST_WORDS) if self.floor else 0
            if worded and (cosine is None or words >= _TELLING_WORDS or self.is_keyword):
                sums.append((max(cosine or 0, _CLOSE_ENOUGH) + _WORDS_WEIGHT * words, True))
            else:
                sums.append((0 if cosine is None else cosine + _WORDS_WEIGHT * words, False))
        least = max(_CLOSE_ENOUGH, _SHARE_OF_CLOSEST * max((total for total, _ in sums), default=0))
        return [min(total, 0.95) if sure or total >= least else 0.0 for total, sure in sums]

    def _match(self, text_terms: Sequence[str]) -> tuple[float, float]:
        """The score, and the evidence that is held against the floor."""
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
        return score, evidence


def _to_relevance(scores: Sequence[float]) -> list[float]:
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
