import json

import pytest
from support import write

HOSTS = [
    "opencode",
    "claude-code",
    "codex",
    "copilot",
    "gemini",
    "pi",
    "qwen",
    "kilo",
    "cursor",
    "open-agent-harness",
]


def findings(result, status):
    return [
        f"{found['message']} {found['fix']}" for found in result.json["findings"] if found["status"] == status
    ]


@pytest.fixture
def wired(repo, run):
    write(repo / ".swarm/plan.md", "- [x] One\n- [ ] Two\n")
    run("init", "--host", "codex")


def test_a_fresh_set_up_is_green_and_the_test_calls_leave_no_trace(repo, run):
    run("init", *(word for host in HOSTS for word in ("--host", host)))
    result = run("doctor", "--json")

    assert (result.code, result.json["ok"], findings(result, "broken")) == (0, True, [])
    assert sum("answered a test call" in text for text in findings(result, "ok")) == len(HOSTS)
    assert sum("never called" in text for text in findings(result, "note")) == len(HOSTS)
    assert not (repo / ".swarm/local/events.jsonl").exists()


def test_it_names_the_plan_the_tokenizer_the_last_call_and_the_gaps(repo, run, wired, vocabulary_dir):
    assert "Tokenizer: an estimate" in run("doctor").out
    run("hook", "codex", stdin={"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo)})
    report = run("doctor", env={"TIKTOKEN_CACHE_DIR": str(vocabulary_dir)}).out
    for fact in (".swarm/plan.md, 1 of 2", "Tokenizer: o200k_base (", "codex: last called us", "cannot ask"):
        assert fact in report


def test_no_project_and_no_host_are_broken(run):
    result = run("doctor", "--json")
    assert result.code == 1
    assert ["swarmhooks init" in text for text in findings(result, "broken")] == [True, True]


def test_a_command_that_hosts_cannot_find_is_broken(run, wired, tmp_path):
    result = run("doctor", "--json", env={"PATH": str(tmp_path / "tools")})
    (problem,) = findings(result, "broken")
    assert result.code == 1
    assert "let through" in problem
    assert ".venv" in problem


def test_an_edited_command_is_reported_and_never_run(repo, run, wired):
    path = repo / ".codex/hooks.json"
    config = json.loads(path.read_text())
    config["hooks"]["PreToolUse"][0]["hooks"][0]["command"] += "; echo > ran"
    path.write_text(json.dumps(config))

    (problem,) = findings(run("doctor", "--json"), "warning")
    assert "PreToolUse in .codex/hooks.json is your own" in problem
    assert not (repo / "ran").exists()


@pytest.mark.parametrize(
    ("file", "content", "said"),
    [
        (".swarm/config.toml", "slop.class_threshold = 'x'", "slop.class_threshold"),
        (".swarm/config.toml", "plan.path = 'gone.md'", "gone.md"),
        (".swarm/plan.md", "- [ ] é".encode("latin-1"), "not UTF-8"),
        (".swarm/context.md", "é".encode("latin-1"), "context.md"),
        (".codex/hooks.json", '{"swarmhooks', "not valid JSON"),
    ],
)
def test_a_broken_file_is_named(repo, run, wired, file, content, said):
    write(repo / file, content)
    result = run("doctor", "--json")
    assert result.code == 1
    assert said in findings(result, "broken")[0]


def test_a_host_with_hooks_switched_off_is_broken(repo, run):
    write(repo / ".claude/settings.json", '{"disableAllHooks": true}')
    run("init")
    assert "disableAllHooks" in findings(run("doctor", "--json"), "broken")[0]


def test_untrusted_commands_and_logged_errors_are_warnings(repo, run, wired):
    write(repo / ".swarm/config.toml", '[[lint]]\nglob = "*.py"\ncommand = ["ruff", "check", "{file}"]\n')
    run("hook", "codex", stdin="{")
    result = run("doctor", "--json")
    trust, errors = findings(result, "warning")
    assert result.code == 0
    assert "swarmhooks trust" in trust
    assert "errors.log" in errors

    run("trust", "--yes")
    assert findings(run("doctor", "--json"), "warning") == [errors]


@pytest.mark.parametrize(
    ("host", "file", "old", "new"),
    [
        ("codex", ".codex/hooks.json", '"PostCompact"', '"Interrupt"'),
        ("opencode", ".opencode/plugins/swarmhooks.js", "600_000", "300_000"),
    ],
)
def test_another_versions_hooks_are_a_warning_once_the_host_has_called(repo, run, host, file, old, new):
    run("init", "--host", host)
    write(repo / file, (repo / file).read_text().replace(old, new))
    assert run("doctor").code == 1

    run("hook", host, "Interrupt" if host == "codex" else "config", stdin={})
    result = run("doctor", "--json")
    (warning,) = findings(result, "warning")
    assert result.code == 0
    assert f"swarmhooks init --host {host}" in warning


def test_a_switch_in_another_settings_file_is_found(repo, run, home):
    run("init", "--host", "claude-code")
    for path in (repo / ".claude/settings.local.json", home / ".claude/settings.json"):
        write(path, '{"disableAllHooks": true}')

    result = run("doctor", "--json")
    assert "settings.local.json switches hooks off" in findings(result, "broken")[0]
    assert str(home) in findings(result, "warning")[0]


def test_cursor_on_claude_codes_hooks_is_no_problem(repo, run):
    run("init", "--host", "claude-code")
    run("hook", "claude-code", stdin={"cursor_version": "3", "hook_event_name": "sessionStart"})
    result = run("doctor", "--json")
    assert findings(result, "warning") == []
    assert any("cursor: runs the hooks in .claude/settings.json" in text for text in findings(result, "note"))
