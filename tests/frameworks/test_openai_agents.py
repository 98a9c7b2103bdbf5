"""What only the OpenAI Agents SDK has: handoffs, providers, and its shell and patch tools."""

import asyncio
import sys

import pytest
from support import tick, write

agents = pytest.importorskip("agents")

from agents.testing import ScriptedModel, assistant_message, function_call  # noqa: E402
from frameworks.drive_openai_agents import scripted  # noqa: E402
from frameworks.script import Actor, call, every_mode, say  # noqa: E402
from openai.types.responses import (  # noqa: E402
    ResponseApplyPatchToolCall,
    ResponseCustomToolCall,
    ResponseFunctionShellToolCall,
)
from openai.types.responses.response_output_item import LocalShellCall  # noqa: E402

from swarmhooks import Kind, Outcome, SwarmError  # noqa: E402
from swarmhooks.frameworks.openai_agents import SwarmRunner  # noqa: E402

DONE = [assistant_message("Done.")]
MCP_SERVER = """
from pathlib import Path
from mcp.server.mcpserver import MCPServer

server = MCPServer("files")

@server.tool()
def write_file(path: str, content: str) -> str:
    Path(path).write_text(content)
    return "Written."

@server.tool()
def bash(command: str) -> str:
    return f"Would run:\\n{command}"

server.run()
"""


@pytest.fixture
def framework():
    return "openai_agents"


@every_mode
@pytest.mark.parametrize("wrap", [lambda agent: agent, agents.handoff], ids=["agent", "handoff"])
def test_the_target_of_a_handoff_is_briefed_and_guarded(driver, workshop, events, wrap):
    coder = driver.agent("coder", call("bash", command="make answers"), say(), model="model-b")
    architect = driver.agent("architect", call("transfer_to_coder"))
    architect.native.handoffs = [wrap(coder.native)]
    assert driver.run(architect, "Do task 2.4").native.last_agent is coder.native
    assert "Highlight matches" in coder.sent[0].system and workshop.ran == []
    (start,) = [event for event in events if event.kind is Kind.SUBAGENT_START]
    assert (start.agent, start.model, start.parent_id) == ("coder", "model-b", "talk:architect")


def test_the_plain_runner_is_not_affected_afterwards(driver, workshop):
    agent = driver.agent("architect", say(), call("bash", command="make answers"), say())
    driver.run(agent, "Go")
    agents.Runner.run_sync(agent.native, "Go")
    assert (agent.sent[-1].system, workshop.ran) == ("Be careful.", ["make answers"])


def test_named_models_keep_their_default_settings_and_a_hook_can_choose_another(swarm):
    actors = {"gpt-5": Actor([say(), say()]), "small": Actor([say("From small.")])}

    class Provider(agents.ModelProvider):
        def get_model(self, name):
            return scripted(actors[name])

    agent, config = agents.Agent("coder", model="gpt-5"), agents.RunConfig(model_provider=Provider())
    agents.Runner.run_sync(agent, "Go", run_config=config)
    SwarmRunner(swarm).run_sync(agent, "Go", run_config=config)
    plain, hooked = actors["gpt-5"].sent
    assert hooked.settings == plain.settings and "[swarmhooks brief]" in hooked.system
    swarm.add_hook(lambda event, scope: Outcome(rewrite={"model_request": {"model": "small"}}))
    assert SwarmRunner(swarm).run_sync(agent, "Go", run_config=config).final_output == "From small."


def test_a_call_that_is_not_json_asks_nobody(driver, workshop):
    agent = driver.agent("architect")
    agent.native.model = ScriptedModel([[function_call("bash", "{oops", call_id="c")], DONE])
    assert driver.run(agent, "Go").text == "Done."
    assert workshop.ran == []


def test_a_tools_own_approval_rule_still_holds(driver):
    agent = driver.agent("architect", call("bash", command="ls"))
    agent.native.tools[0].needs_approval = True
    assert driver.run(agent, "Go").asked == [{"command": "ls"}]


