"""The core's own hooks, which open and close every event."""

from swarmhooks.core.feature import AFTER, BEFORE, ENDS, EVERY, PROMPT, STARTS, Feature, Phase, Step
from swarmhooks.core.team.settings import TEAM
from swarmhooks.events import Kind

_REQUESTS = frozenset({Kind.SYSTEM_TRANSFORM, Kind.MESSAGES_TRANSFORM})

FEATURE = Feature(
    "swarmhooks.core",
    steps=(
        Step("presence", Phase.OBSERVE, EVERY, "team.presence", required=True),
        Step("progress", Phase.OBSERVE, EVERY, "work.progress", previewed=True, required=True),
        Step("edits", Phase.OBSERVE, STARTS | BEFORE | AFTER | ENDS | PROMPT, "work.edits"),
        Step("activity", Phase.OBSERVE, AFTER | PROMPT, "work.activity"),
        Step("record", Phase.OBSERVE, EVERY - BEFORE - _REQUESTS, "work.recording"),
        Step("leading", Phase.OBSERVE, AFTER | ENDS | PROMPT, "work.leading", required=True),
        Step("delivery", Phase.DELIVER, EVERY, "delivery.hook", previewed=True, required=True),
        Step("notices", Phase.DELIVER, EVERY, "delivery.notices", required=True),
    ),
    settings=(TEAM,),
)
