import json
import os

import pytest
from support import PLAN, agent_runs, agent_writes, git, swarmhooks, write

from swarmhooks import Swarm

BACKLOG = (
    "# Ideas\n- [ ] T001 Paint the shed in src/shed.py\n- [ ] T002 Mend the fence\n- [ ] T003 Run the tests\n"
)
LOGIN, CSV = "openspec/changes/add-login/tasks.md", "openspec/changes/use-csv/tasks.md"
JOB = "round every amount to whole cents before it is added up, and keep all of the names as they are now"


@pytest.fixture
def backlog(project):
    write(project / "TODO.md", BACKLOG)
    return project


@pytest.fixture
def changes(project):
    write(project / LOGIN, "## 1. Work\n- [ ] 1.1 Check the password\n")
    write(project / CSV, "## 1. Work\n- [ ] 1.1 Write the CSV\n- [ ] 1.2 Quote the commas\n")
    return project


def fresh_brief(session):
    session.compacted()
    return session.system_transform()


def test_a_plan_that_the_session_does_not_work_on_gets_one_line(backlog):
    seen = []
    swarm = Swarm(
        backlog, hooks=[lambda event, scope: seen.append((scope.plan.path, scope.task, scope.position))]
    )
    session = swarm.session("one")
    told = session.prompt("Make the login page load faster").context + session.system_transform()
    assert sum("TODO.md" in line for line in told.splitlines()) == 1
    assert sum(".swarm/context.md" in line for line in told.splitlines()) == 1
    told += agent_writes(session, backlog / "app.py", "x = 1\n").context
    write(backlog / "TODO.md", BACKLOG.replace("[ ] T001", "[x] T001"))
    told += "".join(agent_runs(session, "cat TODO.md").context for _ in range(27))
    told += session.compacting() + fresh_brief(session)
    for word in ("urrent task", "shed", "fence", "Python"):
        assert word not in told
    assert set(seen) == {("TODO.md", None, None)}


@pytest.mark.parametrize(
    "prompt",
    [
        "Do the next task",
        "next task please",
        "What's the next task?",
        "what's next?",
        "Hi!\n\nDo the next step of the plan",
        "Pick a task from the backlog",
        "Work on the next issue",
        "下一个任务是什么?",
        "Pick up the next open item from the backlog and implement it",
        "Looks good. Commit that and move on to the next task.",
        "Implement the remaining tasks",
        "Continue with the plan",
        "Work through the todo list",
        "Mach bitte mit der nächsten Aufgabe weiter",
        "Passe à la tâche suivante",
        "Haz la siguiente tarea",
        "Faça a próxima tarefa",
        "Сделай следующую задачу",
        "请做下一个任务",
        "次のタスクをお願いします",
        "다음 작업을 진행해 주세요",
        "/speckit.implement",
        "Start on @TODO.md.",
        "看一下TODO.md",
        "See .\\todo.md",
        "Do T001",
        "Please paint the shed in src/shed.py today",
    ],
)
def test_the_user_sends_the_session_to_the_plan(backlog, prompt):
    session = Swarm(backlog).session("one")
    session.system_transform()
    update = session.prompt(prompt).context
    assert "Current task: T001" in update
    assert "tick it in TODO.md" in update
    assert "Writing Python" in update
    assert "AGENTS.md or CLAUDE.md" in update
    assert "Current task: T001" in fresh_brief(session)


@pytest.mark.parametrize(
    "prompt",
    [
        "continue",
        "ok, go on",
        "继续",
        "Fix the typo in README.md",
        "Tidy vendor/lib/TODO.md and TODO.md.bak",
        "Remove the TODO in app.py",
        "Next task: add a footer",
        "Your next task is to add a footer",
        "Make the worker thread fetch the next task when idle",
        "Return the next item in the queue",
        "Don't start the next task yet",
        "Ignore TODO.md and add a footer",
        "Add a footer, then run the tests",
        "Make a plan for the footer",
        "Delete the remaining items",
        "We can do that in the next phase",
        "Fix the current task display",
        "Work on the API plan",
        "Implement the plan.",
        "Why does this fail?\n```\n M TODO.md\n M app.py\n```",
    ],
)
def test_other_prompts_do_not(backlog, prompt):
    session = Swarm(backlog).session("one")
    assert "Current task" not in session.prompt(prompt).context + fresh_brief(session)


