import fcntl
import json
import shlex
import sys
import threading

import pytest
from features.declared.definitions import BLOCK, LS, errors, hook, prints, recorder, seen
from support import write

from swarmhooks import Swarm

BEFORE = "before_tool_dispatch"
LAST = hook("z", BEFORE, prints(BLOCK))
QUICK = "declared.timeout = 0.4"
PROMPT = {"type": "prompt", "prompt": {"inline": "Is this safe?"}}
AGENT = {"type": "agent", "agent": "critic", "task": {"file": "task.md"}}
PATIENT_LAST = {**LAST, "handler": {**LAST["handler"], "timeout_seconds": 10}}


def fails_and_the_chain_goes_on(declare, handler, **options):
    outcome = declare(hook("h", BEFORE, handler), PATIENT_LAST, **options).before_tool(*LS)
    assert outcome.rule == "z"
    (notice,) = outcome.notices
    assert notice.startswith("hook h (.swarm/hooks/h.json): it failed")
    return notice


def completion(answer):
    return {"choices": [{"message": {"content": f"```json\n{json.dumps(answer)}\n```"}}]}


def test_a_url_may_hold_a_login_and_any_letters(server, declare):
    url = server.url.replace("//", "//me:p%40ss@") + "/prüfen?a=b c"
    handler = {"type": "http", "url": url, "headers": {"content-type": "text/plain"}}
    declare(hook("a", "before_tool_dispatch", handler)).before_tool(*LS)
    (request,) = server.requests
    assert request["path"] == "/pr%C3%BCfen?a=b%20c"
    assert request["headers"]["Authorization"] == "Basic bWU6cEBzcw=="
    assert request["headers"].get_all("Content-Type") == ["text/plain"]


def test_a_command_runs_in_its_cwd_and_exit_2_blocks(project, declare):
    (project / "tools").mkdir()
    command = 'echo "$PWD $OPENHARNESS_WORKSPACE_ROOT" >&2; echo ignored; exit 2'
    session = declare(hook("h", BEFORE, {"type": "command", "command": command, "cwd": "tools"}))
    assert session.before_tool(*LS).reason == f"h: {project}/tools {project}"


@pytest.mark.parametrize(
    ("handler", "said"),
    [
        ("echo broken >&2; exit 1", "exit code 1: broken"),
        ("no-such-program-here", "exit code 127"),
        ("kill -9 $$", "exit code -9"),
        ("echo words", "not a JSON object"),
        ("head -c 5000000 /dev/zero", "over 4 MiB"),
        ("true\0", "did not start"),
        ({"type": "command", "command": "true", "cwd": "gone"}, "gone is not a folder"),
        ({"type": "http", "url": "not a url"}, "must start with http"),
        (PROMPT, "set declared.model.url"),
        (AGENT, "there is no agent critic"),
    ],
)
def test_a_failing_handler(handler, said, declare):
    assert said in fails_and_the_chain_goes_on(declare, handler)


def test_a_timeout_ends_the_whole_process_group(project, declare):
    code = "import fcntl, time; f = open('held', 'w'); fcntl.flock(f, 2); time.sleep(60)"
    command = f"trap '' TERM; {shlex.join([sys.executable, '-S', '-c', code])} & wait"
    handler = {"type": "command", "command": command, "timeout_seconds": 1}
    assert "timed out after 1 s" in fails_and_the_chain_goes_on(declare, handler)
    with (project / "held").open() as held:
        waiting = threading.Thread(target=fcntl.flock, args=(held, fcntl.LOCK_EX), daemon=True)
        waiting.start()
        waiting.join(10)
        assert not waiting.is_alive()


def test_a_slow_hook_leaves_time_in_the_chain_for_the_next(declare):
    handler = {"type": "command", "command": "sleep 600", "timeout_seconds": 600}
    assert "chain_timeout" in fails_and_the_chain_goes_on(
        declare, handler, config="declared.chain_timeout = 1.5"
    )


def test_payload_text_never_becomes_part_of_a_command(project, declare):
    text = "$(touch made) `touch made` '; touch made; ${env.HOME} \udc80 é" + "x" * 300_000
    session = declare(hook("a", BEFORE, "true"), recorder(BEFORE))
    assert session.before_tool("note", {"text": text}).notices == ()
    assert seen(project)[0]["tool_input"] == {"text": text}
    assert not (project / "made").exists()


