"""What a project may not do until its user trusts it."""

from swarmhooks.config.guard import GUARD_RULES
from swarmhooks.config.validation import Layer

PRIVILEGED = ("lint", "declared", "evidence")
"""Sections that start a command, send a request or change what is recorded."""
_CHECKS = frozenset(
    {"guard", "declared", "bus", "bus-unreachable", "contract", "runtime-contract", "evidence", *GUARD_RULES}
)
_REVIEW_CHECKS = frozenset({"adversarial", "same-model"})


def split(project: Layer, user: Layer) -> tuple[Layer, Layer]:
    """A project's settings as those that anyone may set, and those that need trust."""
    gated = user.get("adversarial", {}).get("policy") == "gate"
    sections = (*PRIVILEGED, "adversarial") if gated else PRIVILEGED
    checks = _CHECKS | _REVIEW_CHECKS if gated else _CHECKS
    held = {key: value for key, value in project.items() if key in sections and value}
    free = {key: value for key, value in project.items() if key not in sections}
    if switched_off := [name for name in project.get("disable", ()) if name in checks]:
        held["disable"] = switched_off
        free["disable"] = [name for name in project["disable"] if name not in checks]
    on_error = [layer.get("guard", {}).get("on_error") for layer in (user, project)]
    if on_error == ["deny", "continue"]:
        held["guard"] = {"on_error": "continue"}
        free["guard"] = {**project["guard"], "on_error": "deny"}
    return free, held
