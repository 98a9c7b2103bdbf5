"""Ranks a few texts held in memory by their words, and by their meaning where that is ready."""

from collections.abc import Sequence

from swarmhooks.core.meaning.corpus import corpus_of
from swarmhooks.core.scope import Scope
from swarmhooks.system.worker import is_long_lived
from swarmhooks.text.relevance import relevance

COMMAND_SECONDS = 120.0


def patience(scope: Scope) -> float:
    """`swarmhooks context` waits for the model, to show what the resident process would say."""
    return COMMAND_SECONDS if scope.preview and not is_long_lived() else 0


def rank(scope: Scope, name: str, query: str, texts: tuple[str, ...]) -> Sequence[float]:
    """0 to 1 for each text, where 0 is irrelevant. `name` is that of the set of texts."""
    if corpus := corpus_of(scope.project, name):
        corpus.update(texts, lambda: {text: text for text in texts}, wait=patience(scope))
    closeness = corpus.closeness(query) if corpus and query.strip() else None
    return relevance(query, texts, tuple(map(closeness.of, texts)) if closeness else None)
