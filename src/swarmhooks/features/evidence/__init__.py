"""What happened, in the open AgentHook format: the chained log, the runtime contract and the bus."""

from swarmhooks.core.feature import BEFORE, EVERY, PROMPT, STARTS, Feature, Phase, Step
from swarmhooks.features.evidence.settings import EVIDENCE

FEATURE = Feature(
    __name__,
    steps=(
        # A broken contract is the reason given, whatever else would stop the call.
        Step(
            "contract",
            Phase.OBSERVE,
            STARTS | BEFORE | PROMPT,
            "contract_hook",
            ("runtime-contract",),
            needs_trust=True,
        ),
        Step("bus", Phase.RECHECK, BEFORE | PROMPT, "bus_hook", ("bus-unreachable",), needs_trust=True),
        Step("evidence", Phase.RECORD, EVERY, "hook", needs_trust=True),
    ),
    settings=(EVIDENCE,),
    commands={"log": "log_cli", "contract": "contract_cli"},
)
