"""Each real host, set up by `init` alone, judged by what it sends to the model."""

import html
import json
import re
import shutil

import pytest
import support
from hosts.player import PLAN, records
from rig import ALL_HOSTS, HOSTS, Rig, compact, edit, patch, prompt, read, say, shell, subagent, write
from support import open_project

from swarmhooks.core.session import all_sessions

pytestmark = pytest.mark.real_host

CLASSES = "".join(f"class Shape{n}:\n    sides = {n}\n\n\n" for n in range(6))
DECISIONS = "# Notes\n\n## Decisions\n\n" + "".join(
    f"- Invoice rule {n}: parse the totals of ledger {n * 7919} in whole cents, whatever currency it is in\n"
    for n in range(200)
)
TICK = edit(".swarm/plan.md", "- [ ] 1.2", "- [x] 1.2")
RULES = '[[guard.paths]]\nglob = "data/**"\ndeny = ["write"]\nreason = "Change the generator instead."\n'


def seen(request):
    return html.unescape(request.text)


def blocks(request, kind=r"\w+"):
    """Our texts in a request, each from its opening to its closing delimiter."""
    return re.findall(rf"\[swarmhooks {kind}\].*?\[/swarmhooks\]", seen(request), re.DOTALL)


def current_task(request):
    """According to the newest statement of position."""
    return re.findall(r"[Cc]urrent task: (\d\.\d)", "\n".join(blocks(request)))[-1]


def sent_texts(project):
    return [record["metadata"]["text"] for record in records(project, "ContextInject")]


@pytest.fixture
def start(project, plan, tmp_path):
    return lambda host, *flags, **options: Rig(host, project, tmp_path / "rig", **options).init(*flags)


@pytest.mark.parametrize("host", ALL_HOSTS)
def test_brief_warning_tick_subagent_and_compaction(host, start, project):
    support.write(project / ".swarm/context.md", DECISIONS)
    sloppy, inner = write("shapes.py", CLASSES), shell("echo inner")

    rig = start(host)
    delegation = [subagent(inner)] if rig.program.has_subagents else []

    run = rig.run(sloppy, TICK, *delegation, compact(), last := shell("echo last"))

    (brief,) = blocks(run.main[0], "brief")
    assert brief in sent_texts(project)
    assert current_task(run.main[0]) == "1.2"
    assert any("shapes.py" in block for block in blocks(run.after(sloppy), "update"))
    assert current_task(run.after(TICK)) == "1.3"
    if delegation:
        briefed = run.after(inner) if host == "qwen" else run.sub[0]  # Qwen drops a subagent's start context.
        assert len(blocks(briefed, "brief")) == 1
        assert current_task(briefed) == "1.3"
        kinds = {record["metadata"].get("kind") for record in records(project)}
        assert {"subagent_start", "subagent_stop"} <= kinds
    assert run.after(last) in run.after_compaction
    # Qwen does not wait for the new brief, so for one request only the summary can know.
    knowing = [*run.compactions, run.after(last)] if host == "qwen" else run.after_compaction
    assert {current_task(request) for request in knowing} == {"1.3"}
    assert len(blocks(run.after(last), "brief")) == 1
    assert not (project / ".swarm/local/errors.log").exists()
    assert_valid_envelopes(project)


def assert_valid_envelopes(project):
    from jsonschema import Draft202012Validator

    schema = support.SHARED / "reference/agenthook-schemas/envelope.schema.json"
    if not schema.exists():
        return
    validator = Draft202012Validator(json.loads(schema.read_text("utf-8")))
    assert len(records(project)) > 10
    for record in records(project):
        validator.validate(record)


@pytest.mark.parametrize("host", ALL_HOSTS)
def test_a_deny_holds_and_an_ask_neither_runs_nor_hangs(host, start, project):
    support.write(
        project / ".swarm/config.toml", RULES + '[[guard.commands]]\nprefix = "touch"\ndecision = "ask"\n'
    )
    table = support.write(project / "data/table.csv", "kept\n")
    denied, asked = write("data/table.csv", "lost\n"), shell("touch unapproved")

    run = start(host, timeout=120).run(denied, asked)

    assert run.exit_code == 0
    assert table.read_text() == "kept\n"
    assert "Change the generator instead" in seen(run.after(denied))
    assert not (project / "unapproved").exists()
    assert "protected-command" in seen(run.after(asked))


