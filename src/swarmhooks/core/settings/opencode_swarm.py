"""The keys of opencode-swarm.json that we also have, as a layer of our own config."""

from typing import Any

from swarmhooks.core.settings.validation import Layer

KEYS = {
    "context_budget.max_injection_tokens": "context.max_injection_tokens",
    "context_budget.warn_threshold": "pressure.warn_threshold",
    "context_budget.critical_threshold": "pressure.critical_threshold",
    "context_budget.model_limits.default": "pressure.context_limit",
    "plan_cursor.lookahead_tasks": "plan.lookahead_tasks",
    "slop_detector.classThreshold": "slop.class_threshold",
    "slop_detector.commentStripThreshold": "slop.comment_strip_threshold",
    "slop_detector.diffLineThreshold": "slop.diff_line_threshold",
    "adversarial_detection.policy": "adversarial.policy",
    "adversarial_detection.pairs": "adversarial.pairs",
    "hooks.delegation_max_chars": "delegation.max_chars",
    "knowledge.max_inject_count": "lessons.max_inject_count",
}
_SWITCHES = {
    "hooks.system_enhancer": ["enhancer", "languages"],
    "hooks.compaction": ["compaction"],
    "hooks.delegation_gate": ["delegation"],
    "context_budget.enabled": ["pressure"],
    "slop_detector.enabled": ["slop"],
    "adversarial_detection.enabled": ["adversarial"],
    "knowledge.enabled": ["curator", "lessons"],
}


def translate(theirs: Any) -> Layer:
    layer: Layer = {}
    for their_key, our_key in KEYS.items():
        if (value := _lookup(theirs, their_key)) is not None:
            section, key = our_key.split(".")
            layer.setdefault(section, {})[key] = value
    if off := [name for key, names in _SWITCHES.items() if _lookup(theirs, key) is False for name in names]:
        layer["disable"] = off
    # The top-level agents outrank every swarm's, and an earlier swarm outranks a later one.
    for owner in reversed([theirs, *_table(theirs, "swarms").values()]):
        for role, agent in _table(owner, "agents").items():
            if model := _lookup(agent, "model"):
                layer.setdefault("models", {})[role] = model
    return layer


def _table(data: Any, key: str) -> dict[str, Any]:
    value = _lookup(data, key)
    return value if isinstance(value, dict) else {}


def _lookup(data: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data
