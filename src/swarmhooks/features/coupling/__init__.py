"""Files that change together, as git's history and dark-matter.md show them."""

from swarmhooks.core.feature import AFTER, ENDS, PROMPT, Feature, Phase, Step
from swarmhooks.events import Kind
from swarmhooks.features.coupling.settings import DARK_MATTER

_KINDS = AFTER | PROMPT | ENDS | {Kind.SESSION_START, Kind.SYSTEM_TRANSFORM}
_RULES = ("missed-partner", "dark-matter")

FEATURE = Feature(
    __name__,
    steps=(Step("dark_matter", Phase.ADVISE, _KINDS, "hook", _RULES),),
    settings=(DARK_MATTER,),
    commands={"coupling": "cli"},
)
