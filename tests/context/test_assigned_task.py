import pytest
from support import PLAN, agent_writes

from swarmhooks import Swarm


def test_an_agent_that_marks_its_task_blocked_moves_on(planned):
    session = Swarm(planned).session("one", task="2.2")
    assert "Current task: 2.2" in session.system_transform()
    blocked = PLAN.replace("[ ] 2.2: Rank results", "[BLOCKED] 2.2: Rank results - no data")
    assert "Current task: 2.1" in agent_writes(session, planned / ".swarm/plan.md", blocked).context


@pytest.mark.parametrize(
    ("prompt", "task"),
    [("Find a way to unblock task 2.3", "2.3"), ("Look at 2.4", "2.4"), ("请实现2.2", "2.2")],
)
def test_a_prompt_can_name_any_unfinished_task(planned, prompt, task):
    session = Swarm(planned).session("one")
    session.system_transform()
    assert f"Current task: {task}" in session.prompt(prompt).context
