"""Collects what the project has learned, and tells it to the agents that it concerns."""

from swarmhooks.core.feature import AFTER, BEFORE, ENDS, PROMPT, TELLING, Feature, Phase, Step
from swarmhooks.events import Kind
from swarmhooks.features.lessons.settings import LESSONS

_CURATING = TELLING | BEFORE | ENDS | {Kind.COMPACTING}
_CURATOR_RULES = (
    "lesson-length",
    "lesson-quarantined",
    "lesson-contradiction",
    "retract-ambiguous",
    "retract-unmatched",
)
_RULES = ("lesson-wanted", "lesson-withdrawn")

FEATURE = Feature(
    __name__,
    steps=(
        Step("learning", Phase.OBSERVE, PROMPT | BEFORE | AFTER, "learned.learning"),
        Step("user-rule", Phase.DECIDE, BEFORE | AFTER, "learned.asking", needs_trust=True),
        # In this phase, so that its text opens the brief.
        Step("lessons", Phase.DECIDE, TELLING, "learned.telling", previewed=True),
        Step("curator", Phase.ADVISE, _CURATING, "curator", _CURATOR_RULES),
        Step("lessons", Phase.ADVISE, TELLING, "hook", _RULES, previewed=True),
    ),
    settings=(LESSONS,),
    checks=(
        "checks:lessons",
        "store.meaning:check",
    ),
    commands={"lessons": "cli"},
)
