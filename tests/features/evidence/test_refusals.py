"""What a receiver's refusal costs: the record at fault, and no other."""

import pytest
from evidence_support import allow
from support import eventually, main

service = pytest.importorskip("opentelemetry.proto.collector.logs.v1.logs_service_pb2")


@pytest.fixture
def owed(receiver, configure, session, project):
    """Records that wait for a destination, while the test holds the place of its background sender."""
    fcntl = pytest.importorskip("fcntl")
    session.prompt("Go")

    def run(name, *arguments):
        fcntl.flock(lock := (project / f".swarm/local/forward-{name}.lock").open("w"), fcntl.LOCK_EX)
        locks.append(lock)
        configure(f'evidence.{name}.url = "{receiver.url}"')
        for one in arguments:
            session.after_tool("lookup", {"key": one}, "text")
        return lambda: main(["log", "--send", "--root", str(project)])

    locks = []
    yield run
    for lock in locks:
        lock.close()


def arrived(receiver):
    batches = [service.ExportLogsServiceRequest.FromString(body) for _, _, body in receiver.requests if body]
    records = [one for batch in batches for one in batch.resource_logs[0].scope_logs[0].log_records]
    return [pair.value.string_value for one in records for pair in one.attributes if "uid" in pair.key]


def ids(log, but=None):
    owed = [one for one in log() if one["metadata"].get("forward_to")]
    return [one["event_id"] for one in owed if but is None or one.get("tool_input") != {"key": but}]


def errors(project):
    path = project / ".swarm/local/errors.log"
    return path.read_text() if path.exists() else ""


@pytest.mark.parametrize("status", [400, 403, 413, 500])
def test_otlp_loses_only_the_refused_record(status, owed, receiver, log, project):
    receiver.answer = lambda body: (status if b"poison" in body else 200, b"")
    send = owed("otlp", "a", "b", "poison", "c", "d")
    assert send() == send() == 0
    assert arrived(receiver) == ids(log, but="poison") != ids(log)
    assert errors(project).count(f"HTTP {status}") == 1


def test_otlp_splits_a_batch_that_is_only_too_large(owed, receiver, log, project):
    receiver.answer = lambda body: (413 if body.count(b"log.record.uid") > 2 else 200, b"")
    assert owed("otlp", *"abcdefg")() == 0
    assert (arrived(receiver), errors(project)) == (ids(log), "")


def test_a_value_that_otlp_cannot_hold_blocks_nothing(owed, receiver, log):
    receiver.answer = lambda body: (200, b"")
    assert owed("otlp", "a", 2**70, "b")() == 0
    assert arrived(receiver) == ids(log, but=2**70)


@pytest.mark.parametrize("status", [401, 404, 429, 500])
def test_otlp_keeps_the_records_when_they_are_not_the_cause(status, owed, receiver, log, capsys):
    receiver.answer, receiver.headers = (lambda body: (status, b"")), {"Retry-After": "60"}
    send = owed("otlp", "a", "b")
    assert send() == 2 and f"HTTP {status}" in capsys.readouterr().err
    receiver.answer = lambda body: (200, b"")
    assert send() == 0 and arrived(receiver) == ids(log)


def test_a_partial_success_is_logged_and_not_sent_again(owed, receiver, log, project):
    reply = service.ExportLogsServiceResponse(partial_success={"rejected_log_records": 1})
    receiver.answer = lambda body: (200, reply.SerializeToString())
    send = owed("otlp", "a", "b")
    assert send() == send() == 0
    assert arrived(receiver) == ids(log) and "refused 1 of evidence records" in errors(project)


def test_the_background_sender_gets_past_a_400(receiver, configure, session, log):
    receiver.answer = lambda body: (400 if b"poison" in body else 200, b"")
    configure(f'evidence.otlp.url = "{receiver.url}"')
    for key in ("poison", "a"):
        session.after_tool("lookup", {"key": key}, "text")
    assert eventually(lambda: arrived(receiver) == ids(log, but="poison"))


def test_send_gets_past_a_record_that_breaks_the_bus(owed, receiver, log):
    receiver.answer = lambda body: (500, {}) if b"poison" in body else allow(body)
    assert owed("bus", "a", "poison", "b")() == 0
    assert [one["tool_input"]["key"] for one in receiver.events("PostToolUse")] == ["a", "b"]