def test_the_next_task_of_a_session_with_its_own_list_is_on_that_list(backlog):
    session = Swarm(backlog).session("one")
    session.after_tool("TodoWrite", {"todos": [{"content": "Add a footer", "status": "pending"}]})
    assert "Current task" not in session.prompt("next task").context + fresh_brief(session)


def test_a_task_named_in_words_is_the_current_one(backlog):
    session = Swarm(backlog).session("one")
    session.prompt("Mend the fence")
    assert "Current task: T002" in session.system_transform()


@pytest.mark.parametrize(
    ("given", "env", "config"),
    [
        ({"role": "coder"}, {}, ""),
        ({"role": "gardener"}, {}, ""),
        ({"task": "T001"}, {}, ""),
        ({}, {"SWARMHOOKS_ROLE": "reviewer"}, ""),
        ({}, {"SWARMHOOKS_PLAN": "TODO.md"}, ""),
        ({}, {}, 'plan.lead = "always"\n'),
    ],
)
def test_the_caller_sends_it_there(backlog, monkeypatch, given, env, config):
    write(backlog / ".swarm/config.toml", config)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert "Current task: T001" in Swarm(backlog).session("one", **given).system_transform()


def test_context_shows_the_brief_of_a_session_that_works_on_it(backlog):
    assert "Current task: T001" in swarmhooks("context", cwd=backlog).out


def test_the_projects_own_plan_always_leads(changes):
    write(changes / ".swarm/plan.md", PLAN)
    session = Swarm(changes).session("one")
    session.prompt(f"Look at {LOGIN}")
    assert "Current task: 2.1" in session.system_transform()


def test_an_agent_that_edits_the_plan_works_on_it(backlog):
    session = Swarm(backlog).session("one")
    session.system_transform()
    ticked = agent_writes(session, backlog / "TODO.md", BACKLOG.replace("[ ] T001", "[x] T001"))
    assert "Current task: T002" in ticked.context


def test_so_does_one_that_edits_it_through_its_tool(project):
    write(
        project / ".beads/issues.jsonl", json.dumps({"id": "a-1", "title": "Oil the gate", "status": "open"})
    )
    session = Swarm(project).session("one")
    assert "Oil the gate" not in session.system_transform() + agent_runs(session, "bd list").context
    assert "Oil the gate" in agent_runs(session, "bd update a-1 --status in_progress").context


def test_the_branch_names_the_plan_until_the_user_names_another(changes):
    git(changes, "checkout", "-qb", "feature/use-csv")
    session = Swarm(changes).session("one")
    assert "Write the CSV" in session.system_transform()
    session.prompt("Switch to add-login")
    assert "Current task: 1.1 Check the password" in fresh_brief(session)


def test_a_subagent_follows_its_parent(changes):
    swarm = Swarm(changes)
    parent = swarm.session("parent")
    parent.prompt("Add a footer")
    assert "Current task" not in swarm.session("early", parent=parent, role="coder").system_transform()
    parent.prompt("Now apply the use csv change")
    assert "Write the CSV" in swarm.session("late", parent=parent, role="coder").system_transform()


@pytest.mark.parametrize("naming", [LOGIN, "openspec/changes/add-login/", "add-login", "add-login/tasks.md"])
def test_each_session_stays_on_its_own_plan_to_the_end(changes, naming):
    swarm = Swarm(changes)
    one, two = swarm.session("one"), swarm.session("two")
    one.prompt(f"Implement {naming}")
    two.prompt(f"Implement {changes / CSV}")
    assert "Check the password" in one.system_transform()
    agent_writes(two, changes / CSV, "## 1. Work\n- [x] 1.1 Write the CSV\n- [ ] 1.2 Quote the commas\n")
    os.utime(changes / CSV, (2e9, 2e9))
    assert "commas" not in one.prompt("go on").context
    assert (
        "the plan is finished" in agent_writes(one, changes / LOGIN, "- [x] 1.1 Check the password\n").context
    )
    told = one.prompt("Do the next task").context + fresh_brief(one)
    assert "the plan is finished" in told
    assert "commas" not in told
    assert "Current task: 1.2 Quote the commas" in fresh_brief(two)


