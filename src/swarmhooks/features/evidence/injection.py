"""What the model was told at an event, and what that cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from swarmhooks.core.envelope import Record, present
from swarmhooks.core.state import WINDOW, Key
from swarmhooks.features.evidence.entry import Entry
from swarmhooks.features.evidence.redaction import INJECTED, fingerprint, label, sentence, storable

if TYPE_CHECKING:
    from swarmhooks.core.delivery.budget import Item

MAX_ITEMS = 200

_BRIEF_TOKENS = Key("evidence.brief_tokens", int, WINDOW, __name__)


def describe_injection(entry: Entry) -> None:
    """Adds the account to the event's record, and the text to one of its own."""
    scope = entry.scope
    text, delivery = scope.outcome.context, scope.delivery
    if not text:
        return
    injected = entry.metadata["injected"] = fingerprint(text)
    if delivery is None:
        # A system prompt repeats its brief with every request, and the log has the text already.
        injected |= present(tokens=scope.session.state.find(_BRIEF_TOKENS), repeated=True)
        return
    items: list[Record] = [
        present(
            kind=label(item.candidate.kind),
            **_about_warning(item),
            tokens=delivery.counter.count_cheaply(item.text) if item.included else 0,
            fate=item.fate,
        )
        for item in sorted(delivery.items, key=lambda item: not item.included)[:MAX_ITEMS]
    ]
    tokens = delivery.tokens
    injected |= {"tokens": tokens, "budget": delivery.budget, "brief": delivery.is_brief, "items": items}
    if delivery.is_brief:
        scope.session.state[_BRIEF_TOKENS] = tokens
    told = {"authority": "none", "tokens": tokens, "brief": delivery.is_brief}
    entry.followers.append(("ContextInject", told | {"text": storable(text, INJECTED)}))


def _about_warning(item: Item) -> Record:
    rule, place = item.candidate.rule, item.candidate.place
    if not rule:
        return {}
    where = {"path": label(place.path), "line": place.line or None} if place else {}
    return {"rule": label(rule), "headline": sentence(item.text).partition("\n")[0] or None, **where}
