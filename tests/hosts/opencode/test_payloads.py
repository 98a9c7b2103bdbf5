"""Every call captured from real OpenCode, through the plugin."""

import copy
import json
from pathlib import Path

from support import write

PAYLOADS = sorted(path for path in Path(__file__).with_name("payloads").glob("*.json"))
HELPERS = [
    {"name": "title", "prompt": "<host prompt omitted, 2096 characters>"},
    {"name": "compaction", "prompt": "<host prompt omitted, 630 characters>"},
]
BRIEFED = {"experimental.chat.system.transform", "experimental.session.compacting"}


def load(path, project):
    captured = json.loads(path.read_text().replace("/home/dev/project", str(project)))
    return path.stem.split("-")[0], captured["input"], captured.get("output")


def test_with_no_news_only_the_system_prompt_and_the_summariser_get_text(project, start):
    # The payloads are from several sessions, whose doings would be news to each other.
    (project / ".swarm/config.toml").write_text('disable = ["sharing"]\n')
    host = start(agents=HELPERS)
    # The summariser's call changes what the next ones mean, so it goes last.
    for path in sorted(PAYLOADS, key=lambda path: "session.compacting" in path.name):
        hook, given, output = load(path, project)
        result = host.call(hook, given, copy.deepcopy(output))

        assert (result.thrown, result.toasts) == (None, []), path.name
        if path.stem in BRIEFED:
            assert "Add the basket" in json.dumps(result.output), path.name
        else:
            assert result.output == output, path.name
    assert host.close() == ""
    assert not (project / ".swarm/local/errors.log").exists()


def test_each_carrier_takes_an_update(project, plan, start):
    host = start(agents=HELPERS)
    carriers = ("chat.message", "tool.execute.after", "experimental.chat.messages.transform")
    for number, path in enumerate(path for path in PAYLOADS if path.name.startswith(carriers)):
        hook, given, output = load(path, project)
        session = given.get("sessionID") or output["messages"][0]["info"]["sessionID"]
        given, output = json.loads(json.dumps([given, output]).replace(session, f"session{number}"))
        host.system(session=f"session{number}")
        plan.write_text(f"- [ ] Fresh task {number}\n")

        assert f"Fresh task {number}" in json.dumps(host.call(hook, given, output).output), path.name


def test_each_tool_call_is_understood_well_enough_to_be_guarded(project, start):
    rules = '[[guard.paths]]\nglob = "hello.py"\ndeny = ["read", "write"]\nreason = "Hands off."\n'
    rules += '[[guard.commands]]\nprefix = "python3"\ndecision = "deny"\nreason = "Hands off."\n'
    write(project / ".swarm/config.toml", rules)
    host = start()
    for path in PAYLOADS:
        if path.name.startswith("tool.execute.before"):
            thrown = host.call(*load(path, project)).thrown
            assert ("Hands off." in (thrown or "")) is ("task" not in path.name), path.name


def test_a_captured_payload_also_works_without_the_plugin(project, plan, cli):
    payload = Path(__file__).with_name("payloads") / "experimental.chat.system.transform.json"
    reply = cli("hook", "opencode", "experimental.chat.system.transform", stdin=payload.read_text())
    assert "Add the basket" in reply.json["context"]
