"""`doctor` never says ok of a host whose hooks are switched off."""

import json

import pytest
from support import commit, git, write

OFF = '{"disableAllHooks": true}'
GEMINI_OFF = '\ufeff{\r\n// by /hooks\r\n"hooksConfig": {"disabled": ["other", "swarmhooks"]}}'


@pytest.fixture
def doctor(run):
    def doctor(host, **options):
        findings = run("doctor", "--json", **options).json["findings"]
        said = [(one["status"], f"{one['message']} {one['fix']}") for one in findings if one["check"] == host]
        return {status: " ".join(text for each, text in said if each == status) for status, _ in said}

    return doctor


@pytest.mark.parametrize(
    ("host", "file", "content", "named"),
    [
        ("claude-code", "~/.claude/settings.json", OFF, "disableAllHooks"),
        ("claude-code", "~/.claude/remote-settings.json", '{"allowManagedHooksOnly": true}', "allowManaged"),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n", "features.hooks"),
        ("codex", ".codex/config.toml", "\ufefffeatures.hooks = false\r\n", "features.hooks"),
        ("copilot", "~/.copilot/settings.json", OFF, "disableAllHooks"),
        ("copilot", ".github/copilot/settings.local.json", OFF, "disableAllHooks"),
        ("copilot", ".github/hooks/swarmhooks.json", OFF, "disableAllHooks"),
        ("gemini", "~/.gemini/settings.json", GEMINI_OFF, "hooksConfig.disabled"),
        ("gemini", "~/system.json", '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
        ("qwen", ".qwen/settings.json", OFF, "disableAllHooks"),
        ("pi", ".pi/settings.json", '{"extensions": ["-extensions/swarmhooks.js"]}', "extensions"),
    ],
)
def test_a_setting(host, file, content, named, repo, home, run, doctor):
    write(home / file[2:] if file.startswith("~") else repo / file, content)
    run("init", "--host", host)

    found = doctor(host, env={"GEMINI_CLI_SYSTEM_SETTINGS_PATH": str(home / "system.json")})

    assert "ok" not in found
    assert named in found["broken"]
    assert file.lstrip("~") in found["broken"]


@pytest.mark.parametrize(
    ("host", "variable"),
    [("opencode", "OPENCODE_PURE"), ("kilo", "KILO_DISABLE_PROJECT_CONFIG"), ("qwen", "QWEN_CODE_SAFE_MODE")],
)
def test_a_variable(host, variable, run, doctor):
    run("init", "--host", host)
    run("hook", host, "config", stdin={})

    found = doctor(host, env={variable: "true"})

    assert "ok" not in found
    assert variable in found["broken"]
    assert "broken" not in doctor(host, env={variable: "0"})


def test_the_users_plugin_still_runs_without_project_config(run, doctor):
    run("init", "--host", "opencode")
    assert "broken" in doctor("opencode", env={"OPENCODE_DISABLE_PROJECT_CONFIG": "1"})
    run("init", "--host", "opencode", "--user")
    assert set(doctor("opencode", env={"OPENCODE_DISABLE_PROJECT_CONFIG": "1"})) == {"ok", "note", "warning"}


def test_an_overruled_switch_breaks_nothing(repo, home, run, doctor):
    write(home / ".claude/settings.json", OFF)
    write(repo / ".claude/settings.json", '{"disableAllHooks": false, "allowManagedHooksOnly": true}')
    run("init", "--host", "claude-code")
    assert set(doctor("claude-code")) == {"ok", "note", "warning"}


def test_codex_state_counts_only_for_our_own_handlers(repo, home, run, doctor):
    theirs = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "./audit.sh"}]}]}}
    hooks = write(repo / ".codex/hooks.json", json.dumps(theirs))
    run("init", "--host", "codex")

    def disable(file, group):
        state = f"[hooks.state.'{file}:pre_tool_use:{group}:0']\nenabled = false\n"
        write(home / ".codex/config.toml", state)
        return doctor("codex")

    assert "broken" not in disable(hooks, 0)
    assert "broken" not in disable(home / "other/.codex/hooks.json", 1)
    assert "pre_tool_use:1:0" in disable(hooks, 1)["broken"]


def test_codex_wired_only_in_a_linked_worktree(repo, run, doctor, tmp_path):
    write(repo / ".swarm/plan.md", "- [ ] One\n")
    commit(repo)
    git(repo, "worktree", "add", "-q", "--detach", str(side := tmp_path / "side"))

    assert "only in this linked worktree" in run("init", "--host", "codex", cwd=side).out
    found = doctor("codex", cwd=side)
    assert "ok" not in found
    assert str(repo) in found["warning"]

    run("init", "--host", "codex")
    assert set(doctor("codex", cwd=side)) == {"ok", "note"}


def test_a_file_with_content_where_the_folder_belongs_is_kept(repo, run):
    path = write(repo / ".codex", "notes\n")
    result = run("init", "--host", "codex")
    assert (result.code, path.read_text()) == (2, "notes\n")
    assert ".codex is a file" in result.err
