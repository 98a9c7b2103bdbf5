import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from uuid import uuid4

import httpx
import pytest
from features.declared.definitions import hook
from support import BIN, PLAN, swarmhooks, write

PUSH = {"command": "git push --force"}
BEFORE = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": PUSH}
PAYLOADS = {
    "claude-code": BEFORE,
    "codex": BEFORE,
    "copilot?event=preToolUse": {"sessionId": "s", "toolName": "bash", "toolArgs": PUSH},
    "gemini": {**BEFORE, "hook_event_name": "BeforeTool"},
    "opencode?event=tool.execute.before": {
        "input": {"tool": "bash", "sessionID": "s"},
        "output": {"args": PUSH},
    },
    "open-agent-harness": {**BEFORE, "hook_event_name": "before_tool_dispatch"},
    "agenthook": {**BEFORE, "event_type": "PreToolUse", "event_id": "e1"},
}


@contextmanager
def serving(root, env):
    argv = [BIN / "swarmhooks", "serve", "--port", "0"]
    with subprocess.Popen(argv, cwd=root, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            token = env.get("SWARMHOOKS_TOKEN") or process.stdout.readline().split()[-1]
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as client:
                yield client
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    write(root / ".swarm/plan.md", PLAN)
    write(
        root / ".swarm/config.toml",
        '[[guard.paths]]\nglob = "data/**"\ndeny = ["write"]\nreason = "Generated."',
    )
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("home")), "TIKTOKEN_CACHE_DIR": ""}
    with serving(root, env) as client:
        yield client


def test_it_listens_on_loopback_and_health_needs_no_token(client):
    assert client.base_url.host == "127.0.0.1"
    assert client.get("/health", headers={"Authorization": ""}).json()["status"] == "ok"


@pytest.mark.parametrize("route", PAYLOADS)
def test_every_host_is_answered_in_its_own_protocol(route, client):
    response = client.post(f"/hooks/{route}", json=PAYLOADS[route])
    assert response.status_code == 200
    assert "force-push" in str(response.json())


def test_silence_is_an_empty_object(client):
    assert client.post("/hooks/codex", json={**BEFORE, "tool_input": {"command": "ls"}}).json() == {}


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic d3Jvbmc=", "Bearer é".encode()])
def test_a_wrong_token(header, client):
    assert client.post("/hooks/codex", json=BEFORE, headers={"Authorization": header}).status_code == 401


def test_bad_requests(client):
    assert client.post("/hooks/vim", json=BEFORE).status_code == 404
    assert client.get("/hooks/codex").status_code == 405
    response = client.post("/hooks/codex", content="{")
    assert (response.status_code, "not valid JSON" in response.json()["error"]) == (400, True)
    response = client.post("/hooks/codex", json={"hook_event_name": "Née\r\nX: 1"})
    assert "unknown event" in response.headers["Swarmhooks-Notice"]


def test_a_large_body_is_refused_whether_announced_or_not(client):
    connection = HTTPConnection("127.0.0.1", client.base_url.port, timeout=30)
    headers = {"Authorization": client.headers["Authorization"], "Content-Length": str(2**30)}
    connection.request("POST", "/hooks/codex", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()
    assert client.post("/hooks/codex", content=(b" " * 2**20 for _ in range(17))).status_code == 413


def test_a_payload_chooses_neither_project_nor_environment(client, project):
    write(project / ".swarm/plan.md", "- [ ] Another project's task")
    env = {"SWARMHOOKS_OFF": "1", "CLAUDE_PROJECT_DIR": str(project)}
    payload = {"hook_event_name": "SessionStart", "session_id": "elsewhere", "cwd": str(project), "env": env}
    text = client.post("/hooks/claude-code", json=payload).text
    assert "Index titles" in text and "Another project" not in text
    assert not (project / ".swarm/local").exists()


def test_a_folder_on_another_machine_stands_for_the_project(client, tmp_path):
    call = {"tool_name": "Write", "tool_input": {"file_path": "data/a.csv", "content": ""}}
    assert (
        "Generated."
        in client.post("/hooks/codex", json={**BEFORE, **call, "cwd": str(tmp_path / "none")}).text
    )


def test_many_agents_at_once(client):
    def start(_):
        return client.post(
            "/hooks/codex", json={"hook_event_name": "SessionStart", "session_id": uuid4().hex}
        ).text

    with ThreadPoolExecutor(8) as pool:
        assert all("Index titles" in text for text in pool.map(start, range(16)))


def test_it_serves_an_http_handler(client, declare):
    url, headers = (
        str(client.base_url.join("/hooks/open-agent-harness")),
        {"Authorization": client.headers["Authorization"]},
    )
    session = declare(hook("remote", "before_model_call", {"type": "http", "url": url, "headers": headers}))
    assert "Index titles" in session.messages_transform([]).context


def test_a_chosen_token_is_kept_from_handlers(project, declare):
    declare(hook("h", "before_tool_dispatch", 'echo "token=$SWARMHOOKS_TOKEN." >&2; exit 2'))
    with serving(project, os.environ | {"SWARMHOOKS_TOKEN": "chosen"}) as client:
        assert "token=." in client.post("/hooks/codex", json={**BEFORE, "tool_input": {"command": "ls"}}).text


def test_a_port_in_use(client, project):
    result = swarmhooks("serve", "--port", client.base_url.port, cwd=project)
    assert (result.code, result.err.count("\n"), "--port" in result.err) == (2, 1, True)
