import json
import tomllib

import pytest
import yaml
from support import commit, git, swarmhooks, write

FILES = {
    "opencode": ".opencode/plugins/swarmhooks.js",
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/swarmhooks.json",
    "gemini": ".gemini/settings.json",
    "open-agent-harness": ".openharness/hooks/swarmhooks.yaml",
}
ALL = [word for host in FILES for word in ("--host", host)]
THEIRS = {"type": "command", "command": "./audit.sh"}


def outside_swarm(files):
    return {name: content for name, content in files.items() if not name.startswith(".swarm")}


def test_init_twice_then_uninstall(repo, run, tree):
    first = run("init", *ALL)
    wired = tree(repo)
    assert first.code == 0, first.err
    assert set(FILES.values()) <= set(wired)
    assert "trust the hooks" in first.out
    assert "No plan yet" in first.out
    assert not [name for name, content in wired.items() if content and str(repo.parent).encode() in content]

    assert run("init", *ALL).out.count("already wired") == len(FILES)
    assert tree(repo) == wired

    assert run("uninstall").code == 0
    assert set(tree(repo)) == {".swarm", ".swarm/.gitattributes"}
    assert "Nothing to remove" in run("uninstall").out


def test_dry_runs_show_the_diff_and_write_nothing(repo, run, tree):
    write(repo / ".claude/settings.json", '{\n  "model": "opus"\n}\n')
    write(repo / "specs/001/tasks.md", "- [ ] T001 Start\n- [ ] T002 Go on\n")
    before = tree(repo, skip=[".git"])
    shown = run("init", "--dry-run").out
    assert '+    "PreToolUse": [' in shown
    assert "Plan: specs/001/tasks.md" in shown
    assert tree(repo, skip=[".git"]) == before

    run("init")
    wired = tree(repo)
    assert '-    "PreToolUse": [' in run("uninstall", "--dry-run").out
    assert tree(repo) == wired


def test_hosts_are_detected_by_project_home_and_path(repo, run, home, tmp_path):
    write(repo / "CLAUDE.md", "")
    (repo / ".github/workflows").mkdir(parents=True)
    (home / ".gemini").mkdir()
    write(tmp_path / "tools/codex", "").chmod(0o755)
    run("init")
    assert [host for host, file in FILES.items() if (repo / file).exists()] == [
        "claude-code",
        "codex",
        "gemini",
    ]


def test_with_no_host_it_says_how_to_name_one(repo, run):
    result = run("init")
    assert (result.code, (repo / ".swarm").is_dir()) == (0, True)
    assert "--host" in result.out


def test_user_hooks_leave_the_home_folder_as_it_was(repo, run, home, tree, tmp_path):
    write(home / ".claude/settings.json", '{"theme":"dark"}')
    before, elsewhere = tree(home), {"CODEX_HOME": str(tmp_path / "codex")}
    assert run("init", "--user", *ALL[:-2], env=elsewhere).code == 0
    assert {".config/opencode/plugins/swarmhooks.js", ".copilot/hooks/swarmhooks.json"} <= set(tree(home))
    assert (tmp_path / "codex/hooks.json").exists()

    assert "wired for all your projects" in run("init").out
    assert outside_swarm(tree(repo)) == {}
    run("uninstall", "--user", env=elsewhere)
    assert tree(home) == before


def test_the_home_folder_does_not_become_a_project(home):
    assert swarmhooks("init", "--host", "codex", cwd=home).code == 2
    assert swarmhooks("init", "--host", "codex", "--user", cwd=home).code == 0
    assert not (home / ".swarm").exists()


def test_a_linked_private_user_config_stays_so(run, home):
    real = write(home / "dotfiles/claude.json", "{}\n")
    real.chmod(0o600)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(real)
    run("init", "--user", "--host", "claude-code")
    assert "swarmhooks" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o600
    run("uninstall", "--user")
    assert (home / ".claude/settings.json").read_text() == "{}\n"


def test_empty_things_that_were_there_before_stay(repo, run, tree):
    (repo / ".github/hooks").mkdir(parents=True)
    write(repo / ".codex/hooks.json", "")
    write(repo / ".claude/settings.json", '{"hooks": {"Stop": [ ]}}')
    write(repo / ".gemini/settings.json", '{"ui": {}, "hooks": {}}')
    before = tree(repo)
    run("init", *ALL)
    run("uninstall")
    assert outside_swarm(tree(repo)) == before


def test_uninstall_keeps_what_the_user_added_since(repo, run):
    run("init", "--host", "claude-code", "--host", "codex")
    path = repo / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["PreToolUse"][0]["hooks"].append(THEIRS)
    path.write_text(json.dumps({**settings, "model": "opus"}))

    run("uninstall", "--host", "claude-code")
    assert json.loads(path.read_text()) == {"hooks": {"PreToolUse": [{"hooks": [THEIRS]}]}, "model": "opus"}
    assert (repo / ".codex/hooks.json").exists()


