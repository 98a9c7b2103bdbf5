"""Says where the work stands: in a brief, in updates, and to the summariser."""

from swarmhooks.core.feature import AFTER, PROMPT, TELLING, Feature, Phase, Step
from swarmhooks.events import Kind
from swarmhooks.features.brief.settings import PRESSURE

_REQUESTS = AFTER | PROMPT | {Kind.MESSAGES_TRANSFORM, Kind.SYSTEM_TRANSFORM, Kind.MODEL_REPLY}
_COMPACTING = frozenset({Kind.COMPACTING})

FEATURE = Feature(
    __name__,
    steps=(
        Step("restore", Phase.ADVISE, TELLING, "restoring", previewed=True),
        Step("pressure", Phase.ADVISE, _REQUESTS, "pressure", ("context-pressure",)),
        Step("enhancer", Phase.ADVISE, TELLING, "enhancer", ("upkeep", "reminder"), previewed=True),
        Step("handoff", Phase.ADVISE, TELLING | {Kind.SESSION_END}, "handoff", previewed=True),
        Step("decisions", Phase.ADVISE, TELLING, "decisions", previewed=True),
        Step("compaction", Phase.ADVISE, _COMPACTING, "compaction", previewed=True),
        Step("notes", Phase.ADVISE, TELLING | _COMPACTING, "written.hook", previewed=True),
    ),
    settings=(PRESSURE,),
    commands={"handoff": "cli"},
)
