import pytest
from support import PLAN, agent_writes, write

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


@pytest.mark.parametrize(
    ("prompt", "task"),
    [
        ("Do not start task 2.4 yet", "2.1"),
        ("Task 2.4 can wait; do 2.2", "2.2"),
        ("Task 2.2 is done. Continue with 2.4", "2.4"),
        ("Skip task 2.2 and implement 2.4", "2.4"),
        ("Don't forget task 2.4", "2.4"),
    ],
)
def test_a_task_that_is_put_off_is_not_given(planned, prompt, task):
    session = Swarm(planned).session("one")
    session.prompt(prompt)
    assert f"Current task: {task}" in session.system_transform()


def test_notes_that_were_unreadable_are_news_once_repaired(planned):
    write(planned / ".swarm/context.md", b"\xff\xfe")
    session = Swarm(planned).session("one")
    session.system_transform()
    write(planned / ".swarm/context.md", "## Decisions\n- Use SQLite: no server\n")
    assert "Use SQLite" in session.prompt("go on").context
