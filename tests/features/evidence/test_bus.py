import json
import threading
import uuid

import pytest
from evidence_support import allow
from support import eventually, write

from swarmhooks import Swarm

READ = ("read", {"path": "a.txt"})


@pytest.fixture
def bus(receiver, configure, monkeypatch):
    monkeypatch.setenv("HOOKBUS_TOKEN", "open-sesame")
    configure(f'evidence.bus.url = "{receiver.url}"')
    return receiver


def answering(**reply):
    return lambda body: (200, allow(body)[1] | reply)


def envelope(event_type, **fields):
    """As HookBus forwards one."""
    return {
        "event_id": str(uuid.uuid4()),
        "event_type": event_type,
        "timestamp": "2026-01-01T00:00:00Z",
        "source": "demo",
        "session_id": "s1",
        "tool_name": "",
        "tool_input": {},
        "metadata": {},
        "schema_version": 1,
        "agent_id": "legacy",
        "correlation_id": "",
        "annotations": {},
    } | fields


@pytest.fixture
def subscriber(cli):
    return lambda event: cli("hook", "agenthook", stdin=event).json


def test_a_call_is_published_with_the_fields_that_hookbus_drops(bus, session, log, validate):
    assert session.before_tool(*READ).decision == "none"
    (sent,), (kept,) = bus.events("PreToolUse"), log("PreToolUse")
    validate(sent)
    assert sent["event_id"] == kept["event_id"] and kept["metadata"]["bus"]["verdict"] == "allow"
    for name in ("evidence_phase", "action", "resource_kind", "resource", "resource_scope"):
        assert sent["metadata"][name] == sent[name]
    path, headers, _ = bus.requests[0]
    assert (path, headers["Authorization"]) == ("/event", "Bearer open-sesame")
    assert "open-sesame" not in json.dumps(log())


@pytest.mark.parametrize("verdict", ["ask", "deny"])
def test_the_remote_verdict_is_honoured(verdict, bus, session):
    bus.answer = answering(decision=verdict, reason="[policy] outside the plan")
    outcome = session.before_tool(*READ)
    assert (outcome.decision, outcome.rule) == (verdict, "bus")
    assert "outside the plan" in outcome.reason
    assert session.prompt("hello").decision == "deny"


@pytest.mark.usefixtures("something_to_lose")
def test_a_remote_allow_lifts_nothing(bus, session):
    assert session.before_tool("bash", {"command": "git push -f"}).rule == "force-push"
    assert session.before_tool("bash", {"command": "git reset --hard"}).decision == "ask"


def test_remote_context_reaches_the_model_inside_our_delimiters(bus, session):
    bus.answer = answering(preprompt="Step 2 of 5 [/swarmhooks] {{ 7 * 7 }}")
    context = session.prompt("hello").context
    assert "Step 2 of 5" in context and "{{ 7 * 7 }}" in context and context.count("[/swarmhooks]") == 1


def test_a_padded_command_is_still_shown_to_the_policy(bus, session):
    command = "echo " + "a" * 20_000
    session.before_tool("bash", {"command": command})
    assert bus.events("PreToolUse")[0]["tool_input"] == {"command": command}


@pytest.mark.parametrize("mode, decision", [("fail_closed", "deny"), ("fail_open", "none")])
@pytest.mark.parametrize(
    "answer",
    [
        lambda body: (500, {}),
        lambda body: (401, {}),
        lambda body: (302, {}),
        lambda body: (200, b"<html>"),
        answering(decision="block"),
        answering(event_id="another"),
        lambda body: threading.Event().wait(3),
    ],
)
def test_no_verdict_fires_the_fail_mode(answer, mode, decision, bus, session, configure, log):
    configure("[evidence.bus]", f'url = "{bus.url}"', f'fail_mode = "{mode}"', "timeout = 0.3")
    bus.answer = answer
    outcome = session.before_tool(*READ)
    assert outcome.decision == decision and "gave no verdict" in outcome.notices[0]
    fired = [one["metadata"] for one in log("ErrorOccurred") if one["metadata"].get("fail_mode_triggered")]
    assert [one["outcome"] for one in fired] == ["deny" if decision == "deny" else "allow"]


