"""What agents hand to each other, and hear of each other."""

from swarmhooks.core.feature import AFTER, BEFORE, EVERY, PROMPT, STARTS, TELLING, Feature, Phase, Step
from swarmhooks.events import Kind
from swarmhooks.features.team.settings import ADVERSARIAL, DELEGATION

_DELEGATING = BEFORE | {Kind.MESSAGES_TRANSFORM}
_DELEGATION_RULES = ("delegation-size", "delegation-batch")

FEATURE = Feature(
    __name__,
    steps=(
        Step("claims", Phase.OBSERVE, STARTS | PROMPT | AFTER, "claims_by_prompt"),
        Step("adversarial", Phase.DECIDE, STARTS | BEFORE | PROMPT, "adversarial", ("same-model",)),
        Step("delegation", Phase.DECIDE, _DELEGATING, "delegation", _DELEGATION_RULES),
        Step("claim-news", Phase.ADVISE, EVERY, "claims", ("claim",), previewed=True),
        Step("verdicts", Phase.ADVISE, TELLING, "verdicts", previewed=True),
        Step("sharing", Phase.ADVISE, EVERY - {Kind.COMPACTING}, "sharing", ("stale-file",), previewed=True),
        Step("overlap", Phase.ADVISE, AFTER | PROMPT, "overlap"),
        Step("changed-interface", Phase.ADVISE, AFTER | PROMPT, "interfaces"),
    ),
    commands={
        "tasks": "claims_list",
        "claim": "claims_take",
        "release": "claims_release",
        "merge-driver": "merge_driver",
    },
    checks=("server_check:server",),
    settings=(ADVERSARIAL, DELEGATION),
)
