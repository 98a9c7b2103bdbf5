"""The user's plan, in whichever format they keep it. We only ever read it."""

from swarmhooks.plan.discover import discover_plan
from swarmhooks.plan.load import load_plan
from swarmhooks.plan.model import Phase, Plan, Status, Task

__all__ = ["Phase", "Plan", "Status", "Task", "discover_plan", "load_plan"]
