"""Context middleware for coding agents. Names load on first use, so importing this costs nothing."""

__version__ = "0.1.0"

TYPE_CHECKING = False  # Importing typing for this would slow every hook process.
if TYPE_CHECKING:
    from swarmhooks.api import Session, Swarm
    from swarmhooks.core.scope import Scope
    from swarmhooks.core.team.board import TeamTask
    from swarmhooks.core.team.roster import TeamAgent
    from swarmhooks.core.team.store import Unreachable
    from swarmhooks.errors import SwarmError
    from swarmhooks.events import Candidate, Event, Kind, Outcome, ToolUse

__all__ = [
    "Candidate",
    "Event",
    "Kind",
    "Outcome",
    "Scope",
    "Session",
    "Swarm",
    "SwarmError",
    "TeamAgent",
    "TeamTask",
    "ToolUse",
    "Unreachable",
]

_MODULES = {
    "Scope": "core.scope",
    "Session": "api",
    "Swarm": "api",
    "SwarmError": "errors",
    "TeamAgent": "core.team.roster",
    "TeamTask": "core.team.board",
    "Unreachable": "core.team.store",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'swarmhooks' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"swarmhooks.{_MODULES.get(name, 'events')}"), name)
