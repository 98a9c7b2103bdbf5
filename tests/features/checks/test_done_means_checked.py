"""What the agent hears on a tick, and the person at the end of a turn."""

import re

import pytest
from support import agent_runs, agent_writes, commit, open_project, tick, write

from swarmhooks import Swarm
from swarmhooks.features.checks.tasks import task_checks
from swarmhooks.plan import load_plan

RED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 3 passed in 0.12s"
SEND_BACK = '[checks]\non_stop = "send-back"\n'


@pytest.fixture
def agent(project):
    write(project / "pytest.ini", "[pytest]\n")
    return Swarm(project).session("main")


def edit(agent, project, name="cart.py"):
    path = project / name
    agent_writes(agent, path, (path.read_text() if path.exists() else "") + "TOTAL = 1\n")


def ticks(agent, project, task="2.1"):
    plan = project / ".swarm/plan.md"
    return agent_writes(agent, plan, plan.read_text().replace(f"[ ] {task}", f"[x] {task}")).context


def states(root):
    project = open_project(root)
    plan = load_plan(project, ".swarm/plan.md")
    return {plan.find(key).id: found.state for key, found in task_checks(project, plan).items()}


def test_a_turn_that_ends_on_a_failing_check_is_told_to_the_person_once(agent, project):
    edit(agent, project)
    for _ in range(6):
        agent_runs(agent, "uv run pytest -q 2>&1 | tail -5", RED)
    ended = agent.run_end()
    assert ended.notices == ("failing-check: `uv run pytest -q` failed its last 6 runs.",)
    assert (ended.decision, ended.context) == ("none", "")
    assert "failing-check" not in agent.prompt("What does the cart do?").context
    assert not agent.run_end().notices


def test_unchecked_work_names_the_command_last_used_here(agent, project):
    earlier = Swarm(project).session("yesterday")
    for command in ("uv run pytest -q", "npm test", "pytest tests/test_tax.py", "ruff check"):
        agent_runs(earlier, command)
    edit(agent, project)
    (line,) = agent.run_end().notices
    assert (
        line == "unchecked-work: no check has run since cart.py changed. Last used here: `uv run pytest -q`."
    )
    assert not agent.run_end().notices


def test_a_fix_that_was_never_run_gets_both_rules_in_one_line(agent, project):
    agent_runs(agent, "pytest", RED, failed=True)
    edit(agent, project)
    (line,) = agent.run_end().notices
    assert line.startswith("failing-check: `pytest` failed its last run and was not run again")
    assert "unchecked-work" in line


@pytest.mark.parametrize(
    ("command", "quiet"),
    [
        ("pytest", True),
        ("mypy .", True),
        ("./tools/gate --fast", True),
        ("python tools/drill.py cart", True),
        ("./tools/gate --deploy", False),
        ("git status", False),
        ("echo pytest", False),
    ],
)
def test_any_check_after_the_last_code_edit_will_do(agent, project, command, quiet):
    write(
        project / ".swarm/config.toml", '[checks]\ncommands = ["tools/gate --fast", "tools/drill.py", ""]\n'
    )
    edit(agent, project)
    agent_runs(agent, command)
    edit(agent, project, "docs/cart.md")
    assert (not agent.run_end().notices) is quiet


@pytest.mark.parametrize(
    ("command", "told"), [("echo x=2 > cart.py && pytest", False), ("pytest; echo x=2 > cart.py", True)]
)
def test_the_order_within_one_command_counts(agent, project, command, told):
    agent.before_tool("bash", {"command": command})
    write(project / "cart.py", "x=2\n")
    agent.after_tool("bash", {"command": command}, "1 passed in 0.1s")
    assert bool(agent.run_end().notices) is told


def test_a_project_without_checks_is_left_alone(project):
    agent = Swarm(project).session("main")
    write(project / "package.json", '{"scripts": {"test": "echo no test specified"}}')
    edit(agent, project, "cart.js")
    assert not agent.run_end().notices


def test_a_check_for_another_language_is_not_offered(agent, project):
    edit(agent, project, "deploy.sh")
    assert agent.run_end().notices == ("unchecked-work: no check has run since deploy.sh changed.",)


def test_a_check_that_the_nearest_package_defines_is_offered(agent, project):
    write(project / "pnpm-lock.yaml", "")
    write(project / "web/package.json", '\ufeff{\r\n"scripts": {"lint": "eslint .", "test": "vitest"}}')
    edit(agent, project, "web/src/cart.ts")
    assert agent.run_end().notices[0].endswith("This project has: `cd web && pnpm run test`.")


def test_related_tests_are_found_by_name_import_and_history(agent, project):
    write(project / "tests/test_cart.py", "")
    write(project / "tests/test_checkout.py", "from shop.cart import TOTAL\n")
    write(project / "tests/test_tax.py", "from shop.tax import RATE\n")
    write(project / "tests/conftest.py", "from shop.cart import TOTAL\n")
    commit(project)
    for number in range(2):
        write(project / "shop/cart.py", f"COUNT = {number}\n")
        write(project / "tests/test_receipts.py", f"COUNT = {number}\n")
        commit(project)
    edit(agent, project, "shop/cart.py")
    (line,) = agent.run_end().notices
    assert line.endswith("Related tests: tests/test_cart.py, tests/test_checkout.py, tests/test_receipts.py.")


