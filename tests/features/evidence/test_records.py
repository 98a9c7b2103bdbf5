import hashlib
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from swarmhooks import Swarm
from swarmhooks.hosts.registry import HOSTS

NORMALISED_FIELDS = ("action", "resource_kind", "resource", "resource_scope", "operation_risk")
TOKEN = "ghp_" + "a1B2" * 9
PLAN = """# Plan
- [{}] 1.1 Parse the file
  - Acceptance: bad lines are named
- [{}] 1.2 Store it
- [{}] 1.3 Show it
"""


def hook(cli, host, name, **fields):
    return cli("hook", host, stdin={"hook_event_name": name, "session_id": "s1", **fields})


@pytest.mark.usefixtures("something_to_lose")
def test_a_whole_run_validates_against_the_published_schemas(example, session, log, validate):
    session.system_transform("Be careful.")
    session.prompt("Do task 2.4")
    for command in ("ls && cat a.txt", "git push -f", "git reset --hard"):
        session.before_tool("bash", {"command": command}, call_id=command)
    session.after_tool("bash", {"command": "git reset --hard"}, "ok", call_id="git reset --hard")
    session.compacting()
    session.compacted("summary")
    session.close()
    assert len({record["event_type"] for record in log()}) >= 15
    for record in log():
        validate(record)
    assert len({record["event_id"] for record in log()}) == len(log())
    validate(log()[0]["metadata"]["runtime_attestation"], "runtime-attestation.schema.json")
    validate(log("PreToolUse")[-1]["metadata"]["approval"], "approval-lifecycle.schema.json")


@pytest.mark.parametrize("host", HOSTS)
def test_each_manifest_validates(host, cli, validate):
    validate(cli("contract", "manifest", host).json, "publisher-manifest.schema.json")


def test_a_manifest_claims_only_what_the_host_exposes(cli):
    manifest = cli("contract", "manifest", "claude-code").json
    assert manifest["agenthook"]["events"]["PreLLMCall"] == "not_exposed"
    assert manifest["agenthook"]["events"]["PreToolUse"] == "supported"
    assert manifest["verification"]["conformance"] == "bronze"


def test_only_an_awaited_verdict_is_pre_commit(session, log, cli):
    session.system_transform("system")
    session.before_tool("read", {"path": "a"})
    session.after_tool("read", {"path": "a"}, "text")
    cli("hook", "copilot", "userPromptSubmitted", stdin={"sessionId": "s1", "prompt": "cannot be blocked"})
    assert {one["event_type"]: one["evidence_phase"] for one in log() if "kind" in one["metadata"]} == {
        "SessionStart": "observational",
        "PreLLMCall": "observational",
        "PreToolUse": "pre_commit",
        "PostToolUse": "post_hoc",
        "UserPromptSubmit": "observational",
    }


def test_the_attestation_follows_the_settings(project, log, configure):
    Swarm(project).session("guarded").prompt("hello")
    configure('disable = ["guard"]', 'guard.on_error = "deny"')
    Swarm(project).session("unguarded").prompt("hello")
    stated = [one["metadata"]["runtime_attestation"] for one in log("SessionStart")]
    assert [one["claims"]["tool_calls_are_runtime_gated"] for one in stated] == [True, False]
    assert [one["fail_mode"] for one in stated] == ["fail_open", "fail_closed"]


def test_what_was_injected_is_kept_once_with_its_tokens(example, session, log, real_tokens):
    system = session.system_transform("")
    session.system_transform("")
    first, second = (one["metadata"]["injected"] for one in log("PreLLMCall"))
    (told,) = log("ContextInject")
    assert told["metadata"]["text"] == system and told["metadata"]["authority"] == "none"
    assert told["metadata"]["parent_event_id"] == log("PreLLMCall")[0]["event_id"]
    assert real_tokens(system) <= first["tokens"] == second["tokens"] < 2 * real_tokens(system)
    assert first["sha256"] == second["sha256"] == hashlib.sha256(system.encode()).hexdigest()
    assert "position" in [item["kind"] for item in first["items"]]


def test_a_read_is_the_same_by_tool_or_by_shell(session, log, project):
    session.before_tool("read", {"path": ".env"})
    session.before_tool("bash", {"command": "cat .env"})
    by_tool, by_shell = ({key: one.get(key) for key in NORMALISED_FIELDS} for one in log("PreToolUse"))
    assert by_tool == by_shell
    assert (by_tool["action"], by_tool["resource"]) == ("read", str(project / ".env"))
    assert log("PreToolUse")[1]["tool_input"] == {"command": "cat .env"}


