"""Hooks declared in files: Open Agent Harness definitions, and plugins' hooks.json."""

from swarmhooks.core.feature import EVERY, Feature, Phase, Step
from swarmhooks.features.declared.settings import DECLARED

FEATURE = Feature(
    steps=(Step("declared", Phase.EXTEND, EVERY, "swarmhooks.features.declared.hook:run", needs_trust=True),),
    settings=(DECLARED,),
    checks=("swarmhooks.features.declared.checks:declared",),
    declared_names="swarmhooks.features.declared.checks:names",
)