def test_init_repairs_its_own_entries_and_keeps_a_changed_timeout(repo, run):
    run("init", "--host", "claude-code")
    path = repo / ".claude/settings.json"
    good = json.loads(path.read_text())
    good["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 5
    worn = json.loads(json.dumps(good))
    worn["hooks"]["PreToolUse"][0]["hooks"][0]["command"] = "swarmhooks hook claude-code"
    worn["hooks"]["PostToolUse"] *= 2
    worn["hooks"]["Notification"] = worn["hooks"].pop("SessionStart")
    path.write_text(json.dumps(worn))

    run("init", "--host", "claude-code")
    assert json.loads(path.read_text()) == good


@pytest.mark.parametrize(
    "content",
    [
        '{"a": 1,}',
        "[]",
        '{"hooks": []}',
        '{"hooks": {"Stop": {}}}',
        "// c\n{}",
        "{}".encode("utf-16"),
        "[" * 9999,
    ],
    ids=lambda content: repr(content[:24]),
)
def test_a_config_we_cannot_parse_is_left_alone(repo, run, content):
    path = write(repo / ".claude/settings.json", content)
    before = path.read_bytes()
    result = run("init", "--host", "claude-code", "--host", "codex")

    assert (result.code, result.err.count("\n")) == (2, 1)
    assert ".claude/settings.json was left alone" in result.err
    assert path.read_bytes() == before
    assert (repo / ".codex/hooks.json").exists()


def test_anothers_file_under_our_name_is_neither_replaced_nor_removed(repo, run):
    path = write(repo / FILES["opencode"], "// my own swarmhooks glue\n")
    assert run("init", "--host", "opencode").code == 2
    run("uninstall")
    assert path.read_text() == "// my own swarmhooks glue\n"


@pytest.mark.parametrize("link", [".claude", ".swarm"])
def test_a_clones_link_cannot_make_us_write_outside_it(repo, run, tmp_path, link):
    (tmp_path / "outside").mkdir()
    (repo / link).symlink_to(tmp_path / "outside")
    result = run("init", "--host", "claude-code")
    assert (result.code, list((tmp_path / "outside").iterdir())) == (2, [])
    assert "outside the project" in result.err


@pytest.mark.parametrize(
    "arguments",
    [
        ["--host", "emacs"],
        ["--plan", "missing.md"],
        ["--plan", "../x.md"],
        ["--user", "--host", "open-agent-harness"],
    ],
)
def test_a_mistake_changes_nothing(repo, run, tree, arguments):
    write(repo.parent / "x.md", "- [ ] Outside\n")
    result = run("init", *arguments)
    assert (result.code, result.err.count("\n"), tree(repo)) == (2, 1, {})


def test_an_existing_plan_is_found_and_recorded(repo, run):
    write(repo / "specs/archive/000-old/tasks.md", "- [ ] T001 Old\n- [ ] T002 Older\n")
    write(repo / "specs/001-cart/tasks.md", "- [x] T001 Start\n- [ ] T002 Add the basket\n")
    assert "1 of 2 tasks done" in run("init").out
    assert run("plan", "--json").json["path"] == "specs/001-cart/tasks.md"


def test_a_given_plan_joins_the_config_and_later_runs_keep_it(repo, run):
    config = write(
        repo / ".swarm/config.toml", "# Ours\r\ndisable = []\r\n\r\n[slop]\r\nclass_threshold = 9\r\n"
    )
    before = config.read_bytes()
    write(repo / "docs/my plan.md", "- [ ] Mine\n")
    write(repo / "TODO.md", "- [ ] Other\n- [ ] Another\n")
    assert run("init", "--plan", "my plan.md", cwd=repo / "docs").code == 0
    run("init")

    assert config.read_bytes().startswith(before)
    assert tomllib.loads(config.read_text())["plan"] == {"path": "docs/my plan.md"}


def test_lessons_from_two_branches_merge(repo, run):
    write(repo / ".swarm/.gitattributes", "*.md text")
    run("init")
    store = write(repo / ".swarm/knowledge.jsonl", "base\n")
    commit(repo)
    git(repo, "checkout", "-qb", "other")
    store.write_text("base\ntheirs\n")
    commit(repo)
    git(repo, "checkout", "-q", "-")
    store.write_text("base\nours\n")
    commit(repo)
    git(repo, "merge", "-q", "other")

    assert store.read_text() == "base\nours\ntheirs\n"
    assert (repo / ".swarm/.gitattributes").read_text().startswith("*.md text\n")


def test_it_says_so_when_hosts_will_not_find_the_command(run, tmp_path):
    assert "will not find" in run("init", "--host", "codex", env={"PATH": str(tmp_path / "tools")}).out
    assert "will not find" not in run("init", "--host", "codex").out


def test_the_harness_hook_file_fits_the_published_schema(repo, run, shared):
    import jsonschema

    run("init", "--host", "open-agent-harness")
    definition = yaml.safe_load((repo / FILES["open-agent-harness"]).read_text())
    schema = json.loads((shared / "reference/open-agent-harness-hook.schema.json").read_text())
    schema["properties"]["events"]["items"]["enum"] += ["before_context_compact", "after_context_compact"]
    jsonschema.validate(definition, schema)
    assert "${env." not in definition["handler"]["command"]
