"""Denies or asks before the few calls that cannot be undone."""

from typing import Literal

from swarmhooks.core.feature import BEFORE, Feature, Phase, Step
from swarmhooks.features.guard.settings import GUARD

Rules = dict[str, tuple[Literal["ask", "deny"], str]]
"""Each rule's decision, and its test, which takes a git command line or any command."""

GIT_RULES: Rules = {
    "force-push": ("deny", "swarmhooks.calls.destructive.force_push:forces"),
    "git-reset-hard": ("ask", "swarmhooks.calls.destructive.git_cleanup:resets_hard"),
    "git-clean": ("ask", "swarmhooks.calls.destructive.git_cleanup:cleans"),
    "git-discard": ("ask", "swarmhooks.calls.destructive.git_cleanup:discards"),
    "git-branch-delete": ("ask", "swarmhooks.calls.destructive.git_cleanup:deletes_unmerged_branch"),
    "git-stash-drop": ("ask", "swarmhooks.calls.destructive.git_cleanup:drops_stash"),
}
COMMAND_RULES: Rules = {
    "global-git-config": ("deny", "swarmhooks.features.guard.rules.global_config:writes_global_config"),
    "self-approval": ("deny", "swarmhooks.features.guard.rules.own_commands:approves"),
    "config-edit": ("ask", "swarmhooks.features.guard.rules.own_commands:uninstalls"),
    "rm-recursive": ("ask", "swarmhooks.calls.destructive.removal:removes_work"),
}
_CALL_RULES = ("print-token", "unanalysable", "protected-path", "protected-command", "protected-action")
RULES = (*GIT_RULES, *COMMAND_RULES, *_CALL_RULES, "other-checkout", "foreign-stash")

FEATURE = Feature(
    __name__,
    steps=(
        Step("guard", Phase.DECIDE, BEFORE, "hook", RULES, guarding=True, needs_trust=True),
        Step("guard", Phase.RECHECK, BEFORE, "hook:recheck", guarding=True),
        Step("consent", Phase.SETTLE, BEFORE, "consent", required=True, guarding=True),
    ),
    settings=(GUARD,),
    commands={"guard": "cli"},
)
