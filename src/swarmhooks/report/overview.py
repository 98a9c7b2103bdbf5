"""The state of a project, as `status` and `report` both show it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from heapq import merge
from operator import itemgetter
from typing import TypeVar

from swarmhooks.core.project import Project
from swarmhooks.core.roles import shown_role
from swarmhooks.core.session import Session, all_sessions
from swarmhooks.core.team.board import Board
from swarmhooks.core.team.roster import TeamAgent, roster
from swarmhooks.core.team.settings import TEAM
from swarmhooks.core.team.ticks import with_recorded
from swarmhooks.core.work.own_plan import plan_led_by
from swarmhooks.core.work.position import position_in
from swarmhooks.core.work.stake import STAKE, Standing
from swarmhooks.errors import SwarmError
from swarmhooks.features.checks.tasks import task_checks
from swarmhooks.features.coupling.dark_matter import Item, unresolved_items
from swarmhooks.features.evidence.reader import project_records
from swarmhooks.features.guard.approvals import Approvals
from swarmhooks.plan import load_plan
from swarmhooks.report.activity import Activity
from swarmhooks.report.open_warnings import open_warnings
from swarmhooks.report.team import among, checkouts
from swarmhooks.report.totals import Totals, totals_of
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
        self.plan = self.plan and with_recorded(project, self.plan)
        if self.plan and self.plan.problem:
            self.problems.append(self.plan.problem)
        if "evidence" in config.disable:
            self.problems.append('"evidence" is in `disable`, so what agents do now is not recorded')
        self.agents = roster(project, self.plan, config[TEAM].lease_seconds)
        self.tasks = Board(project, self.plan).tasks() if self.plan else []
        self.done = len(among(self.tasks, "done"))
        """In any worktree."""
        self._everywhere = everywhere = checkouts(project, self.agents)
        self.totals = self.attempt(lambda: totals_of(everywhere, env), Totals())
        self.live = {session.id: session for session in all_sessions(project.database) if session.live}
        self.warnings = open_warnings(self.totals.warned, self.live, project, config)
        self.work = latest_work(project)
        self.task_checks = task_checks(project, self.plan) if self.plan else {}
        for other in everywhere[1:]:
            self.live |= {session.id: session for session in all_sessions(other.database) if session.live}
        self.waiting = Approvals(project.root, env).waiting()
        self.dark_matter: tuple[Item, ...] = self.attempt(lambda: unresolved_items(project), ())
        self.problems += filter(None, (project.database.problem, project.team.problem, project.team.outage))

    @cached_property
    def activity(self) -> Activity:
        """Reads the whole log, which `status` cannot afford."""
        logs = (project_records(one, self.env) for one in self._everywhere)
        return self.attempt(lambda: Activity(merge(*logs, key=itemgetter("timestamp"))), Activity(()))

    @property
    def title(self) -> str:
        return (self.plan and self.plan.title) or self.project.root.name

    def attempt(self, read: Callable[[], T], otherwise: T) -> T:
        try:
            return read()
        except (SwarmError, OSError) as error:
            if str(error) not in self.problems:
                self.problems.append(str(error))
            return otherwise

    def role_of(self, agent: TeamAgent) -> str:
        return shown_role(agent.role, (other.role for other in self.agents))

    def task_of(self, agent: TeamAgent | Session) -> str:
        """The one that it holds or was given, else the plan's current one while nobody holds that."""
        held = next((task for task in self.tasks if task.holder == agent.id and task.state == "held"), None)
        if held:
            return held.name
        if isinstance(agent, TeamAgent) and agent.task:
            lapsed = self.plan and self.plan.find(agent.task)
            return lapsed.name if lapsed else agent.task
        if (session := self.live.get(agent.id)) is None:
            return ""
        assignment, standing = session.assignment, Standing(session.state[STAKE])
        plan = self.attempt(lambda: plan_led_by(session, self.project, self.config, self.plan), None)
        task = position_in(plan, assignment, 0, standing).task if plan else None
        taken = {one.key for one in among(self.tasks, "held", "done") if not standing.stake.stage}
        return assignment.get("text") or (task.name if task and task.key not in taken else "")
