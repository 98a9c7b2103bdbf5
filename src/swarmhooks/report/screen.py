"""An overview as one terminal screen."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from swarmhooks.core.team.board import TeamTask
from swarmhooks.core.team.roster import TeamAgent
from swarmhooks.report.moments import topic
from swarmhooks.report.overview import Overview
from swarmhooks.report.team import among, place_of
from swarmhooks.text.display import one_line

MAX_ROWS = 4
"""In each section."""
MAX_AGENTS = 24
_ID_CHARS = 12
_BAR_CELLS = 20
_TOP_KINDS = 3
_CHECK_STYLES = {"failing": "red", "unchecked": "yellow", "checked": "green"}


def screen(overview: Overview) -> RenderableType:
    sections = {
        "Work": list(_work(overview)),
        "Plan": list(_plan(overview)),
        "Checks": _listed(_task_checks(overview)),
        "Agents": _agents(overview),
        "Ready": _listed([_task(one) for one in among(overview.tasks, "ready")]),
        "Waiting": _listed([_task(one) for one in among(overview.tasks, "waiting")]),
        "Budget": list(_budget(overview)),
        "Approve": _listed(
            [_line((one.id, "bold yellow"), (one.rule, "yellow"), one.call) for one in overview.waiting]
        ),
        "Warnings": _listed(
            [_line((one.rule, "yellow"), one.text) for one in overview.warnings], "None is open."
        ),
        "Dark matter": _listed([_line(item.text) for item in overview.dark_matter], "Nothing is unresolved."),
        "Problems": [Text(one_line(problem), "red") for problem in overview.problems[:MAX_ROWS]],
    }
    grid = Table.grid(padding=(0, 2), expand=True)
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(ratio=1)
    for name, lines in sections.items():
        if lines:
            grid.add_row(name, Group(*lines))
    return Group(_line((overview.title, "bold underline")), grid)


def _line(*parts: str | tuple[str, str]) -> Text:
    """Never markup, never a control code, and never more than one row."""
    styled = ((part, "") if isinstance(part, str) else part for part in parts)
    texts = (Text(one_line(text), style) for text, style in styled if text)
    return Text("  ", no_wrap=True, overflow="ellipsis").join(texts)


def _listed(lines: Sequence[Text], nothing: str = "", most: int = MAX_ROWS) -> list[Text]:
    if len(lines) > most:
        return [*lines[: most - 1], _line((f"and {len(lines) - most + 1:,} more", "dim"))]
    return list(lines) or ([_line((nothing, "dim"))] if nothing else [])


def _bar(part: int, whole: int) -> tuple[str, str]:
    filled = min(_BAR_CELLS, _BAR_CELLS * part // max(whole, 1))
    return f"[{'#' * filled}{'-' * (_BAR_CELLS - filled)}]", "cyan"


def _work(overview: Overview) -> Iterator[Text]:
    """The latest session's."""
    for session, record in overview.work[:1]:
        yield _line((session.source, "dim"), record.request or record.plan)
        if record.todos:
            waiting = sorted(record.open_todos, key=lambda todo: todo.status != "in_progress")
            done = f"{len(record.todos) - len(waiting)} of {len(record.todos)} to-dos done"
            yield _line((done, "dim"), "; ".join(todo.text for todo in waiting))
        if record.edited:
            yield _line(("Edited", "dim"), ", ".join(reversed(record.edited)))
        if record.failing:
            yield _line(("Failing", "red"), "; ".join(one.command for one in reversed(record.failing)))


def _plan(overview: Overview) -> Iterator[Text]:
    plan = overview.plan
    if plan is None or not plan.tasks:
        yield _line((f"No tasks were read from {plan.path if plan else overview.config.plan.path}.", "dim"))
        return
    blocked = f"{len(plan.blocked):,} blocked" if plan.blocked else ""
    done, unmerged = overview.done, sum(bool(task.why) for task in among(overview.tasks, "done"))
    aside = (f"{unmerged:,} not merged here" if unmerged else "", "yellow")
    yield _line(_bar(done, plan.total), f"{done:,} of {plan.total:,} tasks done", aside, (blocked, "red"))
    if plan.current and plan.current.key not in {task.key for task in among(overview.tasks, "done")}:
        yield _line(("Current", "dim"), plan.current.name)


def _task_checks(overview: Overview) -> list[Text]:
    """The worst first."""
    return [
        _line((state, style), task.name, (found.command, "dim"))
        for state, style in _CHECK_STYLES.items()
        for task in (overview.plan.tasks if overview.plan else ())
        if (found := overview.task_checks.get(task.key)) and found.state == state
    ]


def _agents(overview: Overview) -> list[Text]:
    """A silent one stays on the board for as long as its task has gone to nobody else."""
    shown = [one for one in overview.agents if one.state == "live" or one.task]
    return _listed([_agent(overview, one) for one in shown], "None is live.", MAX_AGENTS)


def _agent(overview: Overview, agent: TeamAgent) -> Text:
    idle = max(0, int(overview.project.team.now() - agent.seen))
    ago = f"{idle} s ago" if idle < 60 else f"{idle // 60} min ago"
    name = agent.id if len(agent.id) <= 2 * _ID_CHARS else f"…{agent.id[-_ID_CHARS:]}"
    return _line(
        (name, "bold"),
        (overview.role_of(agent), "green"),
        place_of(agent),
        (ago, "dim") if agent.state == "live" else (f"silent, {ago}", "red"),
        (agent.checks or "", _CHECK_STYLES.get(agent.checks or "", "green")),
        overview.task_of(agent),
        (agent.host, "dim"),
    )


def _task(task: TeamTask) -> Text:
    return _line(task.id or "", (task.why, "dim"), task.text)


def _budget(overview: Overview) -> Iterator[Text]:
    spending, limit = overview.totals.spending, overview.config.context.max_injection_tokens
    if not spending.deliveries:
        yield _line((f"Nothing was sent yet. The limit is {limit:,} tokens an event.", "dim"))
        return
    yield _line(_bar(spending.largest, limit), f"at most {spending.largest:,} of {limit:,} tokens an event")
    dropped = f"{spending.dropped.total():,} items did not fit" if spending.dropped else ""
    shares = ", ".join(
        f"{topic(kind).lower()} {tokens / spending.sent:.0%}"
        for kind, tokens in (+spending.by_kind).most_common(_TOP_KINDS)
    )
    yield _line(f"{spending.sent:,} sent", (dropped, "yellow"), (shares, "dim"))
