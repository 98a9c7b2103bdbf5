import pytest

from swarmhooks import Swarm
from swarmhooks.calls.effects import Effects
from swarmhooks.calls.site import Site
from swarmhooks.calls.tools import normalise


def classified(tool, arguments):
    return Effects(normalise(tool, arguments, "/p"), Site(("/p",), {"HOME": "/home/u"}, lambda *_: "")).action


@pytest.mark.parametrize(
    ("tool", "arguments", "command", "expected"),
    [
        ("Read", {"file_path": "a.py"}, "cat a.py", ("read", "file", "/p/a.py", "workspace", None)),
        (
            "view",
            {"path": "/p/s/.env"},
            "cd s && head .env",
            ("read", "file", "/p/s/.env", "workspace", "sensitive_read"),
        ),
        (
            "read",
            {"path": "/etc/hosts"},
            "sudo cat /etc/hosts",
            ("read", "file", "/etc/hosts", "local", None),
        ),
        (
            "write",
            {"path": "a", "content": "x"},
            "echo x > a",
            ("write", "file", "/p/a", "workspace", "write"),
        ),
        (
            "edit",
            {"path": "a", "old": "x", "new": "y"},
            "sed -i s/x/y/ a",
            ("edit", "file", "/p/a", "workspace", "write"),
        ),
        ("delete_file", {"path": "a"}, "rm a", ("delete", "file", "/p/a", "workspace", "destructive_write")),
        ("mcp__fs__read_file", {"path": "a"}, "wc < a", ("read", "file", "/p/a", "workspace", None)),
        (
            "WebFetch",
            {"url": "https://example.invalid/a"},
            "curl -s https://example.invalid/a",
            ("read", "url", "https://example.invalid/a", "public_web", None),
        ),
    ],
)
def test_a_tool_and_the_shell_are_classified_alike(tool, arguments, command, expected):
    assert classified(tool, arguments)[:5] == expected
    assert classified("bash", {"command": command})[:5] == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pytest -q", ("execute", "shell", "workspace", None)),
        ("git pull --rebase", ("read", "repository", "remote", None)),
        ("git -c a=b merge other", ("write", "repository", "workspace", "write")),
        ("git stash list", ("read", "repository", "workspace", None)),
        ("git clean -fd", ("write", "repository", "workspace", "destructive_write")),
        ("git push", ("publish", "repository", "remote", "publication")),
        ("git push -f", ("publish", "repository", "remote", "destructive_write")),
        ("gh auth token", ("read", "secret", "local", "credential_access")),
        ("npm publish", ("publish", "package", "public_web", "publication")),
        ("kubectl -n x delete pod a", ("write", "kubernetes", "remote", "runtime_change")),
        ("curl -d x https://example.invalid", ("send", "url", "public_web", "external_transfer")),
    ],
)
def test_commands(command, expected):
    action = classified("bash", {"command": command})
    assert (*action[:2], *action[3:5]) == expected


def test_a_compound_command_and_a_patch_have_parts():
    whole = classified("bash", {"command": "make > log && rm a; git push"})
    assert whole.fields()["operation_risk"] == "destructive_write"
    assert [part.activity for part in whole.parts] == [
        "shell.process_spawn",
        "file.write",
        "file.delete",
        "shell.process_spawn",
    ]
    patch = classified(
        "apply_patch", "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** End Patch"
    )
    assert [(part.action, part.resource) for part in patch.parts] == [("write", "/p/a"), ("delete", "/p/b")]


def test_what_cannot_be_told_is_left_out():
    assert classified("mcp__x__frobnicate", {"a": 1}).fields() == {}


def test_rules_match_on_the_fields(agent, configure):
    configure("""
        [[guard.actions]]
        action = "send"
        resource_kind = "email"
        decision = "ask"
        reason = "Mail leaves the company."
        [[guard.actions]]
        tool = "mcp__postgres__*"
        operation_risk = "write|destructive_write"
        [[guard.actions]]
        action = "delete"
        resource = "migrations/*"
        [[guard.actions]]
        resource_scope = "public_web"
        action = "publish"
    """)
    mail = agent.before_tool("mcp__gmail__send_email", {"to": ["a@example.invalid"]})
    assert (mail.decision, mail.rule) == ("ask", "protected-action")
    assert "Mail leaves the company." in mail.reason
    calls = [
        ("mcp__gmail__list_emails", {}, "none"),
        ("mcp__postgres__query", {"sql": "select 1; DROP TABLE a"}, "deny"),
        ("mcp__postgres__query", {"sql": "select 'drop'"}, "none"),
        ("bash", {"command": "ls && rm migrations/1.sql"}, "deny"),
        ("delete_file", {"path": "migrations/1.sql"}, "deny"),
        ("bash", {"command": "cat migrations/1.sql; rm a"}, "none"),
        ("bash", {"command": "npm publish"}, "deny"),
    ]
    assert [agent.before_tool(tool, arguments).decision for tool, arguments, _ in calls] == [
        c[2] for c in calls
    ]


def test_a_rule_with_no_condition_is_refused(configure, cli):
    configure('[[guard.actions]]\nreason = "x"')
    result = cli("guard", "--json", "ls")
    assert "guard.actions[1]" in result.err
    assert result.json[0]["decision"] == "none"


@pytest.mark.parametrize("tool", ["mcp__box__run_command", "mcp_box__run_command"])
def test_an_mcp_servers_shell_is_guarded_under_either_prefix(project, tool):
    assert Swarm(project).session("s").before_tool(tool, {"command": "git push -f"}).decision == "deny"


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("claude-code", "mcp__my_box__{}"),
        ("codex", "mcp__my_box__{}"),
        ("gemini", "mcp_my_box_{}"),
        ("opencode", "my_box_{}"),
        ("copilot", "my-box-{}"),
    ],
)
def test_an_mcp_servers_shell_is_guarded_under_each_hosts_name(cli, project, agent, host, name):
    tool, arguments = name.format("run_command"), {"command": "git push -f"}
    payload = {"session_id": "s", "cwd": str(project), "tool_name": tool, "tool_input": arguments}
    event = "BeforeTool" if host == "gemini" else "PreToolUse"
    if host == "opencode":
        event = "tool.execute.before"
        payload |= {"input": {"tool": tool, "sessionID": "s"}, "output": {"args": arguments}}
    assert "force-push" in cli("hook", host, stdin=payload | {"hook_event_name": event}).out
    for own, decision in (
        ("bash", "deny"),
        ("executeCommand", "deny"),
        ("execute", "none"),
        ("push", "none"),
    ):
        assert agent.before_tool(name.format(own), arguments).decision == decision
