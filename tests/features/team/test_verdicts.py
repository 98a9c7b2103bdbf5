"""Who hears a verdict, and what a reviewer is told."""

import pytest
from support import agent_runs, agent_writes

READ = ("read", {"path": "x"})
REJECTION = "REJECTED: prices are rounded twice."


def finish(team, name="ann", task="1.1"):
    coder = team.agent(name)
    coder.claim(task)
    coder.system_transform()
    agent_writes(coder, team.tree(name) / f"{name}_code.py", "A = 1\n")
    agent_runs(coder, "pytest -q", "1 passed")
    assert coder.complete()
    return coder


@pytest.mark.parametrize("way", ["own reply", "delegation", "unnamed"])
def test_a_rejection_reaches_the_holder_and_the_lead_and_no_other_coder(any_team, way):
    ann, bob, idle = finish(any_team), any_team.agent("bob"), any_team.agent("idle")
    bob.claim("1.2")
    if way == "delegation":
        other_lead = any_team.swarm.session("other")
        other_lead.after_tool("task", {"subagent_type": "reviewer", "prompt": "Review 1.1"}, REJECTION)
    else:
        reviewer = any_team.agent("rev", "reviewer", "ann", task="1.1" if way == "own reply" else None)
        reviewer.model_reply(REJECTION)
        reviewer.model_reply("Anything else?")
        reviewer.close()
    for hearer in (ann, any_team.lead):
        assert f'rejected task 1.1: "{REJECTION}"' in hearer.after_tool(*READ).context
        assert "twice" not in hearer.after_tool(*READ).context
    for other in (bob, idle):
        assert "twice" not in other.after_tool(*READ).context + other.system_transform()


def test_a_rejected_task_can_be_claimed_again_and_holds_back_what_needs_it(any_team):
    ann = finish(any_team)
    any_team.merge("ann")
    any_team.agent("rev", "reviewer", "ann", task="1.1").model_reply(REJECTION)
    assert (any_team.states()["1.1"], any_team.states()["1.3"]) == ("ready", "waiting")
    bob = any_team.agent("bob")
    assert bob.claim().why == "rejected"
    brief = bob.system_transform()
    assert "Current task: 1.1" in brief and "rounded twice" in brief and "ann_code.py" in brief
    assert ann.claim("1.1") is None and bob.complete()
    assert (any_team.states()["1.1"], any_team.states()["1.3"]) == ("done", "ready")


def test_an_agent_without_an_api_mends_a_rejected_task_and_an_approval_closes_it(team):
    ann, reviewer = finish(team), team.agent("rev", "reviewer", "ann", task="1.1")
    ann.after_tool(*READ)
    reviewer.model_reply(REJECTION)
    assert "open again" in ann.after_tool(*READ).context
    agent_writes(ann, team.tree("ann") / "ann_code.py", "A = 2\n")
    assert team.holders() == {"1.1": "ann"}
    reviewer.model_reply("LGTM.")
    assert team.states()["1.1"] == "done" and "approved task 1.1" in ann.after_tool(*READ).context


@pytest.mark.parametrize("named", ["task", "prompt"])
def test_a_reviewer_is_briefed_on_the_finished_task_under_review(any_team, named):
    finish(any_team), finish(any_team, "bob", "1.2")
    reviewer = any_team.agent("rev", "reviewer", "ann", task="1.1" if named == "task" else None)
    reviewer.prompt("Review task 1.1" if named == "prompt" else "Go")
    brief = reviewer.system_transform()
    assert all(part in brief for part in ("task: 1.1", "rounded once", "ann_code.py", "`pytest -q` passed"))
    assert "1.3" not in brief and "bob_code.py" not in brief


def test_what_counts_as_a_verdict(team):
    texts = {
        "Verdict: changes requested": "ready",
        "I reject this. It rounds twice.": "ready",
        "Much detail. " * 100 + "\n**REJECTED** for rounding": "ready",
        "FAIL: rounding": "ready",
        "1.1 REJECTED\n1.2 APPROVED": "ready",
        "Approved. Bad input is rejected, as it should be.": "done",
        "The test that FAILED before passes now.": "done",
        "VERDICT: REJECTED\nLint status: passed": "ready",
        "REJECTED: it rounds twice. Test result: passed": "ready",
        "REJECTED - it cannot be APPROVED until that is mended": "ready",
        "FAIL: test_vat\nPASS: test_sum": "ready",
        "I cannot approve this.": "ready",
        "Tests FAILED: 3 of 10": "ready",
        "APPROVED. Bad input is now REJECTED with a 400.": "done",
        "Approved. The first version was REJECTED for rounding.": "done",
        "VERDICT: APPROVED\nResult: fail cases are covered": "done",
        "It was rejected last time.\nVERDICT: APPROVED": "done",
    }
    ann, states = finish(team), {}
    for text in texts:
        team.agent("rev", "tester", "ann", task="1.1").model_reply(text)
        states[text] = team.states()["1.1"]
        assert states[text] == "done" or (ann.claim("1.1") and ann.complete())
    assert states == texts


def test_a_testers_failing_command_goes_only_to_the_holder(team):
    ann, bob = team.agent("ann"), team.agent("bob")
    ann.claim("1.1"), bob.claim("1.2")
    agent_runs(team.agent("t", "tester", "ann", task="1.1"), "pytest -q", "FAILED test_vat", failed=True)
    assert "test_vat" in ann.after_tool(*READ).context and "test_vat" not in bob.system_transform()
