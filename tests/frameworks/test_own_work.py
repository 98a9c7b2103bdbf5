import pytest
from frameworks.script import call, every_mode, say

from swarmhooks import Swarm

REQUEST = "Rewrite the billing rounding, and leave the public API alone."


@every_mode
def test_with_no_plan_the_work_outlives_a_compaction(driver, planned):
    (planned / ".swarm/plan.md").unlink()
    agent = driver.agent(
        "architect",
        call("update_plan", plan=["Cover refunds"]),
        call("write_file", path="billing.py", content="CENTS = 100\n"),
        call("bash", command="pytest -q"),
        call("fill_window"),
        say(),
    )
    driver.run(agent, REQUEST)
    before, after = agent.sent[-2:]
    assert REQUEST not in before.system + after.history
    for fact in (
        REQUEST,
        "[pending] Cover refunds",
        "edited: billing.py",
        "Failing when last run: pytest -q",
    ):
        assert fact in after.system


def test_langchains_own_to_do_list(project):
    pytest.importorskip("langchain")
    from frameworks.drive_langchain import scripted
    from frameworks.script import Actor
    from langchain.agents import create_agent
    from langchain.agents.middleware import TodoListMiddleware

    from swarmhooks.frameworks.langchain import SwarmMiddleware

    actor = Actor([call("write_todos", todos=[{"content": "Cover refunds", "status": "in_progress"}]), say()])
    for one, said in ((actor, REQUEST), (successor := Actor([say()]), "continue")):
        middleware = [SwarmMiddleware(Swarm(project)), TodoListMiddleware()]
        create_agent(scripted(one), [], middleware=middleware).invoke({"messages": [said]})
    assert "[in progress] Cover refunds" in successor.sent[0].history
