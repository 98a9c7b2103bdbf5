import json
import os
import shutil

import pytest
from features.declared.definitions import BLOCK, LS, errors, hook, note, patch, plugin_file, prints, seen
from support import respond, write

ARGUMENTS = '#!/bin/sh\nprintf "%s|" "$#" "$1" "$PLUGIN_ROOT" >&2\nexit 2\n'


@pytest.fixture
def plugin(project):
    root = project / ".swarm/hooks/my plugin"
    write(root / "scripts/check.sh", ARGUMENTS).chmod(0o755)
    write(root / "scripts/l'autre check.sh", ARGUMENTS).chmod(0o755)
    write(root / "package.json", "{}")
    return root


def test_commands_run_in_the_order_written_and_ignore_case(project, plugin, declare):
    commands = [
        "sleep 0.1; echo 1 >> order",
        "exit 1",
        "echo 2 >> order; cat > seen.jsonl",
        "echo Check parity",
    ]
    write(plugin / "hooks.json", plugin_file("PostToolUse", *commands, matcher="Write|Edit"))
    session = declare()
    session.after_tool("figma.read", {}, "ok")

    outcome = session.after_tool("figma.write", {}, "done")

    assert (project / "order").read_text() == "1\n2\n"
    assert "my plugin: Check parity" in outcome.context
    assert "hooks.PostToolUse[0].hooks[1]): it failed: exit code 1" in errors(project)
    assert {"hook_event_name": "PostToolUse", "tool_response": "done"}.items() <= seen(project)[0].items()


@pytest.mark.parametrize(
    ("command", "arguments", "given"),
    [
        ("./scripts/check.sh", {"file_path": "a b.py"}, "1|a b.py"),
        ('"./scripts/check.sh"', {"fileKey": "F1"}, "1|F1"),
        ('"${PLUGIN_ROOT}/scripts/check.sh"', {"path": "$(touch made);'\""}, "1|$(touch made);'\""),
        ("${CLAUDE_PLUGIN_ROOT}/scripts/check.sh", {"path": "a.py"}, "1|a.py"),
        ("./scripts/check.sh", {"path": "--help"}, "1|./--help"),
        ("./scripts/check.sh", {"path": "a\0b"}, "0|"),
        ("./scripts/check.sh", {}, "0|"),
        ("./scripts/l'autre check.sh", {"path": "a.py"}, "1|a.py"),
        ("./scripts/check.sh own", {"path": "a.py"}, "1|own"),
    ],
)
def test_only_a_bare_script_gets_the_resource(command, arguments, given, project, plugin, declare):
    write(plugin / "hooks.json", plugin_file("PreToolUse", command, matcher="*"))
    assert declare().before_tool("figma.write", arguments).reason == f"my plugin: {given}|{plugin}|"
    assert not (project / "made").exists()


@pytest.mark.parametrize(
    ("manifest", "field", "file"),
    [
        (".codex-plugin/plugin.json", {"hooks": "./config/own.json"}, "config/own.json"),
        (".claude-plugin/plugin.json", {}, "hooks/hooks.json"),
        ("plugin.json", {"hooks": ["hooks.json"]}, "hooks.json"),
        ("plugin.json", json.loads(plugin_file("PreToolUse", "./scripts/check.sh")), "unused.json"),
    ],
)
def test_a_manifest_names_the_hooks(manifest, field, file, plugin, declare, cli):
    write(plugin / manifest, json.dumps({"name": "figma", **field}))
    write(plugin / file, plugin_file("PreToolUse", "./scripts/check.sh"))
    assert declare().before_tool(*LS).reason == f"figma: 0||{plugin}|"
    for path in (plugin, plugin / manifest):
        result = cli("run", "PreToolUse", "--hooks", path, "--json", stdin={"tool_name": "Bash"})
        assert (result.json["reason"], result.err) == (f"0||{plugin}|", "")


def test_a_manifest_cannot_name_a_file_that_trust_does_not_cover(project, plugin, declare):
    write(project / "outside.json", plugin_file("PreToolUse", "exit 2"))
    write(plugin / "plugin.json", json.dumps({"hooks": "../../../outside.json"}))
    outcome = declare().before_tool(*LS)
    assert outcome.decision == "none"
    assert "plugin.json: hooks: ../../../outside.json is outside the plugin" in outcome.notices[0]


