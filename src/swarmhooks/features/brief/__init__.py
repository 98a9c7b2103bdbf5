"""Says where the work stands: in a brief, in updates, and to the summariser."""

from swarmhooks.core.feature import AFTER, PROMPT, TELLING, Feature, Phase, Step
from swarmhooks.events import Kind
from swarmhooks.features.brief.settings import PRESSURE

_REQUESTS = AFTER | PROMPT | {Kind.MESSAGES_TRANSFORM, Kind.SYSTEM_TRANSFORM, Kind.MODEL_REPLY}
_COMPACTING = frozenset({Kind.COMPACTING})

FEATURE = Feature(
    steps=(
        Step(
            "pressure",
            Phase.ADVISE,
            _REQUESTS,
            "swarmhooks.features.brief.pressure:run",
            ("context-pressure",),
        ),
        Step(
            "enhancer",
            Phase.ADVISE,
            TELLING,
            "swarmhooks.features.brief.enhancer:run",
            ("upkeep", "reminder"),
            previewed=True,
        ),
        Step("handoff", Phase.ADVISE, TELLING, "swarmhooks.features.brief.handoff:run", previewed=True),
        Step("decisions", Phase.ADVISE, TELLING, "swarmhooks.features.brief.decisions:run", previewed=True),
        Step(
            "compaction",
            Phase.ADVISE,
            _COMPACTING,
            "swarmhooks.features.brief.compaction:run",
            previewed=True,
        ),
    ),
    settings=(PRESSURE,),
    commands={"handoff": "swarmhooks.features.brief.cli"},
)
