"""LangChain and LangGraph: `create_agent(model, tools, middleware=[SwarmMiddleware(swarm)])`."""

from swarmhooks.frameworks._extras import require

require("langchain", "langchain")

from swarmhooks.frameworks._langchain.middleware import SwarmMiddleware  # noqa: E402

__all__ = ["SwarmMiddleware"]
