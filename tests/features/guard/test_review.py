"""Same-model pairs, delegations and context pressure."""

import json

import pytest
from support import write

from swarmhooks import Swarm

READ = ("read", {"path": "a.py"})


def team(project, coder_model, reviewer_model):
    swarm = Swarm(project)
    lead = swarm.session("lead", model="lead-model")
    lead.prompt("go")
    with swarm.session("c", role="coder", model=coder_model, parent=lead) as coder:
        coder.prompt("code")
    return lead, swarm.session("r", role="reviewer", model=reviewer_model, parent=lead)


def delegate(session, prompt="Review it.", agent="reviewer", **more):
    arguments = {"subagent_type": agent, "prompt": prompt, **more}
    before = session.before_tool("task", arguments)
    return before, before.context + session.after_tool("task", arguments, "ok").context


@pytest.mark.parametrize(
    ("coder", "reviewer", "same"),
    [
        ("anthropic/claude-sonnet-4-5", "claude-sonnet-4-5-20250929", True),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "openrouter/anthropic/Claude-Sonnet-4.5", True),
        ("claude-opus-4@20250514", "claude-opus-4[1m]", True),
        ("openai:gpt-4o", "gpt-4o-2024-08-06", True),
        ("gpt-4-0613", "azure/gpt-4", True),
        ("google-gla:gemini-2.5-pro", "models/gemini-2.5-pro-latest", True),
        ("gpt-4o", "gpt-4o-mini", False),
        ("claude-sonnet-4", "claude-sonnet-4-5", False),
        ("llama3:8b", "llama3:70b", False),
        ("model-a", "model-b", False),
        ("unknown", "unknown", False),
        (None, None, False),
    ],
)
def test_gate_blocks_the_reviewers_tools(project, configure, coder, reviewer, same):
    configure('adversarial.policy = "gate"')
    lead, checker = team(project, coder, reviewer)
    assert checker.before_tool(*READ).rule == ("same-model" if same else None)
    assert lead.before_tool(*READ).decision == "none"


def test_warn_tells_the_agent_and_the_user_once(project):
    _, reviewer = team(project, "m", "m")
    outcomes = [
        reviewer.prompt("review"),
        reviewer.before_tool(*READ),
        reviewer.after_tool(*READ),
        reviewer.prompt("more"),
    ]
    assert sum("same-model" in outcome.context for outcome in outcomes) == 1
    assert sum("same-model" in notice for outcome in outcomes for notice in outcome.notices) == 1
    assert {outcome.decision for outcome in outcomes} == {"none"}


@pytest.mark.parametrize(
    "setting", ['adversarial.policy = "ignore"', 'disable = ["same-model"]', "adversarial.pairs = []"]
)
def test_silence(project, configure, setting):
    configure(setting)
    outcome = team(project, "m", "m")[1].prompt("review")
    assert "same-model" not in outcome.context + "".join(outcome.notices)


def test_gate_blocks_the_delegation_by_seen_or_configured_models(project, configure):
    configure('adversarial.policy = "gate"\nmodels.coder = "stale"\nmodels.reviewer = "m"')
    lead, _ = team(project, "m", None)
    assert delegate(lead)[0].decision == "deny"
    assert delegate(lead, model="other")[0].decision == "none"
    assert delegate(lead, agent="coder")[0].decision == "none"


def test_opencode_swarms_models_and_other_pairs(project, agent):
    write(
        project / ".opencode/opencode-swarm.json",
        """{"adversarial_detection": {"policy": "gate", "pairs": [["coder", "test_engineer"]]},
            "agents": {"coder": {"model": "a/m"}, "test_engineer": {"model": "b/m"},
                       "reviewer": {"model": "m"}}}""",
    )
    assert delegate(agent, agent="test_engineer")[0].rule == "same-model"
    assert delegate(agent, agent="reviewer")[0].decision == "none"


def test_agents_without_a_parent_and_one_session_in_both_roles(project, configure):
    configure('adversarial.policy = "gate"')
    swarm = Swarm(project)
    swarm.session("c", role="coder", model="m").system_transform()
    assert swarm.session("r", role="reviewer", model="m").before_tool(*READ).decision == "deny"
    assert swarm.session("c", role="reviewer").before_tool(*READ).decision == "deny"


