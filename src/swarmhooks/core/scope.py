"""Everything a hook may consult or leave for later hooks during one event."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from swarmhooks.core.delivery import prompts
from swarmhooks.core.project import Project
from swarmhooks.core.session import Session
from swarmhooks.core.settings.schema import DEFAULT_PLAN, NOTES_PATH, Config
from swarmhooks.core.team.ticks import with_recorded
from swarmhooks.core.work.own_plan import OwnPlan, keep, leads, own_plan
from swarmhooks.core.work.position import NO_PLAN, Position, position_in
from swarmhooks.core.work.stake import standing_of
from swarmhooks.errors import SwarmError
from swarmhooks.events import Event, Outcome, ToolCall
from swarmhooks.system.database import Database
from swarmhooks.values import light_dataclass

if TYPE_CHECKING:
    from swarmhooks.calls.effects import Effects
    from swarmhooks.core.delivery.budget import Delivery
    from swarmhooks.core.settings.loader import Settings
    from swarmhooks.core.state import Store
    from swarmhooks.plan import Choice, Plan, Task
    from swarmhooks.plan.changes import Changes

T = TypeVar("T")

_QUERY_PROMPT_CHARS = 2000


@light_dataclass
class FileEdit:
    """A project-relative file before and after; None where it did not exist."""

    path: str
    before: str | None
    after: str | None


class Approval(NamedTuple):
    id: str
    given: bool


class Linted(NamedTuple):
    program: str
    path: str
    exit_code: int | None


class Scope:
    def __init__(self, event: Event, project: Project, config: Config, *, preview: bool = False) -> None:
        self.project = project
        self.config = config
        self.channel = event.channel
        project.teams.use(event.env, config)
        self.preview = preview
        """The text is only being shown to a person, so nothing may be consumed or changed."""
        self.briefing = False
        """A whole brief is being put together: offer everything, not only news."""
        self.plan_changes: Changes | None = None
        """Since this session's last prompt or tool result, where there are any."""
        self.ticked: tuple[Task, ...] = ()
        """The tasks finished in that time."""
        self.is_assigned_now = False
        """This event named the agent's task."""
        self.edits: list[FileEdit] = []
        self.ran_check = False
        """This event brings the result of a test, build, type check or linter."""
        self.outcome = Outcome()
        """What the hooks so far have come to."""
        self.delivery: Delivery | None = None
        self.approval: Approval | None = None
        """Where the host cannot ask: the user's consent to this call."""
        self.linted: list[Linted] = []
        self._shared: dict[type, Any] = {}
        self.problems: list[str] = []
        self.replies_first = False
        """Deferred work really comes after the reply, as it does in the resident process."""
        self.deferred: list[Callable[[], None]] = []
        self._event = event
        self._effects: Effects | None = None
        self._session: Session | None = None
        self._plan: Plan | None = None
        self._plan_read = False
        self._plan_unreadable = False
        self._plan_problem = ""
        self._position: Position | None = None

    @cached_property
    def settings(self) -> Settings:
        """The config with what is known of trust, as it was when the event came."""
        return self.project.settings(self._event.env)

    @property
    def session(self) -> Session:
        if self._session is None:
            enter = self._preview_session if self.preview else Session.enter
            self._session = enter(self.project.database, self._event, self.config)
        return self._session

    @cached_property
    def usual_plan(self) -> Choice | None:
        """The project's plan by its tool's rules, whichever one this session works on."""
        from swarmhooks.plan import choose_plan

        memory, call = self._plan_hints()
        try:
            return choose_plan(self.project, self.config.plan.path, memory, self._event.env, call)
        except SwarmError as error:
            self._plan_problem = str(error)
            return None

    @property
    def plan(self) -> Plan | None:
        """The session's own plan, else the project's. None if there is none, or it cannot be read."""
        if not self._plan_read:
            self._plan_read = True
            try:
                plan = self._read_plan()
                self._plan = plan and with_recorded(self.project, plan)
            except SwarmError as error:
                self._plan_unreadable = True
                self.report(str(error))
        return self._plan

    @property
    def leads(self) -> bool:
        """Whether the session works on `plan`. If not, it has no position and no task."""
        plan = self.plan
        if plan is None or self.preview or plan.path == DEFAULT_PLAN:
            return plan is not None
        return leads(plan, own_plan(self.session, self.config), self.config)

    def work_on(self, plan: Plan | None) -> None:
        """From now on the session stays on this plan. Without one, on the first that the project gets."""
        usual = self.usual_plan
        path = plan.path if plan and not plan.rivals else ""
        on_branch = usual.plan.path if usual and usual.on_branch else ""
        self.follow_plan(OwnPlan(path, self.config.plan.path, on_branch))

    def follow_plan(self, own: OwnPlan) -> None:
        if keep(self.session, own):
            self._plan = self._position = None
            self._plan_read = self._plan_unreadable = False

    @property
    def position(self) -> Position | None:
        if self._position is None and self.plan is not None and self.leads:
            standing, lookahead = standing_of(self, self.plan), self.config.plan.lookahead_tasks
            self._position = position_in(self.plan, self.session.assignment, lookahead, standing)
        return self._position

    @property
    def position_version(self) -> str | None:
        """None while the plan cannot be read: nothing is known to have changed."""
        position = self.position
        return position.version if position else None if self._plan_unreadable else NO_PLAN

    @property
    def task(self) -> Task | None:
        """This agent's own task, else the plan's current one."""
        return self.position.task if self.position else None

    @property
    def query(self) -> str:
        """What the agent is working on, as text to rank other things against."""
        task = self.task
        about_task = (task.text, *task.details, *task.files) if task else ()
        given = self.session.assignment.get("text", "")
        return "\n".join((*about_task, given, self.session.last_prompt[:_QUERY_PROMPT_CHARS])).strip()

    @property
    def notes_path(self) -> str:
        """Where this agent records decisions and lessons."""
        return self.project.shown(NOTES_PATH)

    def effects(self, event: Event) -> Effects:
        """What the event's call does. A call that a hook has rewritten gets a new account."""
        if self._effects is None or (event.tool and self._effects.call is not event.tool):
            from swarmhooks.calls.effects import Effects
            from swarmhooks.calls.site import Site
            from swarmhooks.system.git import ask_git

            roots = tuple(dict.fromkeys(map(str, (self.project.worktree, self.project.root))))
            self._effects = Effects(event.tool or ToolCall("", {}), Site(roots, event.env, ask_git))
        return self._effects

    def assign(self, assignment: dict[str, str]) -> None:
        self.session.assign(assignment)
        self._position = None

    def once(self, kind: type[T], make: Callable[[], T]) -> T:
        """The one object of a kind that a feature's hooks share during this event."""
        made: T = self._shared.get(kind) or self._shared.setdefault(kind, make())
        return made

    def say(self, name: str, /, **values: Any) -> str:
        """Renders the macro `topic.macro` of prompts/topic.j2, or the project's own version of it."""
        return prompts.render(name, values, self.project, self.report)

    def enabled(self, name: str) -> bool:
        """Whether a hook or rule is switched on."""
        return name not in self.config.disable

    def report(self, problem: str) -> None:
        """Tells the user, once a session, and logs it."""
        if problem not in self.problems:
            self.problems.append(problem)

    def defer(self, work: Callable[[], None]) -> None:
        """Work that the reply need not wait for."""
        self.deferred.append(work)

    def _read_plan(self) -> Plan | None:
        from swarmhooks.plan import load_candidate

        usual = self.usual_plan.plan if self.usual_plan else None
        if usual and usual.path == DEFAULT_PLAN:
            return usual
        own = own_plan(self.session, self.config)
        other = own.path if own and not (usual and usual.path == own.path) else ""
        if other and (plan := load_candidate(self.project, other, *self._plan_hints())):
            return plan
        if self._plan_problem:
            raise SwarmError(self._plan_problem)
        return usual

    def _plan_hints(self) -> tuple[Store | None, str | None]:
        tool = self._event.tool
        words = [tool.name, tool.command or "", *(one.path for one in tool.writes)] if tool else []
        return None if self.preview else self.project.shared, " ".join(words) or None

    @staticmethod
    def _preview_session(database: Database, event: Event, config: Config) -> Session:
        """Sees the real sessions as its peers, and leaves no trace among them."""
        session = Session.enter(Database(None), event, config)
        session.look_at(database)
        return session
