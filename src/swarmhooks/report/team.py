"""The team as a board: who has which task, and what is ready or waiting."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from swarmhooks.core.envelope import timestamp
from swarmhooks.core.project import Project, open_project
from swarmhooks.core.team.board import TeamTask
from swarmhooks.core.team.presence import machine
from swarmhooks.core.team.roster import TeamAgent


def checkouts(project: Project, agents: Iterable[TeamAgent]) -> list[Project]:
    """This project, and each worktree that keeps its agents' sessions and log in a .swarm/ of its own."""
    folders = {agent.worktree for agent in agents if agent.machine == machine()}
    found = {project.root: project}
    for folder in sorted(folders):
        twin = open_project(folder) if os.path.isdir(os.path.join(folder, ".swarm", "local")) else None
        if twin:
            found.setdefault(twin.root, twin)
    return list(found.values())


def place_of(agent: TeamAgent) -> str:
    folder = os.path.basename(agent.worktree)
    branch = f" ({agent.branch})" if agent.branch not in ("", folder) else ""
    return ("" if agent.machine == machine() else f"{agent.machine}:") + folder + branch


def agent_json(agent: TeamAgent) -> dict[str, Any]:
    return asdict(agent) | {"seen": timestamp(agent.seen)}


def among(tasks: Iterable[TeamTask], *states: str) -> list[TeamTask]:
    return [task for task in tasks if task.state in states]
