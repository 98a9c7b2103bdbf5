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
            "swarmhooks.hooks.contract:run",
            ("runtime-contract",),
            needs_trust=True,
        ),
        Step(
            "bus",
            Phase.RECHECK,
            BEFORE | PROMPT,
            "swarmhooks.hooks.bus:run",
            ("bus-unreachable",),
            needs_trust=True,
        ),
        Step("evidence", Phase.RECORD, EVERY, "swarmhooks.hooks.evidence:run", needs_trust=True),
    ),
    settings=(EVIDENCE,),
    commands={"log": "swarmhooks.cli.log", "contract": "swarmhooks.cli.contract"},
)
