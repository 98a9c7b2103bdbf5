"""Pydantic AI: `Agent(model, capabilities=[SwarmCapability(swarm)])`."""

from swarmhooks.frameworks._extras import require

require("pydantic_ai", "pydantic-ai")

from swarmhooks.frameworks._pydantic_ai.capability import SwarmCapability  # noqa: E402

__all__ = ["SwarmCapability"]