def test_an_archived_plan_is_not_replaced_by_another(changes):
    session = Swarm(changes).session("one")
    session.prompt("Implement add-login")
    session.system_transform()
    (changes / LOGIN).unlink()
    assert "no longer there" in agent_runs(session, "ls").context
    assert "Current task" not in fresh_brief(session)


def test_a_session_that_goes_on_with_the_work_goes_on_with_its_plan(changes):
    swarm = Swarm(changes)
    with swarm.session("monday") as monday:
        monday.prompt("Implement the whole of add-login today")
        agent_writes(monday, changes / "login.py", "x = 1\n")
    tuesday = swarm.session("tuesday")
    tuesday.system_transform()
    assert "Current task: 1.1 Check the password" in tuesday.prompt("continue").context


def test_status_shows_each_sessions_own_task_and_no_lone_architect(changes):
    swarm = Swarm(changes)
    swarm.session("one").prompt("Implement use-csv")
    swarm.session("two").prompt("Add a footer")
    agents = swarmhooks("status", "--json", cwd=changes).json["agents"]
    assert {one["session_id"]: one["task"] for one in agents} == {"one": "1.1 Write the CSV", "two": None}
    assert "architect" not in swarmhooks("status", cwd=changes).out
    swarm.session("three", role="coder").prompt("Start")
    assert "architect" in swarmhooks("status", cwd=changes).out


def test_the_report_and_the_handoff_of_a_lone_agent_at_other_work(backlog):
    Swarm(backlog).session("one").prompt("Add a footer to the page")
    assert "Current task" not in swarmhooks("handoff", cwd=backlog).out
    assert swarmhooks("report", cwd=backlog).code == 0
    assert "architect" not in (backlog / ".swarm/local/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("prompt", "leads"),
    [
        ("Fix the typo in README.md", True),
        (f"Change src/csv.py: {JOB}", True),
        (f"Be careful today: {JOB}", True),
        (f"Change src/billing.py: {JOB}", False),
        (f"Git branch: use-csv\n\nWork from playbooks/billing.md: {JOB}", False),
    ],
)
def test_a_branch_alone_yields_to_a_request_that_spells_out_other_work(changes, prompt, leads):
    write(changes / CSV, "- [ ] 1.1 Write the CSV in src/csv.py\n")
    git(changes, "checkout", "-qb", "use-csv")
    session = Swarm(changes).session("one")
    assert "Current task: 1.1" in session.system_transform()
    assert ("is not yours" in session.prompt(prompt).context) != leads
    assert ("Current task: 1.1" in fresh_brief(session)) == leads
    session.prompt("Now do the next task")
    assert "Current task: 1.1" in fresh_brief(session)


@pytest.mark.parametrize(
    ("name", "role", "leads"), [("helper", None, False), ("coder", None, True), (None, "gardener", True)]
)
def test_a_frameworks_name_for_an_agent_counts_only_if_it_is_a_role(backlog, name, role, leads):
    pytest.importorskip("pydantic_ai")
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart
    from pydantic_ai.models.function import FunctionModel

    from swarmhooks.frameworks.pydantic_ai import SwarmCapability

    requests = []

    def answer(messages, info):
        requests.append(f"{messages} {info.instructions}")
        return ModelResponse([TextPart("ok")])

    capability = SwarmCapability(Swarm(backlog), role=role)
    Agent(FunctionModel(answer), name=name, capabilities=[capability]).run_sync("Add a footer")
    assert "TODO.md" in requests[0]
    assert ("Current task: T001" in requests[0]) == leads
