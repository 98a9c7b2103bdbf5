"""Claims of agents that have no API: by a prompt, a delegation or a command."""

import pytest
from support import agent_runs, agent_writes, swarmhooks

READ = ("read", {"path": "x"})


def hook(folder, session, event, **fields):
    payload = {"session_id": session, "cwd": str(folder), "hook_event_name": event, **fields}
    return swarmhooks("hook", "claude-code", cwd=folder, stdin=payload).out


GIVING = [
    "Implement task 1.4",
    "Can you do 1.4?",
    "Your task is 1.4",
    "When you are ready, can you do 1.4?",
    "TASK: 1.4\nFILE: label.py",
    "Task 1.4: Test the label printer",
    "Check the docs, then work on 1.4",
    "Implement and test task 1.4",
    "Review 1.1, then implement 1.4",
    "Fix what the review found in task 1.4",
    "请实现1.4",
]
NOT_GIVING = [
    "Review task 1.4",
    "Please do a review of task 1.4",
    "Write tests for 1.4",
    "Verify the fix for task 1.4",
    "Task 1.4 is ready for review",
    "What does task 1.4 need?",
    "Should we start 1.4",
    "How would you do task 1.4?",
    "Explain how to implement 1.4",
    "I think task 1.4 is badly worded",
    "Do not start task 1.4",
]


def test_only_a_prompt_that_gives_a_task_claims_it(planned):
    from swarmhooks import Swarm

    (planned / ".swarm/plan.md").write_text("- [ ] 1.1: First\n- [ ] 1.4: Test the label printer\n")
    swarm, claimed = Swarm(planned), []
    for number, prompt in enumerate(GIVING + NOT_GIVING):
        with swarm.session(f"s{number}") as session:
            session.prompt(prompt)
            claimed += [(prompt, task.id) for task in swarm.tasks() if task.state == "held"]
    assert claimed == [(prompt, "1.4") for prompt in GIVING]


def test_only_a_coder_or_a_lone_agent_claims(team):
    for role in ("reviewer", "tester", "explorer", "architect"):
        team.agent(role, role, "ann", task="1.2").prompt("Do task 1.2")
    team.lead.prompt("Do task 1.2")
    assert team.holders() == {}
    team.agent("ann", task="1.2").system_transform()
    assert team.holders() == {"1.2": "ann"}


def test_a_second_agent_that_is_given_a_held_task_is_warned(any_team):
    any_team.agent("ann", task="1.1").system_transform()
    bob = any_team.agent("bob")
    assert "Task 1.1 is already held by coder ann" in bob.prompt("Implement task 1.1").context
    assert "Current task" not in bob.system_transform() and any_team.holders() == {"1.1": "ann"}
    delegation = {"subagent_type": "coder", "prompt": "Implement task 1.1"}
    assert "held by coder ann" in any_team.lead.before_tool("task", delegation).context


def test_the_current_task_passes_over_what_others_hold_or_have_done(team):
    team.agent("ann").claim("1.1")
    bob, plan = team.lone("bob"), team.plan("bob")
    bob.prompt("Do 1.2")
    agent_writes(bob, plan, plan.read_text().replace("[ ] 1.2", "[x] 1.2"))
    brief = team.lone("cy").system_transform()
    assert "Current task: 1.4" in brief
    assert "1.1 (held by coder ann on branch ann); 1.2 (done, not merged here, by agent bob" in brief


@pytest.mark.parametrize(("prompt", "tree"), [("Finish task 1.2", "bob"), ("continue", "ann")])
def test_a_person_takes_over_from_a_closed_terminal(team, prompt, tree):
    old = team.lone("ann")
    old.prompt("Implement task 1.2")
    agent_writes(old, team.tree("ann") / "stock.py", "HALF = 1\n")
    new = team.lone("bob", tree)
    new.system_transform()
    new.prompt("What is task 1.2 about?")
    assert team.holders() == {"1.2": "ann"}
    told = new.prompt(prompt).context
    assert "Current task: 1.2" in told and "stock.py" in told and team.holders() == {"1.2": "bob"}
    assert "has gone to agent bob" in old.prompt("Go on").context


