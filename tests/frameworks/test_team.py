"""Each framework's agent works in a worktree, and claims its task there."""

import pytest
from support import agent_runs, git

from swarmhooks import Swarm


def langchain(swarm, **job):
    pytest.importorskip("langchain")
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import FakeListChatModel

    from swarmhooks.frameworks.langchain import SwarmMiddleware

    model, middleware = FakeListChatModel(responses=["Done."]), SwarmMiddleware(swarm, **job)
    create_agent(model, [], name="coder", middleware=[middleware]).invoke(
        {"messages": ["Hello"]}, {"configurable": {"thread_id": "1"}}
    )


def pydantic_ai(swarm, **job):
    pytest.importorskip("pydantic_ai")
    from pydantic_ai import Agent
    from pydantic_ai.models.test import TestModel

    from swarmhooks.frameworks.pydantic_ai import SwarmCapability

    Agent(TestModel(), name="coder", capabilities=[SwarmCapability(swarm, **job)]).run_sync("Hello")


def openai_agents(swarm, **job):
    pytest.importorskip("agents")
    from agents import Agent, RunConfig, SQLiteSession
    from agents.testing import ModelStep, ScriptedModel, assistant_message

    from swarmhooks.frameworks.openai_agents import SwarmRunner

    agent = Agent("coder", model=ScriptedModel([ModelStep(output=[assistant_message("Done.")])]))
    options = {"session": SQLiteSession("1"), "run_config": RunConfig(tracing_disabled=True)}
    SwarmRunner(swarm, **job).run_sync(agent, "Hello", **options)


@pytest.mark.parametrize("run", [langchain, openai_agents, pydantic_ai])
def test_an_agent_claims_the_next_ready_task_in_its_worktree(planned, run):
    git(planned, "worktree", "add", "-qb", "side", side := planned.with_name("side"))
    swarm = Swarm(planned)
    swarm.session("first", role="coder").claim()
    run(swarm, cwd=side, claim=True)
    assert {(one.worktree, one.task) for one in swarm.agents()} == {(str(planned), "2.1"), (str(side), "2.2")}


@pytest.mark.parametrize("run", [langchain, openai_agents, pydantic_ai])
def test_the_end_of_a_run_logs_the_check_that_still_fails(planned, run, caplog):
    swarm = Swarm(planned)
    opened = swarm.session

    def session(*args, **identity):
        agent_runs(new := opened(*args, **identity), "pytest", "1 failed in 0.1s", failed=True)
        return new

    swarm.session = session
    run(swarm)
    assert "failing-check: `pytest` failed" in caplog.text
