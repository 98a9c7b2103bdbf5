"""Where the injected tokens went."""

from collections import Counter
from dataclasses import dataclass, field

from swarmhooks.core.envelope import Record
from swarmhooks.report.moments import count, items_of, label

MAX_KINDS = 50


@dataclass
class Spending:
    sent: int = 0
    deliveries: int = 0
    largest: int = 0
    repeated: int = 0
    """Briefs that a system prompt carried again, which cost nothing where the prompt is cached."""
    shortened: int = 0
    by_kind: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    """Items that did not fit, by kind."""

    def add(self, injected: Record) -> None:
        tokens = count(injected.get("tokens"))
        if injected.get("repeated"):
            self.repeated += tokens
            return
        self.sent += tokens
        self.deliveries += 1
        self.largest = max(self.largest, tokens)
        for item in items_of(injected):
            if item.get("fate") == "dropped":
                _tally(self.dropped, item, 1)
                continue
            # Items are counted one by one, and their sum can pass the count of the whole.
            share = min(count(item.get("tokens")), tokens)
            tokens -= share
            _tally(self.by_kind, item, share)
            self.shortened += item.get("fate") in ("short", "cut")
        if tokens:
            self.by_kind["framing"] += tokens


def _tally(counter: Counter[str], item: Record, amount: int) -> None:
    kind = label(item.get("kind"))
    counter[kind if kind in counter or len(counter) < MAX_KINDS else "other"] += amount
