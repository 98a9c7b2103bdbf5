"""What a project may not do until its user trusts it."""

from collections.abc import Mapping

from swarmhooks.core.feature import sections, steps
from swarmhooks.core.settings.validation import Layer


def split(project: Layer, user: Layer) -> tuple[Layer, Layer]:
    """A project's settings as those that anyone may set, and those that need trust."""
    known = sections()
    locked = {name for name, one in known.items() if _among(one.locked_at, user.get(name, {}))}
    privileged = locked | {name for name, one in known.items() if one.needs_trust}
    guarded = (step for step in steps() if step.needs_trust or step.name in locked)
    checks = {name for step in guarded for name in (step.name, *step.rules)}
    held = {key: value for key, value in project.items() if key in privileged and value}
    free = {key: value for key, value in project.items() if key not in privileged}
    if switched_off := [name for name in project.get("disable", ()) if name in checks]:
        held["disable"] = switched_off
        free["disable"] = [name for name in project["disable"] if name not in checks]
    for name in known.keys() & free.keys():
        kept = _among(known[name].kept_at, user.get(name, {}))
        if changed := {key: free[name][key] for key in kept if free[name].get(key, kept[key]) != kept[key]}:
            held[name], free[name] = changed, {**free[name], **kept}
        if given := {key: free[name][key] for key in known[name].keys_needing_trust if key in free[name]}:
            held[name] = {**held.get(name, {}), **given}
            free[name] = {key: value for key, value in free[name].items() if key not in given}
    return free, held


def _among(values: Mapping[str, object], table: Layer) -> Layer:
    return {key: value for key, value in values.items() if table.get(key) == value}