def test_a_wrong_entry_costs_only_itself(plugin, declare):
    entries = [{"type": "command"}, {"command": "true", "timeout": "5"}, {"command": "exit 2"}]
    write(plugin / "hooks.json", json.dumps({"hooks": {"PreTool": [], "PreToolUse": [{"hooks": entries}]}}))
    outcome = declare().before_tool(*LS)
    assert outcome.decision == "deny"
    assert [notice.split(": ")[1] for notice in outcome.notices] == [
        "hooks.PreTool",
        "hooks.PreToolUse[0].hooks[0].command",
        "hooks.PreToolUse[0].hooks[1].timeout",
    ]


@pytest.mark.parametrize(("said", "decision"), [("deny", "deny"), ("ask", "ask"), ("allow", "none")])
def test_json_answers(said, decision, project, plugin, declare):
    answer = {"hookSpecificOutput": {"permissionDecision": said, "updatedInput": {"command": "pwd"}}}
    write(plugin / "hooks.json", plugin_file("PreToolUse", prints(answer)))
    outcome = declare().before_tool(*LS)
    assert (outcome.decision, outcome.rewrite) == (decision, {})
    assert said == "deny" or "lacks the capability rewrite_tool_request" in errors(project)


def test_session_prompt_and_failure_events(project, plugin, declare):
    events = ["SessionStart", "UserPromptSubmit", "PostToolUseFailure", "Stop", "SessionEnd"]
    write(
        plugin / "hooks.json",
        json.dumps({"hooks": {one: [{"command": "cat >> seen.jsonl"}] for one in events}}),
    )
    with declare() as session:
        session.prompt("Go")
        session.after_tool(*LS, "fine")
        session.after_tool(*LS, "no such file", failed=True)
        session.run_end()
    assert [one["hook_event_name"] for one in seen(project)] == events
    assert (seen(project)[1]["prompt"], seen(project)[2]["error"]) == ("Go", "no such file")


def copilot_file(project, *entries):
    entries = [{"type": "command", **entry} for entry in entries]
    write(project / ".swarm/hooks/policy.json", json.dumps({"version": 1, "hooks": {"preToolUse": entries}}))


def test_copilots_form(project, declare):
    answer = prints({"permissionDecision": "deny", "permissionDecisionReason": "No."})
    write(project / "tools/check.sh", f"#!/bin/sh\ncat > ../seen.jsonl\n{answer}").chmod(0o755)
    checking = {"bash": "./check.sh", "powershell": "exit 0", "cwd": "tools"}
    copilot_file(project, {"bash": "sleep 60", "timeoutSec": 0.2}, checking)
    outcome = declare().before_tool(*LS)
    assert outcome.reason == "policy: No."
    assert "timed out after 0.2 s" in outcome.notices[0]
    assert (seen(project)[0]["toolName"], seen(project)[0]["toolArgs"]) == LS


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_powershell(project, declare):
    write(
        project / "check.ps1",
        "[Console]::Error.Write(([Console]::In.ReadToEnd() | ConvertFrom-Json).toolName); exit 2",
    )
    copilot_file(project, {"powershell": "./check.ps1", "timeoutSec": 20})
    assert declare().before_tool(*LS).reason == "policy: Bash"


def run(cli, tmp_path, *definitions, event="before_tool_dispatch", flags=("--json",)):
    for one in definitions:
        write(tmp_path / f"named/{one['name']}.yaml", json.dumps(one))
    payload = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    return cli("run", event, "--hooks", tmp_path / "named", *flags, stdin=payload, cwd=tmp_path)


def rewriting(command):
    answer = prints(patch(tool_input={"command": command}))
    return hook("a", "before_tool_dispatch", answer, capabilities=["rewrite_tool_request"])


def test_run_needs_no_project_and_no_trust(cli, tmp_path):
    noting = hook("b", "before_tool_dispatch", prints(note("Noted.")))
    result = run(cli, tmp_path, rewriting("pwd"), noting, {"name": "c"}, event="PreToolUse")
    assert (result.code, result.json["decision"], result.json["context"]) == (0, "none", "Noted.")
    assert result.json["payload"] == {"tool_name": "Bash", "tool_input": {"command": "pwd"}}
    assert "c.yaml: events: is missing" in result.err
    assert not (tmp_path / ".swarm").exists()


