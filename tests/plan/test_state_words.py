import pytest
from support import write

from swarmhooks import Swarm


@pytest.mark.parametrize(
    ("text", "current"),
    [
        ("Add the order states (cancelled, shipped)", "1"),
        ("Add the labels (blocked/done/todo)", "1"),
        ("Colour each row (skipped or failed, passed)", "1"),
        ("Show the (closed) tickets in grey", "1"),
        ("Add labels (blocked, waiting for the design)", "2"),
        ("Add labels (deferred, not needed)", "2"),
        ("Add labels (skip)", "2"),
    ],
)
def test_a_task_about_states_is_not_in_one(project, text, current):
    plan = (
        f"- [ ] 1. {text}\n- [ ] 2. Test the mentor (Active) role\n- [ ] 3. Add columns (In Progress, Done)\n"
    )
    write(project / ".swarm/plan.md", plan)
    assert f"Current task: {current} " in Swarm(project).session("one").system_transform()


@pytest.mark.parametrize(
    "plan",
    [
        "## Todo\n- [ ] Later\n## In Progress\n- [ ] This one\n",
        "## Blocked\n- [ ] Waits\n## Next\n- [ ] This one\n",
        "## 🚫 Blocked\n### API\n- [ ] Waits\n## Cancelled\n- [ ] Gone\n## Next\n- [ ] This one\n",
        "## Blocked users\n- [ ] This one\n## Active sessions\n- [ ] Later\n",
    ],
)
def test_a_heading_that_only_names_a_state_speaks_for_its_tasks(project, plan):
    write(project / ".swarm/plan.md", f"# Board\n{plan}")
    assert "Current task: This one" in Swarm(project).session("one").system_transform()
