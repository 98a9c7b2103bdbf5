"""The user's plan, in whichever format they keep it. We only ever read it."""

from swarmhooks.plan.candidate import Candidate
from swarmhooks.plan.load import Choice, choose_plan, list_plans, load_candidate, load_plan
from swarmhooks.plan.model import BoxPlace, Phase, Plan, Status, Task
from swarmhooks.plan.reader import Why

__all__ = [
    "BoxPlace",
    "Candidate",
    "Choice",
    "Phase",
    "Plan",
    "Status",
    "Task",
    "Why",
    "choose_plan",
    "list_plans",
    "load_candidate",
    "load_plan",
]
