"""The state of a project, as `status` and `report` both show it."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from swarmhooks.core.project import Project
from swarmhooks.core.session import Session, all_sessions
from swarmhooks.core.work.own_plan import plan_led_by
from swarmhooks.core.work.position import position_in
from swarmhooks.errors import SwarmError
from swarmhooks.features.checks.tasks import task_checks
from swarmhooks.features.coupling.dark_matter import Item, unresolved_items
from swarmhooks.features.evidence.reader import project_records
from swarmhooks.features.guard.approvals import Approvals
from swarmhooks.plan import load_plan
from swarmhooks.report.activity import Activity
from swarmhooks.report.open_warnings import open_warnings
from swarmhooks.report.work import latest_work

T = TypeVar("T")


class Overview:
    """People look here when something is wrong, so a broken file costs only its own part."""

    def __init__(self, project: Project, env: Mapping[str, str]) -> None:
        settings = project.settings(env)
        self.project = project
        self.env = env
        self.config = config = settings.config
        self.problems = list(settings.problems)
        self.plan = self.attempt(lambda: load_plan(project, config.plan.path), None)
        if self.plan and self.plan.problem:
            self.problems.append(self.plan.problem)
        if "evidence" in config.disable:
            self.problems.append('"evidence" is in `disable`, so what agents do now is not recorded')
        self.activity = self.attempt(lambda: Activity(project_records(project, env)), Activity(()))
        self.live = {session.id: session for session in all_sessions(project.database) if session.live}
        self.warnings = open_warnings(self.activity.warned, self.live, project, config)
        self.work = latest_work(project)
        self.task_checks = task_checks(project, self.plan) if self.plan else {}
        self.waiting = Approvals(project.root, env).waiting()
        self.dark_matter: tuple[Item, ...] = self.attempt(lambda: unresolved_items(project), ())
        if project.database.problem:
            self.problems.append(project.database.problem)

    @property
    def title(self) -> str:
        return (self.plan and self.plan.title) or self.project.root.name

    def attempt(self, read: Callable[[], T], otherwise: T) -> T:
        try:
            return read()
        except (SwarmError, OSError) as error:
            self.problems.append(str(error))
            return otherwise

    def task_of(self, session: Session) -> str:
        assignment = session.assignment
        plan = self.attempt(lambda: plan_led_by(session, self.project, self.config, self.plan), None)
        task = position_in(plan, assignment, 0).task if plan else None
        return assignment.get("text") or (task.name if task else "")
