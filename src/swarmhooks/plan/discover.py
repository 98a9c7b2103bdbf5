"""Finding the plan that a project already has."""

import os
from contextlib import suppress
from pathlib import Path

from swarmhooks.core.settings.schema import DEFAULT_PLAN
from swarmhooks.errors import SwarmError
from swarmhooks.plan.load import PlanSource, is_unfinished
from swarmhooks.plan.readers import FORMATS
from swarmhooks.system.files import FileCache

# Tools that keep a plan for each feature are recorded as globs, so that the next feature is followed too.
_TOOL_PLANS = tuple(place for found in FORMATS for place in found.places)
_PLAN_NAMES = ("plan.md", "tasks.md", "task_plan.md", "implementation_plan.md", "implementation-plan.md")
_LIST_NAMES = ("todo.md", "todos.md", "roadmap.md")
_FOLDERS = ("", "docs", "tasks", ".planning", ".claude")
_OTHER_PLANS = ("docs/plans/*.md", "plans/*.md", "*/specs/*/tasks.md", "*/.kiro/specs/*/tasks.md")


def discover_plan(root: Path) -> str | None:
    """A value for plan.path. Unfinished plans come first, and a tool's before a loose checklist."""
    root = Path(root).resolve()
    if (root / DEFAULT_PLAN).exists() or (root / DEFAULT_PLAN).with_suffix(".json").exists():
        return DEFAULT_PLAN
    files = FileCache(root)
    named = _existing(root, _PLAN_NAMES)
    tiers = (_TOOL_PLANS, named, (*_OTHER_PLANS, "*/task_plan.md"), _existing(root, _LIST_NAMES))
    ranked = []
    for tier, patterns in enumerate(tiers):
        for pattern in patterns:
            with suppress(SwarmError):
                plan = PlanSource([root], pattern, files).load(files)
                if plan and (plan.tasks or (plan.outline and pattern in (*_TOOL_PLANS, *named))):
                    age = -(root / plan.path).stat().st_mtime_ns
                    ranked.append((not is_unfinished(plan), not plan.tasks, tier, age, pattern))
    return min(ranked)[-1] if ranked else None


def _existing(root: Path, names: tuple[str, ...]) -> list[str]:
    paths = (path for folder in _FOLDERS for path in root.glob(os.path.join(folder, "*")))
    return [path.relative_to(root).as_posix() for path in paths if path.name.lower() in names]
