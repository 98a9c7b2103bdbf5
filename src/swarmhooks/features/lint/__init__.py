"""Runs the user's linters after an edit."""

from swarmhooks.core.feature import AFTER, BEFORE, Feature, Phase, Step
from swarmhooks.features.lint.settings import LINT

FEATURE = Feature(__name__, steps=(Step("lint", Phase.ADVISE, BEFORE | AFTER, "hook"),), settings=(LINT,))
