"""What only LangChain has: commands as results, content blocks, and other middleware."""

import pytest

pytest.importorskip("langchain")

from frameworks.drive_langchain import scripted
from frameworks.script import Actor, call, say
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import SystemMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from support import tick, write

from swarmhooks import Kind, Swarm
from swarmhooks.frameworks.langchain import SwarmMiddleware


@pytest.fixture
def framework():
    return "langchain"


def test_an_update_joins_the_content_blocks_inside_a_command(swarm, planned):
    picture = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}

    @tool
    def finish(runtime: ToolRuntime) -> Command:
        """Ticks a task."""
        tick(planned, "2.1")
        return Command(update={"messages": [ToolMessage([picture], tool_call_id=runtime.tool_call_id)]})

    actor = Actor([call("finish"), say()])
    system = SystemMessage([{"type": "text", "text": "Be careful.", "cache_control": {"type": "ephemeral"}}])
    agent = create_agent(scripted(actor), [finish], system_prompt=system, middleware=[SwarmMiddleware(swarm)])
    state = agent.invoke({"messages": ["Go"]})
    image, update = state["messages"][2].content
    assert image == picture and "2.2" in update["text"]
    assert actor.sent[1].system.startswith("Be careful.") and "[swarmhooks brief]" in actor.sent[1].system
    assert set(state) == {"messages"}


@pytest.mark.usefixtures("something_to_lose")
def test_a_rejection_stands_when_the_rules_have_stopped_asking(planned, home):
    ran = []

    @tool
    def bash(command: str) -> str:
        """Pretends to run a command."""
        ran.append(command)
        return "ok"

    actor, saver = Actor([call("bash", command="git reset --hard"), say()]), InMemorySaver()

    def invoke_afresh(given):
        middleware = [SwarmMiddleware(Swarm(planned))]
        agent = create_agent(scripted(actor), [bash], middleware=middleware, checkpointer=saver)
        return agent.invoke(given, {"configurable": {"thread_id": "1"}})

    assert invoke_afresh({"messages": ["Go"]})["__interrupt__"]
    write(home / ".config/swarmhooks/config.toml", 'disable = ["git-reset-hard"]')
    state = invoke_afresh(Command(resume={"decisions": [{"type": "reject", "message": "Not now."}]}))
    assert ran == []
    assert "Not now." in state["messages"][2].text


def test_a_summary_by_separate_middleware_brings_the_true_position_back(swarm, planned, events):
    @tool
    def finish() -> str:
        """Ticks a task."""
        tick(planned, "2.1")
        return "ok"

    actor = Actor([call("finish"), call("finish"), say()])
    summarization = SummarizationMiddleware(
        scripted(Actor([say()])), trigger=("messages", 5), keep=("messages", 2)
    )
    middleware = [SwarmMiddleware(swarm, role="coder"), summarization]
    create_agent(scripted(actor), [finish], middleware=middleware).invoke({"messages": ["Go"]})
    first, second, summarised = (sent.system for sent in actor.sent)
    assert first == second != summarised
    assert "Fold accents" in first and "Fold accents" not in summarised
    assert [event.kind for event in events].count(Kind.COMPACTED) == 1


@pytest.mark.parametrize("answer", ["no", {"decisions": []}, {"decisions": [{"type": "edit"}]}])
def test_only_an_approval_approves(driver, workshop, answer):
    agent = driver.agent("architect", call("bash", command="make deploy"), say())
    driver.run(agent, "Go")
    agent.native.invoke(Command(resume=answer), {"configurable": {"thread_id": "talk"}})
    assert workshop.ran == [] and "not approved" in agent.sent[-1].messages[-1]


def test_a_tool_that_raises_fails_the_call_and_the_run(driver, events):
    with pytest.raises(RuntimeError, match="out of disk"):
        driver.run(driver.agent("architect", call("bash", command="crash")), "Go")
    assert [(event.kind, event.failed) for event in events[-2:]] == [
        (Kind.AFTER_TOOL, True),
        (Kind.RUN_END, True),
    ]