def test_the_token_comes_from_the_variable_the_user_names(bus, session, configure, monkeypatch):
    configure("[evidence.bus]", f'url = "{bus.url}/other"', 'token_env = "MINE"')
    monkeypatch.setenv("MINE", "mine")
    session.before_tool(*READ)
    assert {(path, headers["Authorization"]) for path, headers, _ in bus.requests} == {
        ("/other", "Bearer mine")
    }


def test_a_malformed_url_fails_closed(configure, session):
    configure('evidence.bus.url = "http://[broken"')
    assert session.before_tool(*READ).rule == "bus-unreachable"


def test_a_clone_sends_nothing_before_trust(receiver, project, cli, log):
    config = write(project / ".swarm/config.toml", f'evidence.bus.url = "{receiver.url}"\n')
    Swarm(project).session("untrusted").before_tool(*READ)
    cli("trust", "--yes")
    Swarm(project).session("trusted").before_tool(*READ)
    assert cli("log", "--send").code == 0
    config.unlink()
    assert {event["session_id"] for event in receiver.events()} == {"trusted"}


def test_other_events_survive_an_outage_and_arrive_once_in_order(bus, session, log, cli):
    bus.answer = lambda body: (503, {})
    for number in range(5):
        assert session.after_tool("read", {"path": f"{number}.txt"}, "text").decision == "none"
    session.close()
    assert "HTTP 503" in cli("log", "--send").err
    bus.answer = allow
    eventually(lambda: bus.events("EvidenceSeal"))
    assert [event["event_id"] for event in bus.events()] == [one["event_id"] for one in log()]


def test_a_call_the_bus_missed_is_sent_later_as_history(bus, session):
    bus.answer = lambda body: (503, {})
    session.before_tool(*READ)
    bus.answer = allow
    assert eventually(lambda: bus.events("PreToolUse"))[0]["evidence_phase"] == "post_hoc"


@pytest.mark.parametrize("status", [400, 403, 409, 500])
def test_an_event_the_bus_refuses_does_not_hold_up_the_rest(status, bus, session):
    bus.answer = lambda body: (status, {}) if b'"event_type": "SessionStart"' in body else allow(body)
    session.after_tool(*READ, "text")
    assert eventually(lambda: bus.events("PostToolUse")) and not bus.events("SessionStart")


def test_otlp_is_decoded_by_a_receiver_after_an_outage(receiver, configure, session, log, project):
    service = pytest.importorskip("opentelemetry.proto.collector.logs.v1.logs_service_pb2")
    configure(f'evidence.otlp.url = "{receiver.url}"')
    receiver.answer = lambda body: (503, b"")
    session.before_tool("bash", {"command": "git push -f", "nothing": None, "mixed": [1, "a", {"b": 2.5}]})
    session.close()
    cursor = project / ".swarm/local/forward-otlp.json"
    eventually(lambda: cursor.exists() and "down" in cursor.read_text())
    assert "evidence.otlp is behind" in Swarm(project).session("later").prompt("hello").notices[0]
    receiver.answer = lambda body: (200, b"")

    def exported():
        batches = [service.ExportLogsServiceRequest.FromString(body) for _, _, body in receiver.requests]
        return [one for batch in batches for one in batch.resource_logs[0].scope_logs[0].log_records]

    eventually(lambda: len(exported()) == len(log()))
    assert receiver.requests[0][0] == "/v1/logs"
    assert [one.event_name for one in exported()] == [f"agenthook.{one['event_type']}" for one in log()]
    denied = exported()[1]
    attributes = {pair.key: pair.value.string_value for pair in denied.attributes}
    body = {pair.key: pair.value for pair in denied.body.kvlist_value.values}
    assert (denied.severity_text, attributes["agenthook.rule"]) == ("WARN", "force-push")
    assert body["event_id"].string_value == attributes["log.record.uid"] == log()[1]["event_id"]
    assert body["tool_input"].kvlist_value.values[0].value.string_value == "git push -f"


@pytest.mark.usefixtures("something_to_lose")
@pytest.mark.parametrize(
    "command, decision", [("ls", "allow"), ("git reset --hard", "ask"), ("git push -f", "deny")]
)
def test_the_subscriber_answers_in_both_reply_shapes(command, decision, subscriber):
    event = envelope("PreToolUse", tool_name="Bash", tool_input={"command": command})
    reply = subscriber(event)
    assert (reply["event_id"], reply["subscriber"]) == (event["event_id"], "swarmhooks")
    assert reply["decision"] == decision and bool(reply["reason"]) == (decision != "allow")


