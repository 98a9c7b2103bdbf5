"""What handlers run in."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass

from swarmhooks.core.project import Project
from swarmhooks.events import Responders
from swarmhooks.features.declared.settings import DeclaredConfig

MAX_OUTPUT_BYTES = 4 * 1024 * 1024
"""Enough to hand back a whole conversation."""

# A handler may start an agent, whose own events would start the handler again.
NESTED_VARIABLE = "SWARMHOOKS_IN_HANDLER"
nested = ContextVar("nested", default=False)


@dataclass(frozen=True)
class Setting:
    project: Project
    config: DeclaredConfig
    env: Mapping[str, str]
    responders: Responders