@pytest.mark.parametrize(
    ("prompt", "rule"),
    [
        ("TASK: " + "x " * 2001, "delegation-size"),
        ("Do task 2.1. " + "x " * 2001, "delegation-size"),
        ("Task: explore. " + "x " * 2001, None),
        ("TASK: add search\nTASK: add export", "delegation-batch"),
        ("**Task 1:** add search\n**Task 2:** add export", "delegation-batch"),
        ("TASK: tidy\nFILE: a.py\nFILE: b.py", "delegation-batch"),
        ("Implement tasks 2.1 and 2.2.", "delegation-batch"),
        ("TASK: Fix the parser. While you're at it, rewrite the docs.", "delegation-batch"),
        ("Find the parser. While you're at it, find the docs.", None),
        ("TASK: add search\nFILE: a.py", None),
        ("Implement task 2.1 and also run the tests.", None),
        ("Parse this:\n```\nTASK: a\nTASK: b\n```", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_delegation_warnings(agent, prompt, rule):
    outcome, told = delegate(agent, prompt, "coder")
    assert outcome.decision == "none"
    assert (rule in told) if rule else ("delegation-" not in told)
    assert "delegation-" not in delegate(agent, prompt, "coder")[1]


def test_the_size_limit_is_a_setting(agent, configure):
    configure("delegation.max_chars = 5")
    assert "delegation-size" in delegate(agent)[1]


def transform(agent, messages=(), **sizes):
    return agent.messages_transform(messages, **sizes).context


def test_a_limit_that_the_user_set_holds_for_any_delegation(agent, configure):
    configure("delegation.max_chars = 4000")
    assert "delegation-size" in delegate(agent, "x " * 2001, "coder")[1]


def test_a_delegation_among_the_messages(agent):
    assert "delegation-" not in transform(agent, messages=[{"role": "user", "content": "long " * 1000}])
    parts = [{"type": "text", "text": "coder\nTASK: a\nTASK: b"}]
    assert "delegation-batch" in transform(agent, messages=[{"role": "user", "content": parts}])


def test_pressure_is_told_once_at_each_level_of_a_window(agent):
    def told(used):
        return "context-pressure" in transform(agent, context_used=used, context_limit=1000)

    assert [told(used) for used in (699, 700, 800, 900, 950, 750)] == [False, True, False, True, False, False]
    agent.compacted()
    assert [told(used) for used in (100, 950, 750)] == [False, True, False]


def test_pressure_settings_and_the_estimate_from_messages(agent, configure):
    configure("[pressure]\ncontext_limit = 1000\nwarn_threshold = 0.2\ncritical_threshold = 0.4")
    assert "25% full" in transform(agent, messages=[{"role": "user", "content": "x" * 1000}])
    assert "soon be compacted" in transform(agent, messages=[{"role": "user", "content": "x" * 2000}])


def test_no_share_of_a_guessed_window_is_stated(agent):
    said = [agent.messages_transform([], context_used=used).context for used in (80_000, 100_400, 125_000)]
    assert ["context-pressure" in text for text in said] == [False, True, False]
    assert "about 100,000 tokens" in said[1] and "%" not in said[1]


def test_gemini_is_told_before_it_compacts_at_half(project, cli):
    def told(used):
        log = write(project / "t.jsonl", json.dumps({"tokens": {"total": used}}) + "\n")
        payload = {
            "session_id": "s",
            "cwd": str(project),
            "hook_event_name": "AfterTool",
            "timestamp": str(used),
        }
        payload |= {"tool_name": "glob", "tool_input": {}, "transcript_path": str(log)}
        return "context-pressure" in cli("hook", "gemini", stdin=payload).out

    assert [told(used) for used in (300_000, 380_000, 400_000, 480_000)] == [False, True, False, True]


def test_a_window_size_given_once_holds_for_later_events(agent):
    assert not agent.messages_transform([], context_used=10_000, context_limit=1_000_000).context
    assert "context-pressure" not in agent.messages_transform([], context_used=120_000).context
    assert "context-pressure" in agent.messages_transform([], context_used=700_000).context


@pytest.mark.parametrize("prompt", ["- [ ] 1.1 Log in\n- [ ] 1.2 Log out", "TASK: Do the following 3 tasks."])
def test_more_ways_to_bundle(agent, prompt):
    call = {"subagent_type": "coder", "prompt": prompt}
    told = agent.before_tool("task", call).context + agent.after_tool("task", call, "ok").context
    assert "delegation-batch" in told
