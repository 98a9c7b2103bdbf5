"""Says where the work stands: in a brief, in updates, and to the summariser."""

from swarmhooks.core.feature import AFTER, PROMPT, TELLING, Feature, Phase, Step
from swarmhooks.events import Kind
from swarmhooks.features.brief.settings import PRESSURE

_REQUESTS = AFTER | PROMPT | {Kind.MESSAGES_TRANSFORM, Kind.SYSTEM_TRANSFORM, Kind.MODEL_REPLY}
_COMPACTING = frozenset({Kind.COMPACTING})

FEATURE = Feature(
    steps=(
        Step("pressure", Phase.ADVISE, _REQUESTS, "swarmhooks.hooks.pressure:run", ("context-pressure",)),
        Step(
            "enhancer",
            Phase.ADVISE,
            TELLING,
            "swarmhooks.hooks.enhancer:run",
            ("upkeep", "reminder"),
            previewed=True,
        ),
        Step("handoff", Phase.ADVISE, TELLING, "swarmhooks.hooks.handoff:run", previewed=True),
        Step("decisions", Phase.ADVISE, TELLING, "swarmhooks.hooks.decisions:run", previewed=True),
        Step("compaction", Phase.ADVISE, _COMPACTING, "swarmhooks.hooks.compaction:run", previewed=True),
    ),
    settings=(PRESSURE,),
    commands={"handoff": "swarmhooks.cli.handoff"},
)