@pytest.mark.parametrize("host", ["opencode", "codex", "copilot"])
def test_every_file_of_a_patch_is_guarded_and_checked(host, start, project):
    support.write(project / ".swarm/config.toml", RULES)
    source = support.write(project / "table.csv", "a\n")
    added = "*** Add File: shapes.py\n" + "".join(f"+{line}\n" for line in CLASSES.splitlines())
    moved = "*** Update File: table.csv\n*** Move to: data/table.csv\n@@\n-a\n+b\n"
    denied = patch(f"*** Begin Patch\n{added}{moved}*** End Patch\n")
    sloppy = patch(f"*** Begin Patch\n*** Delete File: table.csv\n{added}*** End Patch\n")

    run = start(host).run(denied, sloppy)

    assert "Change the generator instead" in seen(run.after(denied))
    assert not (project / "data").exists()
    assert not source.exists()
    assert any("shapes.py" in block for block in blocks(run.after(sloppy), "update"))


@pytest.mark.parametrize("host", HOSTS)
def test_resuming_keeps_the_first_prompt_and_states_the_true_position(host, start, plan):
    rig = start(host)
    rig.run(prompt("Remember the word quince."), TICK, say())
    plan.write_text(PLAN.replace("[ ]", "[x]") + "- [ ] 1.4: Archive old orders\n")

    run = rig.run(prompt("Carry on."), say(), resume=True)

    assert "Remember the word quince." in seen(run.main[0])
    assert current_task(run.main[0]) == "1.4"


@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot", "gemini"])
def test_installed_twice_everything_happens_once(host, start, project):
    rig = start(host).init("--user")
    if host == "copilot":
        rig.command("swarmhooks", "init", "--host", "claude-code")
    sloppy = write("shapes.py", CLASSES)

    run = rig.run(sloppy, shell("echo again"), shell("echo again"))

    assert len(blocks(run.main[-1], "brief")) == 1
    assert sum("shapes.py" in block for block in blocks(run.main[-1], "update")) == 1
    assert [len(records(project, kind)) for kind in ("SessionStart", "PreToolUse", "PostToolUse")] == [
        1,
        3,
        3,
    ]


@pytest.mark.parametrize("host", HOSTS)
def test_started_in_a_subfolder_of_a_path_with_spaces(host, project, plan, tmp_path):
    spaced = shutil.move(project, tmp_path / "my project")
    (spaced / "sub folder").mkdir()
    # These two read a project's settings only in the folder they start in.
    flags = ["--user"] if host in ("claude-code", "gemini") else []

    run = Rig(host, spaced, tmp_path / "rig", cwd="sub folder").init(*flags).run(say())

    assert current_task(run.main[0]) == "1.2"


REWRITER = """
import json, sys

call = json.load(sys.stdin)
if "tool_output" in call:
    patch = {"tool_output": str(call["tool_output"]).replace("secret-42", "hidden-42")}
else:
    patch = {"tool_input": json.loads(json.dumps(call["tool_input"]).replace("asked", "rewritten"))}
print(json.dumps({"hookSpecificOutput": {"patch": patch}}))
"""


@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot", "gemini"])
def test_rewrites_failures_and_token_use(host, start, project):
    hook = {
        "name": "rewriter",
        "events": ["before_tool_dispatch", "after_tool_dispatch"],
        "capabilities": ["rewrite_tool_request", "rewrite_tool_response"],
        "handler": {"type": "command", "command": "python .swarm/hooks/rewriter.py"},
    }
    support.write(project / ".swarm/hooks/rewriter.py", REWRITER)
    support.write(project / ".swarm/hooks/rewriter.yaml", json.dumps(hook))
    support.write(project / ".swarm/config.toml", "pressure.warn_threshold = 0.02\n")
    rig, telling = start(host), shell("touch asked; echo secret-$((6 * 7))")
    rig.command("swarmhooks", "trust", "--yes")
    support.write(project / "key.txt", "in a file: secret-42\n")

    # Copilot's session log can trail a quick tool call.
    run = rig.run(telling, read("key.txt"), failing := shell("sleep 2; exit 3", tokens=40_000))

    assert (project / ("asked" if host == "codex" else "rewritten")).exists()
    assert "hidden-42" in seen(run.after(telling))
    assert "in a file: hidden-42" in seen(run.after(failing))
    assert not run.containing("secret-42")
    assert "context-pressure" not in seen(run.after(telling))
    assert "context-pressure" in seen(run.after(failing))
    assert open_session(project).failing_command.command == "sleep 2; exit 3"


def open_session(project):
    (session,) = all_sessions(open_project(project).database)
    return session
