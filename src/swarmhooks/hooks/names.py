"""Every built-in name that `disable` takes."""

from swarmhooks.analysis.slop.findings import RULES as SLOP_RULES
from swarmhooks.config.guard import GUARD_RULES
from swarmhooks.hooks import CLOSING, OPENING

RULES_OF_HOOK = {
    "contract": ("runtime-contract",),
    "guard": GUARD_RULES,
    "adversarial": ("same-model",),
    "delegation": ("delegation-size", "delegation-batch"),
    "pressure": ("context-pressure",),
    "curator": (
        "lesson-length",
        "lesson-quarantined",
        "lesson-contradiction",
        "retract-ambiguous",
        "retract-unmatched",
    ),
    "enhancer": ("upkeep", "reminder"),
    "lessons": ("lesson-wanted", "lesson-withdrawn"),
    "sharing": ("stale-file",),
    "slop": tuple(SLOP_RULES),
    "dark_matter": ("missed-partner", "dark-matter"),
    "bus": ("bus-unreachable",),
}
SWITCHES = frozenset(
    name
    for step in (*OPENING, *CLOSING)
    if not step.required
    for name in (step.name, *RULES_OF_HOOK.get(step.name, ()))
)
