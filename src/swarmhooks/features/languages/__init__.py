"""A few rules for each language that the agent works in."""

from swarmhooks.core.feature import TELLING, Feature, Phase, Step

FEATURE = Feature(
    steps=(
        Step("languages", Phase.ADVISE, TELLING, "swarmhooks.features.languages.hook:run", previewed=True),
    )
)
