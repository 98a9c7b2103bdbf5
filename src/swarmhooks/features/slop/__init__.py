"""Warns about a careless edit."""

from swarmhooks.core.feature import AFTER, ENDS, PROMPT, Feature, Phase, Step
from swarmhooks.features.slop.settings import SLOP

SIZE_RULES = {
    "too-many-classes": "The change adds many classes.",
    "comments-stripped": "The change removes comments and leaves the logic as it was.",
    "oversized-diff": "The change is too large to review easily.",
}
# Each has a module of its name in rules/.
FILE_RULES = {
    "elided-code": "Real code was replaced by a comment that stands for it.",
    "placeholder": "A concrete function is only a to-do, a not-implemented error or an admitted dummy.",
    "swallowed-error": "A broad catch does nothing and gives no reason.",
    "weakened-test": "A test is skipped without a reason, lost its assertions or asserts nothing.",
    "silenced-check": "A blanket lint or type suppression has neither code nor reason.",
    "narrating-comment": "Several new comments restate the code or narrate the change.",
    "unused-import": "An import lost its last use.",
    "syntax-error": "A file that parsed before no longer does.",
}
_PROJECT_RULES = {
    "duplicate-function": "A new function already exists under other names.",
    "dead-export": "A new export is still unused when its task is ticked.",
}
RULES = SIZE_RULES | FILE_RULES | _PROJECT_RULES

FEATURE = Feature(
    __name__,
    steps=(Step("slop", Phase.ADVISE, AFTER | PROMPT | ENDS, "hook", tuple(RULES)),),
    settings=(SLOP,),
    commands={"check": "cli"},
)
