"""The core's own hooks, which open and close every event."""

from swarmhooks.core.feature import AFTER, BEFORE, ENDS, EVERY, PROMPT, STARTS, Feature, Phase, Step

FEATURE = Feature(
    steps=(
        Step(
            "progress",
            Phase.OBSERVE,
            EVERY,
            "swarmhooks.core.work.progress:run",
            previewed=True,
            required=True,
        ),
        Step(
            "edits", Phase.OBSERVE, STARTS | BEFORE | AFTER | ENDS | PROMPT, "swarmhooks.core.work.edits:run"
        ),
        Step("activity", Phase.OBSERVE, AFTER, "swarmhooks.core.work.activity:run"),
        Step(
            "delivery",
            Phase.DELIVER,
            EVERY,
            "swarmhooks.core.delivery.hook:run",
            previewed=True,
            required=True,
        ),
        Step("notices", Phase.DELIVER, EVERY, "swarmhooks.core.delivery.notices:run", required=True),
    )
)
