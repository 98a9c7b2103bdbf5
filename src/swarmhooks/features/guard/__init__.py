"""Denies or asks before the few calls that cannot be undone."""

from swarmhooks.calls.destructive import FAMILIES
from swarmhooks.core.feature import AFTER, BEFORE, Feature, Phase, Step
from swarmhooks.features.guard.settings import GUARD

_OTHER_RULES = """lease-push read-secret print-token global-git-config self-approval config-edit
    other-checkout foreign-stash unanalysable protected-path protected-command protected-action"""
RULES = tuple(" ".join((*FAMILIES.values(), _OTHER_RULES)).split())

FEATURE = Feature(
    __name__,
    steps=(
        Step("guard", Phase.DECIDE, BEFORE, "hook", RULES, guarding=True, needs_trust=True),
        Step("guard", Phase.RECHECK, BEFORE, "hook:recheck", guarding=True),
        Step("created", Phase.OBSERVE, BEFORE | AFTER, "created"),
        Step("guard", Phase.OBSERVE, AFTER, "memory"),
        Step("consent", Phase.SETTLE, BEFORE, "consent", required=True, guarding=True),
    ),
    settings=(GUARD,),
    checks=("written_rules:unenforced",),
    commands={"guard": "cli"},
)
