"""Hooks declared in files: Open Agent Harness definitions, and plugins' hooks.json."""

from swarmhooks.core.feature import EVERY, Feature, Phase, Step
from swarmhooks.features.declared.settings import DECLARED

FEATURE = Feature(
    __name__,
    steps=(Step("declared", Phase.EXTEND, EVERY, "hook", needs_trust=True),),
    settings=(DECLARED,),
    checks=("checks:declared",),
    declared_names="checks:names",
)
