"""A few rules for each language that the agent works in."""

from swarmhooks.core.feature import TELLING, Feature, Phase, Step

FEATURE = Feature(
    steps=(Step("languages", Phase.ADVISE, TELLING, "swarmhooks.hooks.languages:run", previewed=True),)
)
