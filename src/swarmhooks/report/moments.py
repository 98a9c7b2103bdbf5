"""The entries of a timeline. Anyone may have edited a record, so no shape is taken for granted."""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from swarmhooks.core.envelope import Record
from swarmhooks.features.evidence.summary import command_of
from swarmhooks.text.display import shortened

MAX_LINE_CHARS = 2000
MAX_LABEL_CHARS = 100
_MAX_COUNT = 10**9

MomentKind = Literal[
    "start", "prompt", "brief", "update", "warning", "compaction", "deny", "ask", "goal", "problem", "end"
]


class Alert(NamedTuple):
    """A warning, as the agent read it."""

    rule: str
    text: str
    path: str = ""


@dataclass
class Stop:
    """A call or prompt that was denied, or held for a person."""

    rule: str
    subject: str
    reason: str
    enforced: bool
    approval_ref: str
    by_command: bool
    """The host cannot ask, so only `swarmhooks approve` lifts it."""
    approver: str = ""
    approved_at: float = 0
    went_ahead: bool = False
    refused: bool = False


@dataclass
class Moment:
    kind: MomentKind
    title: str
    detail: str = ""
    alerts: list[Alert] = field(default_factory=list)
    stop: Stop | None = None
    tokens: int = 0
    text: str = ""
    """What the model was sent. Empty where it was not kept."""
    at: float = 0
    session_id: str = ""
    number: int = 0
    calls: int = 0
    """How many tool calls its agent had made by then."""


def words(value: object, limit: int = MAX_LINE_CHARS) -> str:
    match value:
        case str(text):
            return shortened(text, limit)
        case None:
            return ""
        case {"bytes": size, "sha256": _}:
            return f"({count(size):,} bytes, of which the log keeps only a hash)"
    return words(json.dumps(value, ensure_ascii=False), limit)


def label(value: object) -> str:
    return words(value, MAX_LABEL_CHARS)


def count(value: object) -> int:
    return value if isinstance(value, int) and 0 <= value <= _MAX_COUNT else 0


def table(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def items_of(injected: Record) -> list[Record]:
    items = injected.get("items")
    return list(map(table, items)) if isinstance(items, list) else []


def time_of(record: Record) -> float:
    try:
        return datetime.fromisoformat(record["timestamp"]).astimezone().timestamp()
    except (ValueError, OverflowError, OSError):
        return 0


def happening(record: Record) -> Moment | None:
    """What the record is in itself, apart from a verdict or text that came with it."""
    metadata = record["metadata"]
    match record["event_type"]:
        case "SessionStart" | "AgentHandoff":
            return Moment("start", "Resumed" if metadata.get("resumed") else "Started")
        case "UserPromptSubmit":
            return Moment("prompt", "Prompt", _subject(record))
        case "PostCompact":
            return Moment("compaction", "Context compacted")
        case "SessionEnd":
            return Moment("end", "Ended")
        case "GoalSet" | "GoalStatus":
            return _goal(metadata)
        case "ErrorOccurred":
            cause = metadata.get("message") or metadata.get("error_type")
            return Moment("problem", "Problem", words(cause))
    if metadata.get("rewritten") and "kind" in metadata:
        return Moment("update", "Rewritten by a hook", _subject(record))
    return None


def stopping(record: Record) -> Moment | None:
    metadata = record["metadata"]
    if "kind" not in metadata or metadata.get("decision") not in ("ask", "deny"):
        return None
    rule, approval = label(metadata.get("rule")), table(metadata.get("approval"))
    stop = Stop(
        rule,
        _subject(record),
        words(metadata.get("reason")).removeprefix(f"{rule}: "),
        enforced=metadata.get("enforced") is not False,
        approval_ref=label(approval.get("workflow_id")),
        by_command=approval.get("resume_policy") == "manual_retry",
    )
    if stop.approval_ref or metadata["decision"] == "ask":
        return Moment("ask", "Asked", stop=stop)
    return Moment("deny", "Denied", stop=stop)


def telling(record: Record, injected: Record) -> Moment:
    """The text itself is in the record that follows."""
    sent = [item for item in items_of(injected) if item.get("fate") != "dropped"]
    alerts = [_alert(item) for item in sent if item.get("rule")]
    moment = Moment("update", "Update", alerts=alerts, tokens=count(injected.get("tokens")))
    if record["event_type"] == "PreCompact":
        moment.kind, moment.title = "compaction", "Summariser briefed"
    elif injected.get("brief"):
        moment.kind, moment.title = "brief", "Briefed"
    elif alerts:
        moment.kind, moment.title = "warning", "Warned"
    if moment.kind in ("update", "warning"):
        kinds = dict.fromkeys(label(item.get("kind")) for item in sent if not item.get("rule"))
        moment.detail = words(", ".join(map(topic, kinds)))
    return moment


def _alert(item: Record) -> Alert:
    rule, headline = label(item["rule"]), words(item.get("headline"))
    # The rule is shown beside the text, so a text that opens with it need not repeat it.
    first, _, rest = headline.partition(" ")
    return Alert(rule, rest if first.strip("[]:") == rule else headline, words(item.get("path")))


def from_first_format(alerts: list[Alert], text: str) -> list[Alert]:
    """Version 0.1.0 logged only a warning's rule. Its line in the text starts with that and any place."""
    lines: dict[str, list[Alert]] = {}
    for found in re.finditer(r"(?m)^\[?([\w.-]+)\]?:? ((?:at (.+?):\d+: )?.*)", text):
        lines.setdefault(found[1], []).append(Alert(found[1], words(found[2]), words(found[3])))
    return [lines[alert.rule].pop(0) if lines.get(alert.rule) else alert for alert in alerts]


def topic(kind: str) -> str:
    """A kind of item, as a person would call it."""
    return _TOPICS.get(kind) or kind.replace("_", " ").capitalize()


_TOPICS = {
    "position": "Current task",
    "phase": "Plan and phase",
    "next": "Next tasks",
    "done": "Finished tasks",
    "blocked": "Blocked tasks",
    "upkeep": "How to keep notes",
    "decision": "Decisions",
    "pattern": "Patterns",
    "lesson": "Lessons",
    "language": "Language rules",
    "activity": "Other agents' work",
    "warning": "Warnings",
    "remarks": "Corrections",
    "todos": "To-dos",
    "said": "Last words",
    "unfinished": "Unfinished work",
    "edited": "Edited files",
    "failing": "Failing command",
    "framing": "Headings",
    "pending": "Pending tasks",
}


def _subject(record: Record) -> str:
    match record.get("tool_input"), record.get("tool_name"):
        case {"prompt": prompt}, None:
            return words(prompt)
        case _ if command := command_of(record):
            return words(command)
        case arguments, tool:
            return f"{label(tool)} {words(record.get('resource', arguments))}".strip()


def _goal(metadata: Record) -> Moment:
    status = label(metadata.get("goal_status"))
    assigned = metadata.get("reason") == "assigned"
    title = "Task assigned" if assigned else "Task current" if status == "active" else f"Task {status}"
    name = label(metadata.get("goal_id"))
    # A task without an id of its own goes by a key that means nothing to a reader.
    shown = name if re.fullmatch(r"[A-Za-z]{0,8}-?[\d.]{1,12}", name) else ""
    return Moment("goal", title, f"{shown} {words(metadata.get('goal_text'))}".strip())
