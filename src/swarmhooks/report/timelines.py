"""Lays the kept moments out by agent, on one axis."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from swarmhooks.core.roles import shown_role
from swarmhooks.report.activity import Activity, Agent
from swarmhooks.report.moments import Moment

MAX_AGENTS = 40
MAX_MOMENTS_AN_AGENT = 150


@dataclass(frozen=True)
class Timeline:
    agent: Agent
    name: str
    """The role, numbered where several agents have it."""
    moments: list[Moment]
    places: list[float]
    """Percentages, by order and not by time: a night's pause would squeeze a run into one dot."""

    @property
    def left_out(self) -> int:
        return self.agent.tally.total() - len(self.moments)


def timelines(activity: Activity) -> list[Timeline]:
    """Of the agents that were active last, in the order in which they began."""
    kept: dict[str, list[Moment]] = defaultdict(list)
    for moment in activity.moments:
        kept[moment.session_id].append(moment)
    latest = {
        agent.id: kept[agent.id][-MAX_MOMENTS_AN_AGENT:]
        for agent in list(activity.agents.values())[-MAX_AGENTS:]
        if agent.id in kept
    }
    order = sorted(moment.number for moments in latest.values() for moment in moments)
    places = {number: round(100 * (rank + 0.5) / len(order), 2) for rank, number in enumerate(order)}
    agents = [activity.agents[session_id] for session_id in kept if session_id in latest]
    return [
        Timeline(agent, name, latest[agent.id], [places[moment.number] for moment in latest[agent.id]])
        for agent, name in zip(agents, _names(agents), strict=True)
    ]


def _names(agents: list[Agent]) -> list[str]:
    team = {agent.role for agent in agents if agent.host}
    roles = [shown_role(agent.role, team) for agent in agents]
    total, seen = Counter(roles), Counter[str]()
    names = []
    for role in roles:
        seen[role] += 1
        names.append(f"{role} {seen[role]}" if total[role] > 1 else role)
    return names
