"""A record as one line for a person. It may have been edited by anyone, so no shape is taken for granted."""

from datetime import datetime

from swarmhooks.calls.tools import normalise
from swarmhooks.core.envelope import Record
from swarmhooks.features.evidence.reader import seq_of
from swarmhooks.text.display import one_line, shortened

_SUBJECT_CHARS = 100
_REASON_CHARS = 160
_ID_CHARS = 12


def summarise(record: Record) -> str:
    agent = f"{record.get('agent_id', '-')} {_short_id(record['session_id'])}"
    columns = f"{seq_of(record):>6}  {_local_time(record['timestamp'])}  {one_line(agent):<24}"
    return f"{columns}  {one_line(record['event_type']):<22}  {one_line(describe(record))}".rstrip()


def describe(record: Record) -> str:
    """What happened, without who and when."""
    parts = (_subject(record), _verdict(record["metadata"]), _injected(record))
    return "  ".join(part for part in parts if part)


def rules_of(record: Record) -> list[str]:
    """The rule that decided, and those whose warnings were sent."""
    rules = (record["metadata"].get("rule"), *(item.get("rule") for item in _sent_items(record)))
    return [rule for rule in rules if isinstance(rule, str)]


def command_of(record: Record) -> str | None:
    """Also where the tool takes it as a list, or under another name. `resource` may be only one file."""
    match record.get("tool_input"):
        case {"command": str(command)}:
            return command
        case dict(arguments):
            # Of a long text, only an object with its size and hash is left.
            kept = {key: value for key, value in arguments.items() if not isinstance(value, dict)}
            return normalise(str(record.get("tool_name")), kept, "/").command
    return None


def _subject(record: Record) -> str:
    match record["event_type"], record["metadata"], record.get("tool_input"):
        case "UserPromptSubmit", _, {"prompt": prompt}:
            return _brief(prompt)
        case "PreToolUse" | "PostToolUse", metadata, arguments:
            subject = command_of(record) or record.get("resource", arguments)
            execution = metadata.get("execution")
            failed = isinstance(execution, dict) and execution.get("outcome") == "failed"
            return f"{record.get('tool_name')} {_brief(subject)}{' (failed)' if failed else ''}"
        case "ToolActivity", metadata, _:
            return f"{metadata.get('activity_type')} {_brief(metadata.get('target', ''))}"
        case _, {"goal_text": text, "goal_status": status, "reason": reason} as goal, _:
            return f"{goal.get('goal_id')} {_brief(text)}: {status} ({_brief(reason)})"
        case "ContextInject", metadata, _:
            return f"{'brief' if metadata.get('brief') else 'update'}, {metadata.get('tokens')} tokens"
        case "HumanDecision", {"approval_ref": reference, "decision": decision, "approver_ref": person}, _:
            return f"{reference}: {decision} by {person}"
        case _, {"approval_ref": reference}, _:
            return str(reference)
        case "IncidentSignal", metadata, _:
            return f"{metadata.get('severity')}: {metadata.get('rule')}"
        case "EvidenceSeal", metadata, _:
            return f"{metadata.get('reason')}, {metadata.get('hash')}"
        case "RuntimeContractLoaded", {"runtime_contract": dict(contract), "problems": list(problems)}, _:
            state = "; ".join(map(str, problems)) or "holds"
            return f"{state} ({contract.get('signature_status')}, {contract.get('fail_mode')})"
        case "ErrorOccurred", metadata, _:
            detail = metadata.get("message", metadata.get("records_lost", ""))
            return f"{metadata.get('error_type')} {_brief(detail, _REASON_CHARS)}"
        case "ModelResponse", _, _:
            return "end of a turn"
        case _, {"terminal_scope": {"kind": kind}}, _:
            return f"end of the {kind}"
        case "SessionStart" | "AgentHandoff", metadata, _:
            return f"{record['source']} {metadata.get('model', '')}".rstrip()
    return ""


def _verdict(metadata: Record) -> str:
    if "kind" not in metadata or metadata.get("decision") not in ("ask", "deny"):
        return ""
    reason = str(metadata.get("reason", "")).removeprefix(f"{metadata.get('rule')}: ")
    return f"{metadata['decision'].upper()} {metadata.get('rule')}: {_brief(reason, _REASON_CHARS)}"


def _injected(record: Record) -> str:
    names = dict.fromkeys(str(item.get("rule") or item.get("kind")) for item in _sent_items(record))
    return f"+{record['metadata']['injected'].get('tokens')} tokens: {', '.join(names)}" if names else ""


def _sent_items(record: Record) -> list[Record]:
    match record["metadata"]:
        case {"injected": {"items": list(items)}}:
            return [item for item in items if isinstance(item, dict) and item.get("fate") != "dropped"]
    return []


def _brief(value: object, limit: int = _SUBJECT_CHARS) -> str:
    if isinstance(value, dict) and value.keys() == {"bytes", "sha256"}:
        return f"({value['bytes']} bytes)"
    return shortened(" ".join(str(value or "").split()), limit)


def _short_id(session_id: str) -> str:
    """Both ends, because a subagent's id is often its parent's with a suffix."""
    return session_id if len(session_id) <= _ID_CHARS else f"{session_id[:7]}…{session_id[-4:]}"


def _local_time(timestamp: str) -> str:
    try:
        return datetime.fromisoformat(timestamp).astimezone().strftime("%m-%d %H:%M:%S")
    except (ValueError, OverflowError):
        return one_line(timestamp)[:14]