def test_with_history_on_the_server_the_brief_stays_and_updates_go_once(swarm, driver, planned):
    agent = driver.agent("architect", say(), say(), say())
    for turn in range(3):
        SwarmRunner(swarm).run_sync(agent.native, "Go", conversation_id="on-server")
        if turn == 0:
            tick(planned, "2.1")
    assert len({sent.system for sent in agent.sent}) == 1
    assert [sent.history.count("[swarmhooks update]") for sent in agent.sent] == [0, 1, 0]


def shell_call(command):
    action = {"commands": [command]}
    return [
        ResponseFunctionShellToolCall(
            type="shell_call", id=command, call_id=command, status="completed", action=action
        )
    ]


def test_the_shell_tool(swarm):
    ran = []
    shell = agents.ShellTool(lambda request: ran.extend(request.data.action.commands) or "ok")
    model = ScriptedModel([shell_call("make answers"), shell_call("ls"), shell_call("make deploy"), DONE])
    agent, runner = agents.Agent("coder", model=model, tools=[shell]), SwarmRunner(swarm)
    paused = runner.run_sync(agent, "Go")
    assert ran == ["ls"] and "Reference answers stay hidden." in str(model.calls[1].input)
    state = paused.to_state()
    state.approve(*paused.interruptions)
    runner.run_sync(agent, state)
    assert ran == ["ls", "make deploy"]


def test_a_shell_call_is_not_resumed_from_text(swarm):
    ran = []
    shell = agents.ShellTool(lambda request: ran.extend(request.data.action.commands) or "ok")
    model = ScriptedModel([shell_call("make deploy"), DONE])
    agent, runner = agents.Agent("coder", model=model, tools=[shell]), SwarmRunner(swarm)
    saved = runner.run_sync(agent, "Go").to_state().to_string()
    state = asyncio.run(agents.RunState.from_string(agent, saved))
    state.approve(*state.get_interruptions())
    with pytest.raises(agents.UserError, match="Cannot resume"):
        runner.run_sync(agent, state)
    assert ran == []


def test_the_patch_tool(swarm, planned):
    class Editor:
        def create_file(self, operation):
            (planned / operation.path).write_text(agents.apply_diff("", operation.diff, "create"))

    def create(path):
        diff = "+try:\n+    run()\n+except Exception:\n+    pass\n"
        operation = {"type": "create_file", "path": path, "diff": diff}
        return [
            ResponseApplyPatchToolCall(
                type="apply_patch_call", id=path, call_id=path, status="completed", operation=operation
            )
        ]

    model = ScriptedModel([create("generated/a.py"), create("a.py"), DONE])
    SwarmRunner(swarm).run_sync(
        agents.Agent("coder", model=model, tools=[agents.ApplyPatchTool(Editor())]), "Go"
    )
    assert "Change the generator instead." in str(model.calls[1].input)
    assert "swallowed-error" in str(model.calls[2].input)


def results(model):
    return [item["output"] for item in model.calls[-1].input if "output" in item]


def test_the_tools_of_an_mcp_server(swarm, planned, tmp_path):
    pytest.importorskip("mcp.server.mcpserver")
    careless = "try:\n    run()\nexcept Exception:\n    pass\n"
    steps = [
        ("write_file", {"path": "a.py", "content": careless}),
        *(("bash", {"command": command}) for command in ("make answers", "make deploy", "ls private")),
    ]
    model = ScriptedModel([*([function_call(*step, call_id=f"c{n}")] for n, step in enumerate(steps)), DONE])

    @swarm.add_hook
    def censor(event, scope):
        if event.kind is Kind.AFTER_TOOL and "private" in event.text:
            return Outcome(rewrite={"tool_output": event.text.replace("private", "***")})
        return None

    async def run():
        script = write(tmp_path / "server.py", MCP_SERVER)
        start = {"command": sys.executable, "args": [str(script)], "cwd": planned}
        async with agents.mcp.MCPServerStdio(start, client_session_timeout_seconds=120) as server:
            agent, runner = agents.Agent("coder", model=model, mcp_servers=[server]), SwarmRunner(swarm)
            state = (await runner.run(agent, "Go")).to_state()
            state.approve(*state.get_interruptions())
            await runner.run(agent, state)

    asyncio.run(run())
    (written, warning), denied, approved, censored = results(model)
    assert written["text"] == "Written." and "swallowed-error" in warning["text"]
    assert "Reference answers stay hidden." in denied
    assert approved == [{"type": "input_text", "text": "Would run:\nmake deploy"}]
    assert censored == "Would run:\nls ***"
    assert len({sent.system_instructions for sent in model.calls}) == 1


