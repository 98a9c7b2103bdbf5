"""What a handler's output asks for."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from swarmhooks.events import Decision
from swarmhooks.features.declared.model import HandlerFailed, Hook

_PLUGIN_PATCHES = {
    "updatedInput": "tool_input",
    "modifiedArgs": "tool_input",
    "updatedToolOutput": "tool_output",
    "modifiedResult": "tool_output",
}


@dataclass(frozen=True)
class Answer:
    decision: Decision = "none"
    reason: str = ""
    context: tuple[str, ...] = ()
    notice: str = ""
    patch: Mapping[str, Any] = field(default_factory=dict)
    suppress: bool = False
    mistake: str = ""
    """Something its author meant to have an effect, which has none."""


def read_answer(hook: Hook, output: str) -> Answer:
    output = output.lstrip("\ufeff").strip()
    if not output:
        return Answer()
    fields = _object_in(output)
    if hook.dialect == "harness":
        if fields is None:
            raise HandlerFailed("its output is not a JSON object")
        return _harness_answer(fields, _specific(fields))
    if fields is None and output.startswith("{"):
        raise HandlerFailed("its output is not valid JSON")
    answer = Answer() if fields is None else _plugin_answer({**fields, **_specific(fields)})
    is_plain_text = answer == Answer() and not output.startswith("{")
    return Answer(context=(output,)) if is_plain_text else answer


def _object_in(output: str) -> dict[str, Any] | None:
    """Text around the object, such as a model's code fence, does no harm."""
    try:
        fields = json.loads(output[output.index("{") : output.rindex("}") + 1], parse_constant=lambda _: None)
        # Half a surrogate pair could not be passed on.
        return dict(json.loads(json.dumps(fields, ensure_ascii=False).encode(errors="replace")))
    except (ValueError, RecursionError):
        return None


def _harness_answer(fields: Mapping[str, Any], specific: Mapping[str, Any]) -> Answer:
    blocks, patch = _blocks(fields), specific.get("patch") or {}
    meant = (fields.get("decision"), {**fields, **specific}.get("permissionDecision"))
    mistake = ""
    if not blocks and ("deny" in meant or "ask" in meant):
        mistake = 'its "deny" or "ask" was ignored: this format blocks with "decision": "block"'
    elif not isinstance(patch, dict):
        mistake = "its hookSpecificOutput.patch is not an object, so it was dropped"
    return Answer(
        "deny" if blocks else "none",
        "".join(_texts(fields, "stopReason", "reason")[:1]),
        (*_texts(fields, "systemMessage"), *_texts(specific, "additionalContext")),
        patch=patch if isinstance(patch, dict) else {},
        suppress=fields.get("suppressOutput") is True,
        mistake=mistake,
    )


def _plugin_answer(fields: Mapping[str, Any]) -> Answer:
    """Here suppressOutput only hides the hook's own output from the user, and "allow" grants nothing."""
    said = (fields.get("permissionDecision"), fields.get("decision"))
    return Answer(
        "deny" if _blocks(fields) or "deny" in said else "ask" if "ask" in said else "none",
        "".join(_texts(fields, "permissionDecisionReason", "stopReason", "reason")[:1]),
        _texts(fields, "additionalContext"),
        "".join(_texts(fields, "systemMessage")),
        {part: fields[key] for key, part in _PLUGIN_PATCHES.items() if key in fields},
    )


def _blocks(fields: Mapping[str, Any]) -> bool:
    return fields.get("continue") is False or fields.get("decision") == "block"


def _specific(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    specific = fields.get("hookSpecificOutput")
    return specific if isinstance(specific, dict) else {}


def _texts(fields: Mapping[str, Any], *names: str) -> tuple[str, ...]:
    return tuple(
        value.strip() for name in names if isinstance(value := fields.get(name), str) and value.strip()
    )