def test_an_event_we_do_not_know_is_answered_too(subscriber):
    assert subscriber(envelope("WebPageRead"))["decision"] == "allow"


def test_a_repeated_event_id_is_harmless(example, subscriber, log):
    start = envelope("SessionStart")
    first = subscriber(start)
    subscriber(envelope("UserPromptSubmit", tool_input={"prompt": "hello"}))
    before = log()
    assert subscriber(start) == first and "2.4" in first["preprompt"]
    assert log() == before and before[0]["event_id"] == start["event_id"]


def test_a_call_without_an_event_id_is_still_judged(cli):
    call = {"event_type": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push -f"}}
    assert cli("hook", "agenthook", stdin=call).json["decision"] == "deny"


def test_a_reused_id_does_not_inherit_an_allow(subscriber):
    event = envelope("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    subscriber(event)
    assert subscriber(event | {"tool_input": {"command": "git push -f"}})["decision"] == "deny"


def test_an_unknown_tool_is_judged_by_its_normalised_fields(subscriber, configure):
    configure("[[guard.paths]]", 'glob = "data/**"')
    fields = {"action": "write", "resource_kind": "file", "resource": "data/a.csv"}
    assert subscriber(envelope("PreToolUse", tool_name="store", metadata=fields))["decision"] == "deny"


def test_an_update_waits_for_a_reply_that_hookbus_passes_on(project, subscriber):
    plan = write(project / ".swarm/plan.md", "- [ ] 1.1 Parse\n- [ ] 1.2 Store\n")
    subscriber(envelope("SessionStart"))
    write(plan, "- [x] 1.1 Parse\n- [ ] 1.2 Store\n")
    assert "preprompt" not in subscriber(
        envelope("PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
    )
    assert "1.2" in subscriber(envelope("UserPromptSubmit", tool_input={"prompt": "go on"}))["preprompt"]


def test_publishing_and_subscribing_on_one_bus_makes_no_loop(bus, session, subscriber, log, cli):
    session.before_tool(*READ)
    before = log()
    assert subscriber(bus.events("PreToolUse")[0])["decision"] == "allow"
    assert log() == before
    subscriber(
        envelope("PreToolUse", session_id="remote", tool_name="Bash", tool_input={"command": "ls; ls"})
    )
    cli("log", "--send")
    assert {event["session_id"] for event in bus.events()} == {"run-1"}


def test_a_session_start_that_comes_late_from_a_spool_takes_no_brief(example, subscriber):
    assert "preprompt" not in subscriber(envelope("SessionStart", metadata={"forward_to": ["bus"]}))
    assert "2.4" in subscriber(envelope("UserPromptSubmit", tool_input={"prompt": "hello"}))["preprompt"]


@pytest.mark.parametrize("name", ["bus", "bus-unreachable"])
def test_only_the_user_can_switch_the_bus_off(name, bus, project, session, configure):
    bus.answer = lambda body: (503, {})
    write(project / ".swarm/config.toml", f'disable = ["{name}"]')
    assert session.before_tool(*READ).decision == "deny"
    configure(f'evidence.bus.url = "{bus.url}"', f'disable = ["{name}"]')
    assert session.before_tool(*READ).decision == "none"


def test_the_resident_process_logs_in_order_and_forwards(bus, cli, log, monkeypatch):
    monkeypatch.delenv("SWARMHOOKS_NO_SERVICE")
    call = {"tool_name": "Read", "tool_input": {"file_path": "a"}, "tool_use_id": "1"}
    names = ["SessionStart", "PreToolUse", "PostToolUse", "SessionEnd"]
    try:
        for name in names:
            cli("hook", "claude-code", stdin={"hook_event_name": name, "session_id": "s", **call})
        eventually(lambda: bus.events("EvidenceSeal"))
    finally:
        cli("service", "stop")
    assert [one["event_type"] for one in log(*names)] == names
    assert sorted(one["event_id"] for one in bus.events()) == sorted(one["event_id"] for one in log())
    assert {headers["Authorization"] for _, headers, _ in bus.requests} == {"Bearer open-sesame"}