def test_a_subagent_checks_for_its_parent_and_one_we_cannot_see_may_have(agent, project):
    delegation = ("task", {"subagent_type": "coder", "prompt": "Test the cart."})
    edit(agent, project)
    agent.after_tool(*delegation, "Done.")
    assert not agent.run_end().notices
    child = agent._swarm.session("child", parent=agent)
    edit(child, project)
    assert not child.run_end().notices
    agent.after_tool(*delegation, "Done.")
    assert "unchecked-work" in agent.run_end().notices[0]


def test_a_tick_on_a_failing_check_is_told_to_the_agent_and_any_later_pass_settles_it(planned, agent):
    agent.prompt("Do the next task.")
    edit(agent, planned)
    agent_runs(agent, "pytest", RED, failed=True)
    told = ticks(agent, planned)
    assert "failing-check: task 2.1 is ticked, but `pytest` failed its last run" in told
    assert "test_total" in told
    assert states(planned) == {"2.1": "failing"}
    later = Swarm(planned).session("later")
    agent_runs(later, "ruff check")
    assert states(planned)["2.1"] == "failing"
    agent_runs(later, "pytest -q", "4 passed in 0.1s")
    assert states(planned)["2.1"] == "checked"


def test_a_tick_on_unchecked_work_is_told_and_a_checked_one_is_not(planned, agent):
    agent.prompt("Do the next task.")
    edit(agent, planned)
    assert "unchecked-work: task 2.1 is ticked" in ticks(agent, planned)
    assert states(planned) == {"2.1": "unchecked"}
    edit(agent, planned)
    agent_runs(agent, "pytest")
    assert "unchecked-work" not in ticks(agent, planned, "2.2")
    assert states(planned) == {"2.1": "checked", "2.2": "checked"}


def test_status_and_the_report_show_a_tasks_state(planned, agent, cli):
    agent.prompt("Do the next task.")
    agent_runs(agent, "pytest -q", RED, failed=True)
    ticks(agent, planned)
    assert cli("status", "--json").json["task_checks"] == [
        {"id": "2.1", "text": "Index titles in src/search.py", "state": "failing", "command": "pytest -q"}
    ]
    assert re.search(r"Checks +failing +2\.1.* pytest -q", cli("status").out)
    cli("report", "--out", str(planned / "run.html"))
    assert ">failing</span> <code>pytest -q</code>" in (planned / "run.html").read_text("utf-8")


def test_somebody_elses_tick_is_not_held_against_the_agent(planned, agent):
    agent.prompt("Do the next task.")
    edit(agent, planned)
    tick(planned, "2.4")
    assert "unchecked-work" not in agent.after_tool("read", {"path": "cart.py"}, "").context
    assert "2.4" not in states(planned)


def test_send_back_never_happens_twice_in_a_row(agent, project):
    write(project / ".swarm/config.toml", SEND_BACK)
    agent_runs(agent, "pytest", RED, failed=True)
    first = agent.run_end()
    assert first.sends_back
    assert "test_total" in first.reason
    agent.prompt(first.reason)
    agent_runs(agent, "pytest", RED, failed=True)
    second = agent.run_end()
    assert (second.decision, len(second.notices)) == ("none", 1)
    edit(agent, project)
    assert agent.run_end().sends_back


@pytest.mark.parametrize("options", [{"failed": True}, {"can_send_back": False}])
def test_a_run_that_cannot_go_on_is_not_sent_back(agent, project, options):
    write(project / ".swarm/config.toml", SEND_BACK)
    edit(agent, project)
    assert agent.run_end(**options).decision == "none"


@pytest.mark.parametrize(
    ("off", "on"), [("failing-check", "unchecked-work"), ("unchecked-work", "failing-check")]
)
def test_each_rule_has_its_own_switch(agent, project, off, on):
    write(project / ".swarm/config.toml", f'disable = ["{off}"]\n')
    agent_runs(agent, "pytest", RED, failed=True)
    edit(agent, project)
    (line,) = agent.run_end().notices
    assert on in line
    assert off not in line


@pytest.mark.parametrize(
    ("command", "text", "told"),
    [("./codemod", "TOTAL = 2\n", True), ("./tidy", "TOTAL=1\n", False), ("make test", "TOTAL = 2\n", False)],
)
def test_code_that_a_program_rewrote_counts_at_the_end_of_the_turn(agent, project, command, text, told):
    write(project / "cart.py", "TOTAL = 1\n")
    commit(project)
    agent.before_tool("bash", {"command": command})
    write(project / "cart.py", text)
    agent.after_tool("bash", {"command": command})
    assert ("since cart.py changed" in "".join(agent.run_end().notices)) == told
    agent.prompt("Thanks")
    assert not agent.run_end().notices


@pytest.mark.parametrize(
    "command",
    [
        "docker compose run --rm web pytest",
        "docker exec app npm test",
        "mise run test",
        "pixi run test",
        "npm t",
    ],
)
def test_the_exit_status_of_a_launcher_is_its_checks(agent, command):
    agent_runs(agent, command, "it broke", failed=True)
    assert agent.run_end().notices == (f"failing-check: `{command}` failed its last run.",)
