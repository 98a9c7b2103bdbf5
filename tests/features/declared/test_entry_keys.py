"""The keys of a hooks.json entry that say what runs, and when."""

import json
import shutil
import sys

import pytest
from features.declared.definitions import LS, errors, hook, patch, prints
from rig import Rig, shell
from rig import write as writes
from support import write

from swarmhooks import ToolUse

BLOCKS = {"type": "command", "command": "exit 2"}


@pytest.fixture
def entries(project, declare):
    def run(*given, event="PreToolUse", group=(), file=(), others=(), **options):
        hooks = {"hooks": {event: [{"hooks": given, **dict(group)}]}, **dict(file)}
        write(project / ".swarm/hooks/my plugin/hooks.json", json.dumps(hooks))
        return declare(*others, **options)

    return run


def test_a_shell_with_args_never_reads_the_payload_as_its_script(project, entries):
    write(project / "gate.sh", "echo Gated >&2; exit 2\n")
    session = entries({"command": "bash", "args": ["gate.sh"]})
    assert session.before_tool("Bash", {"command": "echo $(touch made)"}).reason == "my plugin: Gated"
    assert not (project / "made").exists()


def test_args_reach_the_program_as_written(project, entries):
    root = project / ".swarm/hooks/my plugin"
    write(root / "show args", '#!/bin/sh\nprintf "%s|" "$@" >&2; exit 2\n').chmod(0o755)
    args = ["${CLAUDE_PLUGIN_ROOT}/a", "${CLAUDE_PROJECT_DIR}", "$(id) 'b' *", "${HOME}", ""]
    reason = entries({"command": "./show args", "args": args}).before_tool("Read", {"path": "a"}).reason
    assert reason == f"my plugin: {root}/a|{project}|$(id) 'b' *|${{HOME}}||"


def test_copilots_exec(entries):
    session = entries({"exec": sys.executable, "args": ["-c", "exit(2)"]}, file={"version": 1})
    assert session.before_tool(*LS).decision == "deny"


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_shell_chooses_powershell(project, entries):
    line = '[Console]::Error.Write("${CLAUDE_PROJECT_DIR}"); exit 2'
    session = entries({"command": line, "shell": "powershell", "timeout": 30})
    assert session.before_tool(*LS).reason == f"my plugin: {project}"


COMMANDS = {
    "Bash(git commit *)": (
        [
            "git commit",
            "git  commit -m 'a b'",
            "A=b git commit -a",
            "make && git commit -a || true",
            "ls\ngit commit -a | cat",
            "echo $(git commit -a)",
            "timeout 5 git commit",
            "sh -c 'git commit -a'",
            "for a in b; do git commit $a; done",
            'git commit -m "$(cat <<EOF\nwhy\nEOF\n)"',
            "$TOOL commit",
            "git $VERB",
            "if ((( ls",
        ],
        ["ls src", "git commit-tree a", "git log", "echo 'a; git commit -a'", "ls $DIR", "ls # git commit"],
    ),
    "Bash(npm test:*)": (["npm test", "npm test -- a"], ["npm tests"]),
    "Bash(npm test)": (["npm test", "ls; npm test"], ["npm test -- a"]),
    "Bash(ls*)": (["ls", "lsof"], ["els"]),
    "Bash(git * main)": (["git push origin main"], ["git status && echo main"]),
    'Bash(echo "a?[b]")': (["echo 'a?[b]'"], ["echo axb"]),
    "Bash(cat * | wc*)": (["cat a | wc -l"], ["cat a"]),
    "Bash": (["ls"], []),
}


@pytest.mark.parametrize("rule", COMMANDS)
def test_if_tests_each_command_of_a_script(rule, entries):
    session, (fitting, others) = entries({**BLOCKS, "if": rule}), COMMANDS[rule]
    for tool in ("Bash", "run_shell_command"):
        outcomes = {line: session.before_tool(tool, {"command": line}) for line in fitting + others}
        assert [line for line, outcome in outcomes.items() if outcome.rule == "my plugin"] == fitting
    assert session.before_tool("Read", {"file_path": "ls"}).decision == "none"


def edit(path):
    return "Edit", {"file_path": path, "old_string": "a", "new_string": "b"}


def read(path):
    return "read_file", {"file_path": path}


