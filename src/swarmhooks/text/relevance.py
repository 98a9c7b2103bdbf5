"""Ranks a few texts held in memory, such as decisions, the way lessons are ranked."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from swarmhooks.text.ranking import Query
from swarmhooks.text.terms import terms


@lru_cache(maxsize=16)
def relevance(
    query: str, texts: tuple[str, ...], cosines: tuple[float | None, ...] | None = None
) -> Sequence[float]:
    """0 to 1 for each text, where 0 is irrelevant."""
    if not texts or not query.strip():
        return [0.0] * len(texts)
    analysed, frequencies = _analyse(texts)
    parsed = Query.parse(query, len(texts), lambda wanted: {term: frequencies[term] for term in wanted})
    return parsed.relevance(analysed, cosines)


@lru_cache(maxsize=8)
def _analyse(texts: tuple[str, ...]) -> tuple[list[list[str]], Counter[str]]:
    analysed = [terms(text) for text in texts]
    return analysed, Counter(term for text_terms in analysed for term in set(text_terms))
