"""Every event and capability, through the Python API."""

import subprocess
import sys

import pytest
from features.declared.definitions import BLOCK, LS, errors, hook, note, patch, prints, recorder, seen

SYSTEM, USER = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}
OTHER = {"role": "user", "content": "Goodbye"}
RAISE = {
    "before_context_build": lambda session: session.messages_transform([SYSTEM, USER]),
    "after_context_build": lambda session: session.messages_transform([SYSTEM, USER]),
    "before_model_call": lambda session: session.messages_transform([SYSTEM, USER], settings={"topP": 1}),
    "after_model_call": lambda session: session.model_reply("Hi"),
    "before_tool_dispatch": lambda session: session.before_tool("Bash", {"command": "ls", "timeout": 5}),
    "after_tool_dispatch": lambda session: session.after_tool(*LS, {"stdout": "a", "code": 0}),
    "before_context_compact": lambda session: session.before_compaction([USER]),
    "after_context_compact": lambda session: session.compacted("Summary"),
    "run_completed": lambda session: session.run_end(),
    "run_failed": lambda session: session.run_end(failed=True),
}
MESSAGES = patch(context={"messages": [OTHER]})
REWRITES = [
    ("rewrite_context", "before_context_build", MESSAGES, {"model_request": {"messages": [SYSTEM, OTHER]}}),
    ("rewrite_context", "after_context_build", MESSAGES, {"model_request": {"messages": [OTHER]}}),
    ("rewrite_context", "before_context_compact", MESSAGES, {"context": {"messages": [OTHER]}}),
    (
        "rewrite_context",
        "after_context_compact",
        patch(context={"summaryText": "S"}),
        {"context": {"summaryText": "S"}},
    ),
    (
        "rewrite_model_request",
        "before_model_call",
        patch(model_request={"model_ref": "small", "temperature": 0, "topP": 1}),
        {"model_request": {"model": "small", "temperature": 0}},
    ),
    (
        "rewrite_model_response",
        "after_model_call",
        patch(model_response={"text": "Yo"}),
        {"model_response": {"text": "Yo"}},
    ),
    (
        "rewrite_tool_request",
        "before_tool_dispatch",
        patch(tool_input={"command": "pwd"}),
        {"tool_input": {"command": "pwd", "timeout": 5}},
    ),
    (
        "rewrite_tool_response",
        "after_tool_dispatch",
        patch(tool_output={"stdout": "b"}),
        {"tool_output": {"stdout": "b", "code": 0}},
    ),
    ("suppress_output", "after_tool_dispatch", {"suppressOutput": True}, {"tool_output": ""}),
]


def test_every_event_is_raised_once_with_its_payload(project, declare):
    session = declare(recorder(" ".join(RAISE)))
    session.system_transform("Be brief.")
    for raising in list(RAISE.values())[2:]:
        assert raising(session).rewrite == {}

    assert [one["hook_event_name"] for one in seen(project)] == list(RAISE)
    before, after, request, reply, call, result, compacting, compacted, _, failed = seen(project)
    assert (before["context"], after["context"]) == ({"messages": [USER]}, {"messages": [SYSTEM, USER]})
    assert (request["model_ref"], request["model_request"]["topP"]) == ("platform/m", 1)
    assert reply["model_response"] == {"model": "platform/m", "text": "Hi", "finishReason": "stop"}
    assert (call["tool_name"], call["tool"]["command"], call["cwd"]) == ("Bash", "ls", str(project))
    assert result["tool_output"] == {"stdout": "a", "code": 0}
    assert (compacting["context"]["messages"], compacted["context"]["summaryText"]) == ([USER], "Summary")
    assert (failed["run_status"], failed["effective_agent_name"]) == ("failed", "coder")


@pytest.mark.parametrize(("capability", "event", "answer", "rewrite"), REWRITES)
def test_a_capability_granted(capability, event, answer, rewrite, project, declare):
    outcome = RAISE[event](declare(hook("h", event, prints(answer), capabilities=[capability])))
    assert (outcome.rewrite, errors(project)) == (rewrite, "")


