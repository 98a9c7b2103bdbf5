"""The plan that a session works on, once it does. `leading` decides when that is."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from swarmhooks.core.settings.schema import DEFAULT_PLAN, Config
from swarmhooks.core.state import SESSION, Key

if TYPE_CHECKING:
    from swarmhooks.core.project import Project
    from swarmhooks.core.session import Session
    from swarmhooks.plan import Plan


class OwnPlan(NamedTuple):
    path: str = ""
    """Empty while the session wants the project's plan and there is none, or several could be meant."""
    pattern: str = ""
    """The plan.path under which it was taken up. A new setting starts afresh."""
    branch_plan: str = ""
    """The plan that the branch named when we last looked."""
    hold: Literal["firm", "branch", "aside"] = "firm"
    """With "branch", nothing else speaks for the plan. With "aside", the user asked for other work."""


OWN_PLAN = Key("own_plan", OwnPlan, SESSION, __name__)


def own_plan(session: Session, config: Config) -> OwnPlan | None:
    own = session.state.find(OWN_PLAN)
    return own if own and own.pattern == config.plan.path else None


def keep(session: Session, own: OwnPlan) -> bool:
    """Whether that changed anything."""
    if changed := session.state.find(OWN_PLAN) != own:
        session.state[OWN_PLAN] = own
    return changed


def leads(plan: Plan, own: OwnPlan | None, config: Config) -> bool:
    if plan.path == DEFAULT_PLAN or config.plan.lead == "always":
        return True
    return own is not None and own.hold != "aside" and own.path in ("", plan.path)


def plan_led_by(session: Session, project: Project, config: Config, usual: Plan | None) -> Plan | None:
    """The plan that another session works on, for showing it. `usual` is the project's."""
    from swarmhooks.plan import load_candidate

    own = session.state.find(OWN_PLAN)
    if own and own.path and own.hold != "aside" and not (usual and usual.path in (DEFAULT_PLAN, own.path)):
        return load_candidate(project, own.path)
    return usual if usual and leads(usual, own, config) else None