def test_each_part_of_a_command_or_patch_is_an_activity(session, log, project):
    patch = "*** Begin Patch\n*** Add File: new.py\n+x = 1\n*** Delete File: old.py\n*** End Patch"
    session.before_tool("apply_patch", patch)
    session.before_tool("bash", {"command": "cat a.txt && make"})
    calls = [one["event_id"] for one in log("PreToolUse")]
    parts = [(calls.index(one["metadata"]["parent_event_id"]), one["action"]) for one in log("ToolActivity")]
    assert parts == [(0, "write"), (0, "delete"), (1, "read"), (1, "execute")]


@pytest.mark.usefixtures("something_to_lose")
def test_only_a_serious_denial_is_an_incident(session, log):
    session.before_tool("bash", {"command": "git reset --hard"})
    outcome = session.before_tool("bash", {"command": "git push --force"})
    denied = log("PreToolUse")[1]["metadata"]
    assert (denied["decision"], denied["rule"], denied["reason"]) == ("deny", "force-push", outcome.reason)
    assert [one["metadata"]["rule"] for one in log("IncidentSignal")] == ["force-push"]


@pytest.mark.usefixtures("something_to_lose")
def test_a_call_that_ran_after_an_ask_is_not_taken_for_a_human_decision(session, log):
    session.before_tool("bash", {"command": "git reset --hard"}, call_id="c1")
    session.after_tool("bash", {"command": "git reset --hard"}, "ok", call_id="c1")
    request, resumed = log("HumanApprovalRequested", "HumanDecision", "ToolUseResumed")
    assert resumed["event_type"] == "ToolUseResumed"
    assert resumed["metadata"]["approval_ref"] == request["metadata"]["approval_ref"]


@pytest.mark.usefixtures("something_to_lose")
def test_an_approval_is_traced_from_request_to_use(cli, log):
    call = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}
    code = re.search(r"approve (\w+)", hook(cli, "codex", "PreToolUse", tool_use_id="1", **call).out)[1]
    assert cli("approve", code).code == 0
    hook(cli, "codex", "PreToolUse", tool_use_id="2", **call)
    trail = log("HumanApprovalRequested", "HumanDecision", "ToolUseResumed", "IncidentSignal")
    assert [(one["event_type"], one["session_id"], one["metadata"]["approval_ref"]) for one in trail] == [
        (name, "s1", code) for name in ("HumanApprovalRequested", "HumanDecision", "ToolUseResumed")
    ]


def test_lineage_tells_a_subagents_stop_from_the_runs(project, log):
    swarm = Swarm(project)
    root = swarm.session("root")
    child = swarm.session("child", parent=root)
    grandchild = swarm.session("grandchild", parent=child)
    for agent in (root, child, grandchild):
        agent.prompt("work")
    grandchild.close()
    root.close()
    inner, outer = (one["metadata"] for one in log("SessionEnd"))
    assert inner["lineage_session_ids"] == ["root", "child", "grandchild"]
    assert (inner["root_session_id"], inner["parent_session_id"], inner["depth"]) == ("root", "child", 2)
    assert (inner["terminal_scope"]["kind"], outer["terminal_scope"]["kind"]) == ("subagent", "run")
    assert {one["correlation_id"] for one in log() if "kind" in one["metadata"]} == {"root"}
    *_, last, seal = log()
    assert log("EvidenceSeal") == [seal]
    assert seal["metadata"]["hash"] == f"sha256:{last['annotations']['chain']['hash']}"


def test_agents_that_name_each_other_as_parent_end_the_lineage(project, log):
    Swarm(project).session("a", parent="b").prompt("work")
    Swarm(project).session("b", parent="a").prompt("work")
    assert log()[-1]["metadata"]["lineage_session_ids"] == ["a", "b"]


@pytest.fixture
def goals_after(project, log):
    """Saves a plan, lets two agents see it, and gives the goal records that this added."""
    agents = [Swarm(project).session(name, role="coder") for name in "ab"]

    def change(plan):
        before = len(log())
        write(project / ".swarm/plan.md", plan)
        for agent in agents:
            agent.prompt("go on")
        goals = [one for one in log()[before:] if one["event_type"].startswith("Goal")]
        return [
            (one["event_type"], one["metadata"]["goal_id"], one["metadata"]["goal_status"]) for one in goals
        ]

    return change


def test_goals_follow_the_plan_once_for_all_agents(goals_after, log):
    assert goals_after(PLAN.format(" ", " ", " ")) == [("GoalSet", "1.1", "active")]
    goal = log("GoalSet")[0]["metadata"]
    assert (goal["goal_source"], goal["goal_text"], goal["owner"]) == ("plan", "Parse the file", "coder")
    assert goal["constraints"] == ["acceptance: bad lines are named"]
    assert goals_after("") == goals_after(PLAN.format(" ", " ", " ")) == []
    ticked = PLAN.format("x", " ", " ")
    assert goals_after(ticked) == [("GoalStatus", "1.1", "completed"), ("GoalSet", "1.2", "active")]
    blocked = ticked.replace("Store it", "Store it [BLOCKED: no database]")
    assert goals_after(blocked) == [("GoalStatus", "1.2", "blocked"), ("GoalSet", "1.3", "active")]
    assert log("GoalStatus")[-1]["metadata"]["reason"] == "no database"
    replaced = blocked.replace("1.3 Show it", "1.4 Print it")
    assert goals_after(replaced) == [("GoalCleared", "1.3", "superseded"), ("GoalSet", "1.4", "active")]


