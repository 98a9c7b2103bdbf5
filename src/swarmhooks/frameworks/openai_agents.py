"""The OpenAI Agents SDK: `SwarmRunner(swarm)` in place of `Runner`."""

from swarmhooks.frameworks._extras import require

require("agents", "openai-agents")

from swarmhooks.frameworks._openai_agents.runner import SwarmRunner  # noqa: E402

__all__ = ["SwarmRunner"]