def test_run_guards_a_rewritten_call(cli, tmp_path):
    assert "force-push" in run(cli, tmp_path, rewriting("git push --force")).json["reason"]


def test_run_prints_no_control_codes(cli, tmp_path):
    result = run(
        cli, tmp_path, hook("a", "before_tool_dispatch", prints({**BLOCK, "reason": "\x1b[2J"})), flags=()
    )
    assert result.out == "ran: a\ndecision: deny\nreason: \ufffd[2J\n"


@pytest.mark.parametrize(
    ("event", "path", "stdin", "said"),
    [
        ("before_tool", "hooks.json", "{}", "unknown event"),
        ("PreToolUse", "gone.yaml", "{}", "gone.yaml: there is no such file"),
        ("PreToolUse", "hooks.json", "[", "not valid JSON"),
    ],
)
def test_run_refuses_a_mistake_in_one_line(event, path, stdin, said, project, cli):
    write(project / "hooks.json", plugin_file("PreToolUse", "true"))
    result = cli("run", event, "--hooks", path, stdin=stdin)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert said in result.err


def test_a_script_gets_the_agents_file_from_any_folder(project, plugin, declare):
    write(plugin / "hooks.json", plugin_file("PreToolUse", "./scripts/check.sh"))
    write(project / "sub/a.py", "")
    declare()
    call = {"tool_name": "read_file", "tool_input": {"file_path": "a.py"}, "cwd": str(project / "sub")}
    reply = respond("gemini", "BeforeTool", json.dumps(call).encode(), os.environ, str(project))
    assert f"1|{project / 'sub/a.py'}|" in reply.stdout


def test_session_start_comes_again_after_a_compaction(project, plugin, declare):
    write(
        plugin / "hooks.json", plugin_file("SessionStart", "echo Mind the gap", "exit 2", matcher="compact")
    )
    session = declare()
    assert "Mind the gap" not in session.prompt("go").context + session.system_transform()
    assert session.compacted("so far").decision == "none"
    assert "Mind the gap" in session.system_transform() + session.prompt("go on").context
    assert "SessionStart cannot be blocked" in errors(project)


def test_a_compaction_matcher_tests_the_hosts_trigger(project, plugin, declare):
    write(plugin / "hooks.json", plugin_file("PreCompact", "cat >> seen.jsonl", matcher="manual"))
    declare()
    for trigger in ("auto", "manual"):
        fields = {"session_id": trigger, "trigger": trigger, "transcript_path": "t.jsonl"}
        respond("claude-code", "PreCompact", json.dumps(fields).encode(), os.environ, str(project))
    assert [(one["trigger"], one["transcript_path"]) for one in seen(project)] == [("manual", "t.jsonl")]


@pytest.mark.parametrize(
    "call",
    [
        {"tool_name": "apply_patch", "tool_input": {"command": "*** Begin Patch\n*** Add File: a.py\n+x\n"}},
        {"toolName": "create", "toolArgs": '{"path": "a.py", "file_text": "x"}'},
    ],
)
def test_run_reads_any_hosts_call_for_a_plugin_without_a_manifest(call, project, plugin, cli):
    write(plugin / "hooks/hooks.json", plugin_file("PreToolUse", "./scripts/check.sh", matcher="Write|Edit"))
    hooks = str(plugin / "hooks/hooks.json")
    done = cli(
        "run", "PreToolUse", "--hooks", hooks, "--root", str(project), "--json", stdin=json.dumps(call)
    )
    assert json.loads(done.out)["reason"] == f"1|{project / 'a.py'}|{plugin}|"


def test_endless_output_fails_without_waiting_for_the_timeout(project, declare):
    declare(hook("noisy", "before_tool_dispatch", "yes")).before_tool(*LS)
    assert "its output is over 4 MiB" in errors(project)


def test_a_yaml_key_written_twice_is_named(project, declare):
    handlers = "handler: {type: command, command: a}\nhandler: {type: command, command: b}\n"
    write(project / ".swarm/hooks/two.yaml", f"name: two\nevents: [before_tool_dispatch]\n{handlers}")
    declare().before_tool(*LS)
    assert "two.yaml: handler: appears twice" in errors(project)
