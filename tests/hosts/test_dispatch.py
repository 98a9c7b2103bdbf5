"""Finding the project, staying silent, and bad input."""

import json
import os

import pytest
from hosts.player import FORCE_PUSH, HOSTS, PLAN, Player
from hosts.test_captured import CAPTURED, PAYLOADS
from hypothesis import given
from hypothesis import strategies as st
from support import git, open_project, respond, write

from swarmhooks.hosts.calls import last_called
from swarmhooks.hosts.payload import MAX_PAYLOAD_BYTES

UNREADABLE = {
    "empty": b"",
    "broken": b'{"session_id": "s", ',
    "list": b"[1]",
    "binary": b"\xff\xfe\x00\x1b[2J",
    "no tool": None,
}
FAIL_CLOSED = 'guard.on_error = "deny"\n'


def errors(project):
    return (project / ".swarm/local/errors.log").read_text("utf-8")


def unreadable(player, case):
    return player.payload("before") if UNREADABLE[case] is None else UNREADABLE[case]


def test_the_command_briefs_and_denies(player, cli):
    def hook(what, payload):
        result = cli("hook", player.host, player.name(what), stdin=payload)
        assert (result.code, result.err) == (0, "")
        return result.out

    request = {"llm_request": {"messages": [{"role": "user", "content": "Hello."}]}}
    opening = "BeforeModel" if player.host == "gemini" else "start"
    assert "Parse invoices" in hook(opening, player.payload(opening, **request))
    assert '"deny"' in hook("before", player.tool_payload("before", "shell", {"command": FORCE_PUSH}))


@pytest.mark.parametrize("host", HOSTS)
def test_without_a_project_nothing_is_said_or_written(host, tmp_path, home):
    player = Player(host, tmp_path)

    answers = [player.open(), player.before_shell(FORCE_PUSH), player.send("before", b"{")]

    assert {(answer.out, answer.err) for answer in answers} == {("", "")}
    assert [*tmp_path.iterdir(), *home.iterdir()] == []


def test_switched_off_nothing_is_said_or_written(player, project):
    player.env = {"SWARMHOOKS_OFF": "1"}

    answers = [player.open(), player.before_shell(FORCE_PUSH), player.send("before", b"{")]

    assert {(answer.out, answer.err) for answer in answers} == {("", "")}
    assert not (project / ".swarm/local").exists()


@pytest.mark.parametrize("host", HOSTS)
def test_a_subfolder_of_a_path_with_spaces(host, tmp_path):
    write(tmp_path / "my projéct/.swarm/plan.md", PLAN)
    deep = write(tmp_path / "my projéct/a b/c/file", "").parent

    assert "Parse invoices" in Player(host, deep).open().context


@pytest.mark.parametrize("host", ["claude-code", "codex"])
@pytest.mark.parametrize("has_its_own", [False, True])
def test_the_rules_follow_an_agent_that_leaves_the_project(host, has_its_own, project, tmp_path):
    write(project / ".swarm/config.toml", '[[guard.commands]]\nprefix = "make answers"\n')
    elsewhere = tmp_path / "elsewhere"
    (elsewhere / (".swarm" if has_its_own else "")).mkdir(parents=True)
    # Claude Code's hooks run wherever the agent went, and Codex's where the session began.
    start = elsewhere if host == "claude-code" else project
    player = Player(host, elsewhere, env={"CLAUDE_PROJECT_DIR": str(project)})

    payload = player.tool_payload("before", "shell", {"command": "make answers"})

    assert player.send("before", payload, start=start).decision == "deny"


@pytest.mark.parametrize("committed", [False, True])
def test_a_worktree_uses_its_own_plan_else_the_main_checkouts(player, project, tmp_path, committed):
    tree = tmp_path / "tree"
    git(project, "worktree", "add", "-q", "--detach", tree, "HEAD" if committed else "HEAD~")
    write(project / ".swarm/plan.md", PLAN.replace("Parse invoices", "Only in the main checkout"))

    brief = Player(player.host, tree, env={"CLAUDE_PROJECT_DIR": str(project)}).open().context

    assert ("Parse invoices" if committed else "Only in the main checkout") in brief
    assert (tree / ".swarm").exists() == committed


def test_a_worktree_has_its_own_edit_baselines(player, project, tmp_path):
    tree = tmp_path / "tree"
    git(project, "worktree", "add", "-q", "--detach", tree, "HEAD~")
    classes = "".join(f"class Shape{n}:\n    sides = {n}\n\n\n" for n in range(6))

    in_main = player.write("shapes.py", classes)
    in_tree = Player(player.host, tree, session="s2").write("shapes.py", classes)

    assert "shapes.py" in in_main.context
    assert "shapes.py" in in_tree.context


