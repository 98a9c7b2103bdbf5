import pytest
from support import agent_runs, tick, write

from swarmhooks import Swarm


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("ls tests && pytest -q", True),
        ("cat input | python run.py", True),
        ("test -d build && make", True),
        ("grep -r needle src", False),
        ("cd src && LC_ALL=C grep -r needle . | head", False),
    ],
)
def test_a_failure_is_kept_unless_the_command_only_asked_a_question(planned, command, kept):
    session = Swarm(planned).session("one")
    agent_runs(session, command, "no luck", failed=True)
    assert (command in session.compacting()) is kept


def test_an_optional_task_keeps_no_phase_open(project):
    plan = "## Phase 1: Base\n- [ ] 1.1 Store\n- [ ]* 1.2 Polish\n\n## Phase 2: Top\n- [ ] 2.1 Show\n"
    write(project / ".swarm/plan.md", plan + "\n## Phase 3: Extras\n- [ ]* 3.1 Shine\n")
    session = Swarm(project).session("one")
    session.system_transform()
    tick(project, "1.1")
    assert "Phase 1: Base" in agent_runs(session, "ls").context
    brief = Swarm(project).session("two").system_transform()
    finished = next(line for line in brief.splitlines() if "Finished phases" in line)
    assert "Base" in finished and "Extras" not in finished


@pytest.mark.parametrize("config", ["", 'disable = ["activity"]'])
def test_the_reminder_needs_no_other_hook(planned, config):
    write(planned / ".swarm/config.toml", config)
    session = Swarm(planned).session("one", task="2.2")
    session.system_transform()
    assert sum("2.2" in session.after_tool("think", {}).context for _ in range(60)) == 2


@pytest.mark.parametrize(
    ("task", "told"),
    [
        ("9.9", True),
        ("Task 9.9", True),
        ("9.9: Export results", True),
        ("2.2", False),
        ("1.1", False),
        ("T099", False),
        ("Upgrade to 9.9", False),
        ("9.9 seconds is too slow", False),
    ],
)
def test_the_caller_hears_of_an_id_that_the_plan_lacks(planned, task, told):
    session = Swarm(planned).session("one", task=task)
    session.system_transform()
    notices = [*session.prompt("Go").notices, *session.prompt("Go on").notices]
    assert sum("is not in .swarm/plan.md" in notice for notice in notices) == told