def test_a_delegated_task_is_the_subagents_goal(project, session, log):
    with Swarm(project).session("child", role="reviewer", parent=session, task="Review the parser") as child:
        child.prompt("go")
    given_goal, cleared = (one["metadata"] for one in log("GoalSet", "GoalCleared"))
    assert (given_goal["goal_source"], given_goal["owner"]) == ("delegation", "reviewer")
    assert given_goal["terminal_scope"] == {"kind": "subagent", "session_id": "child"}
    assert cleared["previous_goal_id"] == given_goal["goal_id"]


def test_no_secret_reaches_the_log(project, log):
    write(project / ".swarm/plan.md", f"- [ ] 1.1 Log in with {TOKEN}\n")
    session = Swarm(project).session("run", task=f"use {TOKEN}")
    session.system_transform(TOKEN)
    session.prompt(f"my token is {TOKEN}")
    session.before_tool(
        "bash", {"command": f"git push -f https://me:{TOKEN}@example.invalid/x && ls {TOKEN}"}
    )
    arguments = {
        "auth": {"password": "correct horse"},
        TOKEN: 1,
        "argv": ["--token", "horse"],
        "env": [{"name": "DB_PASSWORD", "value": "horse"}],
        "max_tokens": 5,
    }
    session.before_tool("mcp__db__connect", arguments)
    session.after_tool("mcp__db__connect", arguments, TOKEN)
    stored = json.dumps(log())
    assert "a1B2a1B2" not in stored and "horse" not in stored
    assert log("PostToolUse")[0]["tool_input"]["max_tokens"] == 5


def test_large_input_is_kept_as_size_and_hash(session, log):
    content = "é" * 100_000
    session.before_tool("write", {"path": "big.txt", "content": content})
    assert log("PreToolUse")[0]["tool_input"] == {
        "path": "big.txt",
        "content": {"bytes": 200_000, "sha256": hashlib.sha256(content.encode()).hexdigest()},
    }


def test_any_arguments_give_a_bounded_strict_json_line(session, project, cli):
    text = st.text(st.characters(), max_size=20)
    values = st.recursive(
        st.none() | st.floats() | st.integers() | st.binary() | text,
        lambda inner: st.lists(inner, max_size=4) | st.dictionaries(text, inner, max_size=4),
    )
    calls = []

    @given(values)
    def call(value):
        calls.append(session.before_tool("custom", {"value": value}))

    call()
    for value in (["\0" * 4000] * 10_000, {str(n) * 300: n for n in range(10_000)}, "\ud800", 10**5000):
        calls.append(session.before_tool("custom", {"value": value}))
    lines = (project / ".swarm/local/events.jsonl").read_bytes().splitlines()
    records = [json.loads(line.decode(), parse_constant=pytest.fail) for line in lines]
    assert sum(one["event_type"] == "PreToolUse" for one in records) == len(calls)
    assert max(map(len, lines)) < 256 * 1024
    assert cli("log", "--verify").code == 0


def test_the_user_can_switch_the_log_off_and_a_clone_cannot(project, log, configure):
    write(project / ".swarm/config.toml", 'disable = ["evidence"]\n')
    Swarm(project).session("a").prompt("kept")
    configure('disable = ["evidence"]')
    Swarm(project).session("b").prompt("not kept")
    assert {one["session_id"] for one in log() if "kind" in one["metadata"]} == {"a"}


@pytest.mark.usefixtures("something_to_lose")
def test_log_filters_and_keeps_control_codes_off_the_terminal(example, session, cli):
    session.system_transform("")
    session.prompt("look \x1b[2J here")
    session.before_tool("bash", {"command": "git push -f"})
    Swarm(example).session("other").before_tool("bash", {"command": "git clean -fd"})

    def found(*options):
        return [(one["session_id"], one["event_type"]) for one in cli("log", "--json", *options).json]

    shown = cli("log", "--full").out
    assert "\x1b" not in shown and "DENY force-push" in shown and "| [swarmhooks" in shown
    assert found("--decision", "deny") == [("run-1", "PreToolUse")]
    assert found("--session", "oth", "--type", "PreToolUse", "--since", "1h") == [("other", "PreToolUse")]
    assert found("--rule", "force-push", "-n", "1") == [("run-1", "IncidentSignal")]
    assert found("--grep", "LOOK ") == [("run-1", "UserPromptSubmit")]
    assert found("--since", "2999-01-01") == []
    assert cli("log", "--since", "soon").code == cli("log", "--decision", "maybe").code == 2
