"""Exports records as OpenTelemetry log events. Only the forwarder imports this, never a hook."""

import logging
import socket
import time
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import urlsplit

from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import LogRecord, SeverityNumber
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.logs.export import LogRecordExportResult
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from swarmhooks import __version__
from swarmhooks.evidence.bus import Undelivered
from swarmhooks.evidence.envelope import NORMALISED_FIELDS, PUBLISHER, Record, present
from swarmhooks.evidence.reader import seq_of

TIMEOUT_SECONDS = 3
_SEVERITIES = {"IncidentSignal": SeverityNumber.ERROR, "ErrorOccurred": SeverityNumber.ERROR}


def export(records: Sequence[Record], url: str, project_name: str) -> None:
    """Calls the exporter itself: the SDK's batch processor would drop what fails, and we must retry it."""
    logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)
    resource = Resource.create(
        {
            "service.name": PUBLISHER,
            "service.version": __version__,
            "host.name": socket.gethostname(),
            "swarmhooks.project": project_name,
        }
    )
    scope = InstrumentationScope(PUBLISHER, __version__)
    endpoint = url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/v1/logs"
    exporter = OTLPLogExporter(endpoint=endpoint, timeout=TIMEOUT_SECONDS)
    try:
        result = exporter.export([ReadableLogRecord(_log_record(each), resource, scope) for each in records])
    finally:
        exporter.shutdown()
    if result is not LogRecordExportResult.SUCCESS:
        raise Undelivered("the receiver is down or refused the batch")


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
