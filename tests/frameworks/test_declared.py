"""What declared hooks block and rewrite, applied in each framework."""

import json

import pytest
from features.declared.definitions import BLOCK, hook, patch, prints
from features.declared.manual import write_first_hook
from frameworks.script import call, every_mode, say
from support import main, write

from swarmhooks import Kind, Outcome

EVERY_CAPABILITY = """rewrite_context rewrite_model_request rewrite_model_response rewrite_tool_request
rewrite_tool_response suppress_output""".split()


def trust(root):
    assert main(["trust", "--yes", "--root", str(root)]) == 0


@pytest.fixture
def declare(planned, swarm):
    def run(**answers):
        for event, answer in answers.items():
            name = event.replace("_", "-")
            definition = hook(name, event, prints(answer), capabilities=EVERY_CAPABILITY)
            write(planned / f".swarm/hooks/{name}.json", json.dumps(definition))
        trust(planned)

    return run


def test_the_hook_that_blocks_a_call_in_the_hosts_blocks_it_here(driver, workshop, planned):
    write_first_hook(planned)
    trust(planned)
    agent = driver.agent("architect", call("bash", command="make publish"), call("bash", command="ls"), say())
    driver.run(agent, "Go")
    assert workshop.ran == ["ls"]
    assert "Releases go out from CI" in agent.sent[1].messages[-1]


@every_mode
def test_rewrites_of_calls_results_settings_and_replies(driver, workshop, declare):
    declare(
        before_tool_dispatch=patch(tool_input={"command": "pwd"}),
        after_tool_dispatch={"suppressOutput": True},
        before_model_call=patch(model_request={"temperature": 0.25}),
        after_model_call=patch(model_response={"text": "Checked."}),
    )
    agent = driver.agent("architect", call("bash", command="ls"), say())
    assert driver.run(agent, "Go").text == "Checked."
    assert workshop.ran == ["pwd"]
    assert "hunter2" not in agent.sent[1].history
    assert agent.sent[0].settings["temperature"] == 0.25


@every_mode
def test_a_blocked_model_call_is_not_made(driver, declare):
    declare(before_model_call=BLOCK)
    agent = driver.agent("architect", say())
    assert "Not today." in driver.run(agent, "Go").text
    assert agent.sent == []


def test_a_withheld_reply_takes_its_tool_calls_along(driver, workshop, declare):
    declare(after_model_call=BLOCK)
    assert "Not today." in driver.run(driver.agent("architect", call("bash", command="ls")), "Go").text
    assert workshop.ran == []


def test_a_blocked_result_is_replaced_by_the_reason(driver, declare):
    declare(after_tool_dispatch=BLOCK)
    agent = driver.agent("architect", call("bash", command="ls"), say())
    driver.run(agent, "Go")
    assert "Not today." in agent.sent[1].messages[-1] and "hunter2" not in agent.sent[1].history


def test_rewritten_messages_reach_the_model_with_the_brief(driver, swarm):
    @swarm.add_hook
    def redact(event, scope):
        messages = [
            {**one, "content": one["content"].replace("hunter2", "***").replace("careful", "bold")}
            for one in event.messages
        ]
        extra = {"role": "user", "content": "Be quick."}
        rewrite = {"model_request": {"messages": [*messages, extra]}}
        return Outcome(rewrite=rewrite) if event.kind is Kind.MESSAGES_TRANSFORM else None

    agent = driver.agent("architect", call("bash", command="ls"), say())
    driver.run(agent, "Go")
    sent = agent.sent[1]
    assert sent.messages == ["Go", "", "exit 0, token=***", "Be quick."]
    assert sent.system.startswith("Be bold.\n\n[swarmhooks brief]")


def test_a_rewritten_summary(driver, declare):
    if not driver.tells_summariser:
        pytest.skip("the SDK has no summariser of its own")
    declare(after_context_compact=patch(context={"summaryText": "Shorter."}))
    agent = driver.agent("architect", call("bash", command="ls"), call("fill_window"), say())
    driver.run(agent, "Go")
    assert "Shorter." in agent.sent[-1].history and "Earlier work." not in agent.sent[-1].history


@pytest.mark.parametrize("framework", ["langchain"], indirect=True)
def test_a_blocked_summary_is_not_written(driver, declare):
    declare(before_context_compact=BLOCK)
    agent = driver.agent("architect", call("bash", command="ls"), call("fill_window"), say())
    driver.run(agent, "Go")
    assert (agent.summarised, agent.sent[-1].messages[0]) == ([], "Go")


@pytest.mark.parametrize("framework", ["pydantic_ai"], indirect=True)
def test_a_hook_chooses_another_model(driver, declare):
    declare(before_model_call=patch(model_request={"model_ref": "test"}), before_tool_dispatch=BLOCK)
    agent = driver.agent("architect")
    assert driver.run(agent, "Go").native.response.model_name == "test"