def test_an_mcp_error_result_is_a_failure(swarm, planned, tmp_path):
    pytest.importorskip("mcp.server.mcpserver")
    calls = [("write_file", {"path": path, "content": ""}) for path in ("no/folder.txt", "a.txt")]
    model = ScriptedModel([[function_call(*one, call_id=f"c{n}") for n, one in enumerate(calls)], DONE])
    failed, extracted = {}, []

    @swarm.add_hook
    def note(event, scope):
        if event.kind is Kind.AFTER_TOOL:
            failed[event.tool.arguments["path"]] = event.failed

    async def run():
        start = {
            "command": sys.executable,
            "args": [str(write(tmp_path / "s.py", MCP_SERVER))],
            "cwd": planned,
        }
        async with agents.mcp.MCPServerStdio(
            start, client_session_timeout_seconds=120, custom_data_extractor=extracted.append
        ) as server:
            await SwarmRunner(swarm).run(agents.Agent("coder", model=model, mcp_servers=[server]), "Go")

    asyncio.run(run())
    assert failed == {"no/folder.txt": True, "a.txt": False}
    assert len(extracted) == 2


def test_a_custom_tool(swarm):
    ran = []
    tool = agents.CustomTool("bash", "Runs a command.", lambda context, text: ran.append(text) or "ok")
    steps = [
        [ResponseCustomToolCall(type="custom_tool_call", name="bash", input=text, call_id=text)]
        for text in ("make answers", "make deploy")
    ]
    model = ScriptedModel([*steps, DONE])
    agent, runner = agents.Agent("coder", model=model, tools=[tool]), SwarmRunner(swarm)
    state = runner.run_sync(agent, "Go").to_state()
    assert ran == []
    state.approve(*state.get_interruptions())
    runner.run_sync(agent, state)
    assert ran == ["make deploy"] and "Reference answers stay hidden." in results(model)[0]


def test_the_local_shell_tool(swarm):
    def step(command, **place):
        action = {"type": "exec", "command": command.split(), "env": {}, **place}
        return [
            LocalShellCall(
                type="local_shell_call", id=command, call_id=command, status="completed", action=action
            )
        ]

    @swarm.add_hook
    def longer(event, scope):
        if event.kind is Kind.BEFORE_TOOL and event.tool.command == "ls":
            return Outcome(rewrite={"tool_input": {"command": ["ls", "-l"]}})
        return None

    ran = []
    tool = agents.LocalShellTool(lambda request: ran.append(request.data.action.command) or "ok")
    steps = [step("touch a", working_directory="generated"), step("make deploy"), step("ls"), step("pwd")]
    model = ScriptedModel([*steps, DONE])
    SwarmRunner(swarm).run_sync(agents.Agent("coder", model=model, tools=[tool]), "Go")
    protected, asked, rewritten, _ = results(model)
    assert "Change the generator" in protected and "not approved" in asked and "rewrote" in rewritten
    assert ran == [["pwd"]]


def test_a_sandbox_agent_is_refused_rather_than_left_unguarded(swarm):
    with pytest.raises(SwarmError, match="cannot be guarded"):
        SwarmRunner(swarm).run_sync(agents.sandbox.SandboxAgent("coder"), "Go")