@pytest.mark.parametrize(
    ("rule", "fitting", "other"),
    [
        ("Edit(*.ts)", edit("a/b.ts"), edit("a/b.py")),
        ("Edit(src/**)", edit("src/a/b.py"), edit("lib/src/b.py")),
        ("Edit(/a.py)", edit("a.py"), read("a.py")),
        ("Read(./notes.md)", read("notes.md"), read("a/notes.md")),
        ("Read(//opt/**)", read("/opt/a"), read("opt/a")),
        ("mcp__db", ("mcp__db__query", {}), ("mcp__dbx__query", {})),
        ("mcp__db__get_*", ("mcp__db__get_row", {}), ("mcp__db__put_row", {})),
        ("Agent(Explore)", ("Task", {"subagent_type": "Explore"}), ("Task", {"subagent_type": "Plan"})),
        ("Skill(deploy)", ("Skill", {"skill": "deploy"}), ("Skill", {"skill": "review"})),
        (
            "WebFetch(domain:a.test)",
            ("WebFetch", {"url": "https://A.test/x"}),
            ("WebFetch", {"url": "https://b.test/a.test"}),
        ),
        (
            "PowerShell(Get-Content *)",
            ("PowerShell", {"command": "ls; get-content a"}),
            ("PowerShell", {"command": "ls"}),
        ),
        ("Bash(make *)", ("build", {"line": "make all"}), ("build", {"line": "ls"})),
    ],
)
def test_if_for_other_tools(rule, fitting, other, entries):
    session = entries({**BLOCKS, "if": rule}, tools={"build": ToolUse(command="line")})
    assert session.before_tool(*fitting).rule == "my plugin"
    assert session.before_tool(*other).decision == "none"


def test_if_sees_an_earlier_rewrite(entries):
    answer = prints(patch(tool_input={"command": "make all"}))
    rewrites = hook("a", "before_tool_dispatch", answer, capabilities=["rewrite_tool_request"])
    assert entries({**BLOCKS, "if": "Bash(make *)"}, others=[rewrites]).before_tool(*LS).rule == "my plugin"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"async": True}, ".async: is not supported"),
        ({"once": True}, ".once: is not supported"),
        ({"enabled": False}, ".enabled: is not supported"),
        ({"when": "never"}, ".when: is not supported"),
        ({"shell": "fish"}, ".shell: must be one of"),
        ({"args": "a b"}, ".args: must be a list"),
        ({"args": ["${user_config.key}"]}, "${user_config.key} is not supported"),
        ({"bash": "bash", "args": ["a"]}, ".args: goes with a program"),
        ({"if": "Bash(ls *)|Bash(rm *)"}, ".if: must be one permission rule"),
        ({"if": "tool == 'Bash'"}, ".if: must be one permission rule"),
        ({"if": "WebSearch(a)"}, ".if: a pattern for WebSearch is not supported"),
    ],
)
def test_an_entry_that_we_would_run_wrongly_is_refused_alone(keys, said, project, entries):
    outcome = entries({**BLOCKS, **keys}, {"command": "touch ran"}).before_tool(*LS)
    assert outcome.decision == "none" and said in outcome.notices[0]
    assert (project / "ran").exists()


@pytest.mark.parametrize("place", [{"group": {"if": "Bash(rm *)"}}, {"file": {"disableAllHooks": True}}])
def test_so_is_a_group_or_a_file(place, project, entries):
    assert entries(BLOCKS, **place).before_tool(*LS).decision == "none"
    assert "is not supported" in errors(project)


def test_if_on_another_event_is_refused(project, entries):
    assert entries({**BLOCKS, "if": "Bash"}, event="UserPromptSubmit").prompt("Go").decision == "none"
    assert "tool events only" in errors(project)


def test_keys_that_change_nothing_are_let_be(entries):
    keys = {"statusMessage": "a", "_why": "b", "async": False, "commandWindows": "exit 0"}
    outcome = entries(BLOCKS | keys, group={"description": "c"}, file={"description": "d"}).before_tool(*LS)
    assert (outcome.decision, list(outcome.notices)) == ("deny", [])


@pytest.mark.real_host
@pytest.mark.parametrize("host", ["claude-code"])
def test_the_same_entries_run_in_claude_code_itself(host, project, entries, tmp_path):
    rules = ["Bash(git log *)", "Bash(git log:*)", "Bash(git log)", "Bash(ec*)", "Bash(git * HEAD)", "Write"]
    rules += ["Write(*.ts)", "Write(src/**)", "Write(/src/*.ts)", "Edit(*.ts)"]
    lines = ["git log", "A=b git log -1 HEAD", "true && git log -1 | cat", "ls", "echo 'a; git log -1'"]
    script = 'import json, sys\ncall = json.load(sys.stdin)["tool_input"]\n'
    script += 'print(sys.argv[2], call.get("command") or call["content"], file=open(sys.argv[1], "a"))\n'
    write(project / "note.py", script)

    def noting(name):
        args = ["${CLAUDE_PROJECT_DIR}/note.py", str(tmp_path / name)]
        return [{"type": "command", "command": "python", "args": [*args, rule], "if": rule} for rule in rules]

    entries(*noting("ours"))
    rig = Rig(host, project, tmp_path / "rig").init()
    rig.command("swarmhooks", "trust", "--yes")
    settings = {"hooks": {"PreToolUse": [{"hooks": noting("theirs")}]}}
    write(rig.home / ".claude/settings.json", json.dumps(settings))
    rig.run(*map(shell, lines), *(writes(path, path) for path in ("src/a.ts", "lib/src/b.ts", "c.py")))
    ours, theirs = (sorted((tmp_path / name).read_text().splitlines()) for name in ("ours", "theirs"))
    assert ours == theirs