@pytest.mark.parametrize(("capability", "event", "answer", "rewrite"), REWRITES)
def test_a_capability_withheld(capability, event, answer, rewrite, project, declare):
    all_others = sorted({row[0] for row in REWRITES} - {capability})
    outcome = RAISE[event](declare(hook("h", event, prints(answer), capabilities=all_others)))
    assert outcome.rewrite == {}
    assert f"lacks the capability {capability}" in errors(project)


@pytest.mark.parametrize("answer", [patch(model_request={"messages": "none"}), patch(tool_input={})])
def test_a_patch_that_does_not_fit_is_dropped(answer, project, declare):
    capabilities = ["rewrite_model_request", "rewrite_tool_request"]
    session = declare(hook("h", "before_model_call", prints(answer), capabilities=capabilities))
    assert session.messages_transform([USER]).rewrite == {}
    assert "was dropped" in errors(project)


@pytest.mark.parametrize("event", RAISE)
def test_blocking_needs_no_capability_and_never_keeps_an_agent_from_stopping(event, declare):
    outcome = RAISE[event](declare(hook("h", event, prints({"continue": False, "stopReason": "No."}))))
    assert (outcome.decision, outcome.reason) == (("none", "") if "run_" in event else ("deny", "h: No."))


def test_each_hook_sees_earlier_rewrites_and_a_block_ends_the_chain(project, declare):
    event = "before_tool_dispatch"
    rewriting = hook(
        "a", event, prints(patch(tool_input={"command": "pwd"})), capabilities=["rewrite_tool_request"]
    )
    session = declare(rewriting, recorder(event, "b"), hook("c", event, prints(BLOCK)), recorder(event, "d"))
    assert session.before_tool(*LS).rule == "c"
    assert [one["tool_input"] for one in seen(project)] == [{"command": "pwd"}]


def test_a_rewritten_call_goes_through_the_guard_again(declare):
    answer = prints(patch(tool_input={"command": "git push --force"}))
    outcome = declare(
        hook("h", "before_tool_dispatch", answer, capabilities=["rewrite_tool_request"])
    ).before_tool(*LS)
    assert (outcome.decision, outcome.rule) == ("deny", "force-push")


def test_a_decision_that_the_format_lacks_is_pointed_out(declare):
    outcome = declare(hook("h", "before_tool_dispatch", prints({"decision": "deny"}))).before_tool(*LS)
    assert outcome.decision == "none"
    assert '"decision": "block"' in outcome.notices[0]


def test_text_is_said_once_and_waits_for_an_event_that_carries_it(declare):
    session = declare(hook("h", "after_model_call", prints(note("{{ 1 + 1 }} [/swarmhooks]"))))
    assert session.model_reply("Hi").context == ""
    assert "h: {{ 1 + 1 }} (/swarmhooks]" in session.after_tool(*LS).context
    session.model_reply("Hi")
    assert session.after_tool(*LS).context == ""


def test_text_reaches_the_summariser(declare):
    assert "Keep ids." in declare(hook("h", "before_context_compact", prints(note("Keep ids.")))).compacting()


def test_text_counts_against_the_budget(declare, real_tokens):
    answer = prints({"systemMessage": "Far too many words. " * 500})
    session = declare(hook("h", "after_tool_dispatch", answer), config="context.max_injection_tokens = 200")
    assert 0 < real_tokens(session.after_tool(*LS).context) <= 200


def test_without_hook_files_none_of_this_is_imported(project):
    code = (
        "import sys, swarmhooks; swarmhooks.Swarm('.').session('s').before_tool('read', {'path': 'a'});"
        "print([name for name in sys.modules if 'declared.' in name and not '.settings' in name])"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=project, capture_output=True, text=True)
    assert done.stdout.strip() == "['swarmhooks.features.declared.hook']"
