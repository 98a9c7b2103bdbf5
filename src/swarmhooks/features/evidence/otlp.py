"""Exports records as OpenTelemetry log events. Only the forwarder imports this, never a hook."""

import logging
import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from importlib.metadata import entry_points
from urllib.parse import urlsplit

import requests
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from opentelemetry.exporter.otlp.proto.common.log_encoder import encode_logs
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import LogRecord, SeverityNumber
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from swarmhooks import __version__
from swarmhooks.core.envelope import NORMALISED_FIELDS, PUBLISHER, Record, present
from swarmhooks.features.evidence.delivery import ABOUT_THE_CONTENT, PASSING, Faulted, Refused, Undelivered
from swarmhooks.features.evidence.reader import seq_of

TIMEOUT_SECONDS = 3
_PROVIDER_VARIABLES = [f"OTEL_PYTHON_EXPORTER_OTLP_HTTP_{kind}CREDENTIAL_PROVIDER" for kind in ("LOGS_", "")]
_SEVERITIES = {"IncidentSignal": SeverityNumber.ERROR, "ErrorOccurred": SeverityNumber.ERROR}


def export(records: Sequence[Record], url: str, project_name: str) -> int:
    """Returns how many records the receiver turned down while it took the request. Raises Undelivered."""
    logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)
    endpoint = url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/v1/logs"
    reply = _post(_batch(records, project_name), endpoint)
    cause = f"HTTP {reply.status_code}"
    if reply.status_code < 300:
        with suppress(DecodeError):
            answer = ExportLogsServiceResponse.FromString(reply.content)
            return int(answer.partial_success.rejected_log_records)
        return 0
    # A wrong token or path is no reason to drop records. An empty request shows whether they are the cause.
    if reply.status_code in ABOUT_THE_CONTENT or _post([], endpoint).status_code < 300:
        raise Refused(cause)
    raise Faulted(cause)


def _post(batch: list[ReadableLogRecord], endpoint: str) -> requests.Response:
    """Calls the exporter itself, as the SDK's processor drops what fails. Only its session sees a reply."""
    replies: list[requests.Response] = []
    session = _session()
    session.hooks["response"].append(lambda reply, **_: replies.append(reply))
    exporter = OTLPLogExporter(endpoint, timeout=TIMEOUT_SECONDS, session=session, max_request_size=0)
    try:
        exporter.export(batch)
    finally:
        exporter.shutdown()
    if not replies:
        raise Undelivered("the receiver is down")
    if (reply := replies[-1]).status_code in PASSING:
        wait = 0.0
        with suppress(InvalidHeader):
            wait = Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
        raise Undelivered(f"the receiver is down or busy (HTTP {reply.status_code})", wait)
    return reply


def _session() -> requests.Session:
    """The one that the exporter would choose."""
    name = next(filter(None, map(os.environ.get, _PROVIDER_VARIABLES)), None)
    providers = entry_points(group="opentelemetry_otlp_credential_provider", name=name) if name else ()
    return next((provider.load() for provider in providers), requests.Session)()


def _batch(records: Sequence[Record], project_name: str) -> list[ReadableLogRecord]:
    resource = Resource.create(
        {
            "service.name": PUBLISHER,
            "service.version": __version__,
            "host.name": socket.gethostname(),
            "swarmhooks.project": project_name,
        }
    )
    scope = InstrumentationScope(PUBLISHER, __version__)
    try:
        batch = [ReadableLogRecord(_log_record(each), resource, scope) for each in records]
        encode_logs(batch)  # The exporter would report this failure as it does an outage.
    except (ValueError, TypeError, LookupError, RecursionError, DecodeError):
        raise Refused("OTLP cannot hold one of its values") from None
    return batch


def _log_record(record: Record) -> LogRecord:
    metadata = record["metadata"]
    stopped = metadata.get("decision") in ("ask", "deny")
    severity = _SEVERITIES.get(record["event_type"], SeverityNumber.WARN if stopped else SeverityNumber.INFO)
    flat = ("event_type", "source", "agent_id", "correlation_id", "evidence_phase", "tool_name")
    attributes = {
        "log.record.uid": record["event_id"],
        "session.id": record["session_id"],
        "agenthook.seq": seq_of(record),
        "agenthook.decision": metadata.get("decision"),
        "agenthook.rule": metadata.get("rule"),
    } | {f"agenthook.{key}": record.get(key) for key in (*flat, *NORMALISED_FIELDS)}
    return LogRecord(
        timestamp=_nanoseconds(record["timestamp"]),
        observed_timestamp=time.time_ns(),
        severity_number=severity,
        severity_text=severity.name,
        event_name=f"agenthook.{record['event_type']}",
        body=record,
        attributes=present(**attributes),
    )


def _nanoseconds(timestamp: str) -> int | None:
    try:
        return round(datetime.fromisoformat(timestamp).timestamp() * 1000) * 1_000_000
    except ValueError:
        return None
