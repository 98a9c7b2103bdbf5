"""A few rules for each language that the agent works in."""

from swarmhooks.core.feature import TELLING, Feature, Phase, Step

FEATURE = Feature(__name__, steps=(Step("languages", Phase.ADVISE, TELLING, "hook", previewed=True),))
