"""Hooks declared in files: Open Agent Harness definitions, and plugins' hooks.json."""

from swarmhooks.core.feature import EVERY, Feature, Phase, Step
from swarmhooks.features.declared.settings import DECLARED

FEATURE = Feature(
    steps=(Step("declared", Phase.EXTEND, EVERY, "swarmhooks.hooks.declared:run", needs_trust=True),),
    settings=(DECLARED,),
    checks=("swarmhooks.hosts.setup.declared_checks:declared",),
    declared_names="swarmhooks.hosts.setup.declared_checks:names",
)