@pytest.mark.parametrize("prompt", ["Take the next task", "Continue", "Work through the plan"])
def test_lone_agents_in_two_worktrees_get_different_tasks(team, prompt):
    for name in ("ann", "bob"):
        team.lone(name).prompt(prompt)
    assert team.holders() == {"1.1": "ann", "1.2": "bob"}


def test_the_claim_follows_an_agent_through_the_plan_and_ends_with_another_request(team):
    ann, plan = team.lone("ann"), team.plan("ann")
    ann.system_transform()
    ann.prompt("Work through the plan")
    told = agent_writes(ann, plan, plan.read_text().replace("[ ] 1.1", "[x] 1.1")).context
    assert "Current task: 1.2" in told and team.holders() == {"1.2": "ann"}
    ann.prompt("Forget that. Write a poem about the sea for the home page instead.")
    assert team.holders() == {}


def test_a_lone_agent_that_finished_its_task_gets_the_next_with_the_next_prompt(team):
    ann, plan = team.lone("ann"), team.plan("ann")
    ann.system_transform()
    ann.prompt("Do 1.2")
    assert "1.1" not in agent_writes(ann, plan, plan.read_text().replace("[ ] 1.2", "[x] 1.2")).context
    assert "Current task: 1.1" in ann.prompt("Continue").context


def test_a_delegation_claims_for_the_subagent_in_its_own_worktree(any_team):
    root, tree = any_team.root, any_team.tree("ann")
    hook(root, "s", "UserPromptSubmit", prompt="Do task 1.2")
    call = {"subagent_type": "general-purpose", "prompt": "Implement task 1.2", "description": "Stock"}
    hook(root, "s", "PreToolUse", tool_name="Agent", tool_input=call, tool_use_id="1")
    child = {"agent_id": "a1", "agent_type": "general-purpose"}
    assert "Current task: 1.2" in hook(tree, "s", "SubagentStart", **child)
    assert "a1" in any_team.holders()["1.2"]
    assert "[claim]" not in hook(root, "s", "UserPromptSubmit", prompt="How is it going?")
    hook(tree, "s", "SubagentStop", **child)
    assert any_team.holders() == {}


def test_the_commands(team, cli):
    first, second = (cli("claim", "--json").json["task"] for _ in range(2))
    assert (first["id"], second["id"], first["state"]) == ("1.1", "1.2", "held")
    refused = cli("claim", "1.3", "--json")
    assert (refused.code, refused.json) == (1, {"task": None, "why": "1.3 is waiting (needs 1.1)"})
    assert cli("claim", "9.9").code == cli("release", "9.9").code == 2
    assert cli("release", "1.2").out.startswith("Released 1.2")
    listed = swarmhooks("tasks", "--json", cwd=team.tree("ann")).json["tasks"]
    assert [task["state"] for task in listed] == ["held", "ready", "waiting", "ready", "waiting"]
    assert "waiting  2.1 Write the checkout (comes after 1.1, 1.2, 1.4)" in cli("tasks").out


def test_a_claim_from_an_agents_shell_or_in_its_name_is_its_own(team, cli):
    ann, bob = team.lone("ann"), team.lone("bob")
    ann.system_transform(), bob.system_transform()
    said = swarmhooks("claim", "1.2", cwd=team.tree("ann")).out
    assert "Current task: 1.2" in agent_runs(ann, "swarmhooks claim 1.2", said).context
    swarmhooks("claim", "1.4", "--agent", "bob", cwd=team.tree("bob"))
    assert "Current task: 1.4" in bob.after_tool(*READ).context
    assert team.holders() == {"1.2": "ann", "1.4": "bob"}
    cli("release", "1.4")
    assert "was released" in bob.after_tool(*READ).context and "1.4" not in team.holders()