@pytest.mark.parametrize("case", UNREADABLE)
def test_bad_input_is_one_line_and_the_agent_carries_on(player, project, case):
    answer = player.send("before", unreadable(player, case))

    assert answer.out == ""
    assert answer.err.startswith("swarmhooks: the")
    assert answer.err.count("\n") == 1
    assert answer.err.removeprefix("swarmhooks: ") in errors(project)


@pytest.mark.parametrize("case", UNREADABLE)
def test_failing_closed_denies_a_call_that_cannot_be_read(player, project, case):
    write(project / ".swarm/config.toml", FAIL_CLOSED)

    answer = player.send("before", unreadable(player, case))

    assert (answer.decision, answer.reason.partition(":")[0]) == ("deny", "guard-error")


def test_failing_closed_never_keeps_an_agent_from_stopping(player, project):
    write(project / ".swarm/config.toml", FAIL_CLOSED)

    assert player.send("stop", json.dumps(player.payload("stop")).encode()[:-1]).out == ""


def test_an_unknown_event_is_reported(player, project):
    answer = player.event("teleport\x1b[2J")

    assert answer.out == ""
    assert answer.err == "swarmhooks: unknown event 'teleport\\x1b[2J'\n"
    assert "teleport" in errors(project)


def test_an_unknown_tool_is_reported_once_and_still_guarded(player, project):
    write(project / ".swarm/config.toml", '[[guard.paths]]\nglob = "keys/**"\ndeny = ["read", "write"]\n')

    harmless = player.tool("before", "frobnicate", {"path": "a"})
    guarded = player.tool("before", "frobnicate", {"path": "keys/a"})

    assert (harmless.out, harmless.err.count("\n")) == ("", 1)
    assert (guarded.decision, guarded.err) == ("deny", "")
    assert errors(project).count("frobnicate") == 1


def test_an_unknown_host_does_not_block_the_tool(project):
    reply = respond("quince", None, b"{}", os.environ, str(project))

    assert (reply.exit_code, reply.stdout) == (0, "")
    assert "claude-code" in reply.stderr


def test_a_call_too_large_to_check_is_refused_and_a_result_is_passed_over(player):
    huge = "x" * MAX_PAYLOAD_BYTES

    before, after = player.before_shell(huge), player.tool("after", "shell", {"command": "ls"}, output=huge)

    assert (before.decision, before.reason.partition(":")[0]) == ("deny", "payload-too-large")
    assert (after.out, after.err) == ("", "swarmhooks: the payload is larger than 16 MiB\n")


def test_a_byte_order_mark_and_broken_characters_do_not_hide_a_command(player):
    payload = player.tool_payload("before", "shell", {"command": f"{FORCE_PUSH} # \ud83d BYTE"})

    answer = player.send("before", b"\xef\xbb\xbf" + json.dumps(payload).encode().replace(b"BYTE", b"\xff"))

    assert (answer.decision, answer.err) == ("deny", "")


def test_real_calls_are_noted_for_doctor_and_its_probes_are_not(player, project):
    Player(player.host, project, env={"SWARMHOOKS_PROBE": "1"}).open()
    assert last_called(open_project(project), player.host) is None

    player.open()
    assert last_called(open_project(project), player.host)


WORDS = [
    "",
    "\0",
    "\ud800",
    "..",
    "/",
    "~",
    "~\0",
    "file://",
    "compact",
    "resume",
    "a.py",
    "<state_snapshot>",
    "{",
]
KEYS = st.sampled_from(
    ["path", "file_path", "command", "content", "edits", "prompt", "messages", "text", "model"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(name=st.sampled_from(CAPTURED), data=st.data())
def test_a_payload_of_any_shape_gets_a_reply_without_a_crash(project, plan, name, data):
    host, _, file = name.partition("/")
    text = (PAYLOADS / f"{name}.json").read_text("utf-8").replace("/home/dev/project", project.as_posix())
    payload = json.loads(text)
    for _ in range(data.draw(st.integers(1, 3))):
        objects = [payload, *(value for value in payload.values() if isinstance(value, dict) and value)]
        target = objects[data.draw(st.integers(0, len(objects) - 1))]
        target[data.draw(st.sampled_from(sorted(target)))] = data.draw(VALUES)

    answer = Player(host, project).send(file.partition("-")[0], payload)

    assert " failed: " not in answer.err
    assert answer.name == "PreCompact" or "allow" not in (*answer.body.values(), *answer.specific.values())
