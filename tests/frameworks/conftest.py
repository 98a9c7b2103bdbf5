from importlib import import_module

import pytest
from frameworks.script import Workshop
from support import write

from swarmhooks import Swarm, ToolUse

LIBRARIES = {"langchain": "langchain", "openai_agents": "agents", "pydantic_ai": "pydantic_ai"}
RULES = """
[[guard.commands]]
prefix = "make answers"
decision = "deny"
reason = "Reference answers stay hidden."

[[guard.commands]]
prefix = "make deploy"
decision = "ask"
reason = "Deploys need a person."

[[guard.paths]]
glob = "generated/**"
deny = ["write"]
reason = "Change the generator instead."
"""


@pytest.fixture(params=LIBRARIES)
def framework(request):
    pytest.importorskip(LIBRARIES[request.param])
    return request.param


@pytest.fixture
def mode():
    """Tests marked `every_mode` run in the other two as well."""
    return "async"


@pytest.fixture
def workshop(planned):
    return Workshop(planned)


@pytest.fixture
def events():
    """Every event that reached the hooks."""
    return []


@pytest.fixture
def swarm(planned, events):
    write(planned / ".swarm/config.toml", RULES)
    tools = {"save": ToolUse(writes="target", content="body")}
    return Swarm(planned, hooks=[lambda event, scope: events.append(event)], tools=tools)


@pytest.fixture
def driver(framework, mode, swarm, workshop):
    return import_module(f"frameworks.drive_{framework}").Driver(swarm, workshop, mode)
