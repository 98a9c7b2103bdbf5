"""What happened, in the open AgentHook format: the chained log, the runtime contract and the bus."""

from swarmhooks.core.feature import BEFORE, EVERY, PROMPT, STARTS, Feature, Phase, Step
from swarmhooks.features.evidence.settings import EVIDENCE

FEATURE = Feature(
    steps=(
        # A broken contract is the reason given, whatever else would stop the call.
        Step(
            "contract",
            Phase.OBSERVE,
            STARTS | BEFORE | PROMPT,
            "swarmhooks.features.evidence.contract_hook:run",
            ("runtime-contract",),
            needs_trust=True,
        ),
        Step(
            "bus",
            Phase.RECHECK,
            BEFORE | PROMPT,
            "swarmhooks.features.evidence.bus_hook:run",
            ("bus-unreachable",),
            needs_trust=True,
        ),
        Step("evidence", Phase.RECORD, EVERY, "swarmhooks.features.evidence.hook:run", needs_trust=True),
    ),
    settings=(EVIDENCE,),
    commands={
        "log": "swarmhooks.features.evidence.log_cli",
        "contract": "swarmhooks.features.evidence.contract_cli",
    },
)
