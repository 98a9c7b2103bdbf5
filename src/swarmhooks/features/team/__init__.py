"""What agents hand to each other, and hear of each other."""

from swarmhooks.core.feature import AFTER, BEFORE, ENDS, PROMPT, STARTS, TELLING, Feature, Phase, Step
from swarmhooks.events import Kind
from swarmhooks.features.team.settings import ADVERSARIAL, DELEGATION

_DELEGATING = BEFORE | {Kind.MESSAGES_TRANSFORM}
_DELEGATION_RULES = ("delegation-size", "delegation-batch")

FEATURE = Feature(
    __name__,
    steps=(
        Step("adversarial", Phase.DECIDE, STARTS | BEFORE | PROMPT, "adversarial", ("same-model",)),
        Step("delegation", Phase.DECIDE, _DELEGATING, "delegation", _DELEGATION_RULES),
        Step("sharing", Phase.ADVISE, TELLING | BEFORE | ENDS, "sharing", ("stale-file",), previewed=True),
        Step("overlap", Phase.ADVISE, AFTER | PROMPT, "overlap"),
        Step("changed-interface", Phase.ADVISE, AFTER | PROMPT, "interfaces"),
    ),
    commands={"merge-driver": "merge_driver"},
    settings=(ADVERSARIAL, DELEGATION),
)