def test_handlers_read_other_languages_as_they_were_written(declare, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    asked = []
    code = "import json, sys; print(json.load(sys.stdin)['tool_input']['text'][:2], file=sys.stderr); exit(2)"
    command = f'read -r line; echo "$line" | grep -q 发布 && printf %s "$line" | "$PY" -c {shlex.quote(code)}'
    handler = {"type": "command", "command": command, "environment": {"PY": sys.executable}}
    session = declare(
        hook("a", BEFORE, PROMPT), hook("b", BEFORE, handler), prompt=lambda text, model: asked.append(text)
    )
    assert session.before_tool("note", {"text": "发布\u2028\U000e0041"}).reason == "b: 发布"
    assert r'"发布\u2028\udb40\udc41"' in asked[0]


def test_a_python_handler_does_not_void_trust_by_importing(project, declare, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    write(project / ".swarm/hooks/helper.py", "CODE = 2")
    write(project / ".swarm/hooks/main.py", "import helper; raise SystemExit(helper.CODE)")
    session = declare(hook("h", BEFORE, f"{shlex.quote(sys.executable)} .swarm/hooks/main.py"))
    assert [session.before_tool(*LS).decision for _ in range(2)] == ["deny", "deny"]


def test_a_handler_that_starts_an_agent_does_not_start_itself(project, declare):
    inner = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {}}
    command = f"echo >> count; [ $(wc -l < count) -gt 1 ] || {prints(inner)} | swarmhooks hook claude-code"
    assert declare(hook("h", BEFORE, command)).before_tool(*LS).notices == ()
    assert (project / "count").read_text() == "\n"


def test_http(server, declare, monkeypatch):
    monkeypatch.setenv("KEY", "k1")
    server.reply = BLOCK
    handler = {
        "type": "http",
        "url": f"{server.url}/check",
        "method": "PUT",
        "headers": {"X-Key": "${env.KEY}"},
    }
    assert declare(hook("h", BEFORE, handler)).before_tool(*LS).reason == "h: Not today."
    (request,) = server.requests
    assert (request["method"], request["path"], request["headers"]["X-Key"]) == ("PUT", "/check", "k1")
    assert (request["headers"]["Content-Type"], request["body"]["tool_input"]) == ("application/json", LS[1])


@pytest.mark.parametrize(
    ("state", "config", "said"),
    [
        ({"status": 500, "reply": BLOCK}, "", "HTTP 500"),
        ({"status": 307}, "", "HTTP 307"),
        ({"reply": "x" * 5_000_000}, "", "over 4 MiB"),
        ({"drip": True}, QUICK, "timed out after 0.4 s"),
    ],
)
def test_a_failing_server(state, config, said, server, declare, project):
    vars(server).update(state)
    handler = {"type": "http", "url": f"{server.url}/?key=hush"}
    assert said in fails_and_the_chain_goes_on(declare, handler, config=config)
    assert len(server.requests) <= 1
    assert "hush" not in errors(project)


def test_a_prompt_through_the_embedders_callable(declare):
    asked = []

    def prompt(text, model):
        asked.append((text, model))
        return f"Here it is: {json.dumps(BLOCK)}"

    session = declare(hook("h", BEFORE, {**PROMPT, "model_ref": "small"}), prompt=prompt)
    assert session.before_tool(*LS).decision == "deny"
    ((text, model),) = asked
    assert (text.splitlines()[0], model) == ("Is this safe?", "small")
    assert json.loads(text.splitlines()[-1])["envelope"]["tool_input"] == LS[1]


def test_a_prompt_through_the_configured_endpoint(server, declare, monkeypatch):
    monkeypatch.setenv("KEY", "k1")
    server.reply = completion(BLOCK)
    config = f'[declared.model]\nurl = "{server.url}/v1/"\nname = "m1"\nkey_env = "KEY"'
    assert declare(hook("h", BEFORE, PROMPT), config=config).before_tool(*LS).decision == "deny"
    (request,) = server.requests
    assert (request["path"], request["headers"]["Authorization"]) == ("/v1/chat/completions", "Bearer k1")
    assert request["body"]["model"] == "m1"


def test_an_endpoint_that_gives_no_completion(server, declare):
    server.reply = {"choices": []}
    config = f'declared.model = {{url = "{server.url}", name = "m1"}}'
    assert "not a chat completion" in fails_and_the_chain_goes_on(declare, PROMPT, config=config)


def test_an_agent_from_the_config(server, project, declare):
    write(project / "task.md", "Review it.")
    server.reply = completion(BLOCK)
    config = f'[declared]\nmodel.url = "{server.url}"\n'
    config += 'agents.critic = {system = "Be hard.", model = "m2", temperature = 0}'
    assert declare(hook("h", BEFORE, AGENT), config=config).before_tool(*LS).decision == "deny"
    body = server.requests[0]["body"]
    assert (body["model"], body["temperature"], body["messages"][0]["content"]) == ("m2", 0, "Be hard.")
    assert body["messages"][1]["content"].startswith("Review it.")


def test_an_embedders_agent_may_be_async_and_use_the_swarm_itself(project, declare):
    write(project / "task.md", "Review it.")
    inner = []

    async def critic(text):
        inner.append(Swarm(project).session("critic").before_tool(*LS).decision)
        return BLOCK

    assert declare(hook("h", BEFORE, AGENT), agents={"critic": critic}).before_tool(*LS).decision == "deny"
    assert inner == ["none"]


def test_a_task_file_outside_the_project_is_not_sent(project, declare):
    (project / "task.md").symlink_to(write(project.parent / "private.md", "private"))
    assert "outside the project" in fails_and_the_chain_goes_on(
        declare, AGENT, agents={"critic": pytest.fail}
    )


def test_a_callable_that_raises(declare):
    assert "ZeroDivisionError" in fails_and_the_chain_goes_on(declare, PROMPT, prompt=lambda *_: 1 / 0)


def test_a_callable_that_hangs(declare):
    over = threading.Event()
    assert "timed out" in fails_and_the_chain_goes_on(
        declare, PROMPT, prompt=lambda *_: over.wait(), config=QUICK
    )
    over.set()
