"""Done means checked: says so when a task or a turn ends on a failing check, or on none."""

from swarmhooks.core.feature import AFTER, Feature, Phase, Step
from swarmhooks.events import FAILING_CHECK, UNCHECKED_WORK, Kind
from swarmhooks.features.checks.settings import CHECKS

FEATURE = Feature(
    __name__,
    steps=(Step("checks", Phase.ADVISE, AFTER | {Kind.RUN_END}, "hook", (FAILING_CHECK, UNCHECKED_WORK)),),
    settings=(CHECKS,),
)
