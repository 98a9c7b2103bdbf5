"""OpenCode, through the plugin in opencode_plugin.js.

A payload is a hook's `input` and `output`, with what the plugin knows about the agent under `session`.
The plugin applies the reply's `context`, `pins`, `deny`, `args`, `output`, `text`, `sendBack` and `notices`.
A prompt's reply may hold `ifLost`, which stands in for any later reply that does not come.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from swarmhooks.calls.tools import normalise
from swarmhooks.calls.work_tools import WorkTools
from swarmhooks.core.session import Session
from swarmhooks.core.state import WINDOW, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Channel, Event, Kind, Outcome, ToolCall
from swarmhooks.hosts import plugins
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Route, Run
from swarmhooks.hosts.command_hooks import reason_for, rewritten, rewritten_output
from swarmhooks.hosts.payload import count, objects, output_text, section, text
from swarmhooks.hosts.wiring import Variable, Wiring

Fields = Mapping[str, Any]
Body = dict[str, Any]

_CONTEXT = Channel(can_ask=False, brief_in="system")
_SILENT = replace(_CONTEXT, carries_context=False)
_UNUSED_HOOKS = (
    "chat.headers",
    "chat.params",
    "command.execute.before",
    "config",
    "experimental.compaction.autocontinue",
    "permission.ask",
    "shell.env",
)


def _typed_parts(event: Event) -> str:
    """Attached files and other plugins' text are parts of the prompt too."""
    parts = objects(section(event.native, "output"), "parts")
    return "\n".join(text(part, "text") for part in parts if not part.get("synthetic"))


_WORK = WorkTools(
    todos={"todowrite": "list"},
    approvals={"plan_exit": "User approved"},
    plan_files=r"opencode/plans/",
    questions=("question",),
    typed=_typed_parts,
)

CAPABILITIES = Capabilities(
    name="opencode",
    title="OpenCode",
    loads=("AGENTS.md", "CLAUDE.md"),
    tested="1.19.5",
    events={
        "session.created": Route(Kind.SESSION_START, _SILENT),
        "chat.message": Route(Kind.PROMPT, _CONTEXT),
        "experimental.chat.messages.transform": Route(Kind.MESSAGES_TRANSFORM, _CONTEXT),
        "experimental.chat.system.transform": Route(Kind.SYSTEM_TRANSFORM, _CONTEXT),
        "experimental.text.complete": Route(Kind.MODEL_REPLY, _SILENT),
        "tool.execute.before": Route(Kind.BEFORE_TOOL, _SILENT),
        "tool.execute.after": Route(Kind.AFTER_TOOL, _CONTEXT),
        "message.part.updated": Route(Kind.AFTER_TOOL, _SILENT),
        "experimental.session.compacting": Route(Kind.COMPACTING, _CONTEXT),
        "session.compacted": Route(Kind.COMPACTED, _SILENT),
        "session.idle": Route(Kind.RUN_END, replace(_SILENT, can_send_back=True)),
        "session.error": Route(Kind.RUN_END, _SILENT),
        "dispose": Route(Kind.SESSION_END, _SILENT),
    },
    compaction="The summariser is told what to keep, and the next request's system prompt has a fresh brief.",
    cannot=(
        "It cannot ask: such calls are denied until you run `swarmhooks approve`.",
        "A hook cannot block a prompt there, or read or rewrite the history or the model request.",
    ),
    blocks=frozenset({Kind.BEFORE_TOOL, Kind.AFTER_TOOL}),
    rewrites=frozenset({"tool_input", "tool_output", "model_response"}),
    ignored=frozenset({"event", *_UNUSED_HOOKS}),
    inferred=frozenset({Kind.SUBAGENT_START, Kind.SUBAGENT_STOP}),
    tools={"other": "todo_read question lsp plan_exit"},
    work=_WORK,
    guarded=""".opencode/plugin .opencode/plugins .opencode/opencode-swarm.json opencode.json opencode.jsonc
        opencode/plugin opencode/plugins opencode/opencode-swarm.json opencode/opencode.json
        opencode/opencode.jsonc""",
)

_HISTORY = Key("opencode.history", dict[str, str], WINDOW, __name__)
_PINS = Key("opencode.pin:", list[str], WINDOW, __name__)


WIRING = Wiring(
    CAPABILITIES.name,
    ".opencode",
    "plugins/swarmhooks.js",
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    user_folder=("XDG_CONFIG_HOME", ".config", "opencode"),
    executable="opencode",
    own_file=plugins.source("opencode_plugin.js"),
    switches=(Variable("OPENCODE_PURE"), Variable("OPENCODE_DISABLE_PROJECT_CONFIG", project_only=True)),
)


def event_name(payload: Fields, given: str | None) -> str | None:
    """Notifications all come through the hook named "event", and most are of no use to us."""
    notification = text(section(payload, "input", "event"), "type")
    return notification if notification in CAPABILITIES.events else given or text(payload, "hook_event_name")


def deny(reason: str) -> Reply:
    return Reply.of({"deny": reason})


def answer(call: Call, run: Run, source: str = CAPABILITIES.name) -> Reply:
    notices: list[str] = []

    def run_noting(event: Event) -> Outcome:
        outcome = run(event)
        notices.extend(outcome.notices)
        return outcome

    body = _HANDLERS.get(call.name, _plain)(_read(call, source), call, run_noting)
    return Reply.of({**body, "notices": notices} if notices else body)


def _read(call: Call, source: str) -> Event:
    payload, known = call.payload, section(call.payload, "session")
    latest = (_messages(payload) or [{}])[-1]
    places = (section(payload, "input"), _properties(payload), latest)
    session_id = text(known, "id") or next(filter(None, (text(place, "sessionID") for place in places)), "")
    if not session_id:
        raise SwarmError("the payload names no session")
    about = section(payload, "output", "message") or section(_properties(payload), "info")
    return Event(
        call.route.kind,
        session_id,
        source,
        call.route.channel,
        parent_id=text(known, "parent") or text(about, "parentID") or None,
        agent=text(known, "agent") or text(about, "agent") or None,
        model=text(known, "model") or None,
        cwd=call.cwd,
        env=call.env,
        context_limit=count(known, "limit"),
        position_elsewhere=known.get("positionElsewhere") is True,
        native=payload,
    )


def _properties(payload: Fields) -> Fields:
    return section(payload, "input", "event", "properties")


def _messages(payload: Fields) -> list[Fields]:
    return [section(message, "info") for message in objects(section(payload, "output"), "messages")]


def _tool(event: Event, fields: Fields, arguments: Any) -> ToolCall:
    if not text(fields, "tool"):
        raise SwarmError("the payload names no tool")
    return normalise(text(fields, "tool"), arguments, event.cwd, text(fields, "callID") or None)


def _context(outcome: Outcome) -> Body:
    return {"context": outcome.context} if outcome.context else {}


Runner = Callable[[Event], Outcome]


def _plain(event: Event, call: Call, run: Runner) -> Body:
    return _context(run(event))


def _created(event: Event, call: Call, run: Runner) -> Body:
    return _context(run(replace(event, kind=Kind.SUBAGENT_START) if event.parent_id else event))


def _ended(event: Event, call: Call, run: Runner) -> Body:
    kind = Kind.SUBAGENT_STOP if event.parent_id else Kind.RUN_END
    outcome = run(replace(event, kind=kind, failed=call.name == "session.error"))
    return {"sendBack": outcome.reason} if outcome.sends_back else _context(outcome)


def _compacted(event: Event, call: Call, run: Runner) -> Body:
    return _context(run(replace(event, text=text(section(call.payload, "session"), "summary"))))


def _prompt(event: Event, call: Call, run: Runner) -> Body:
    parts = objects(section(call.payload, "output"), "parts")
    body = _context(run(replace(event, text="\n".join(text(part, "text") for part in parts))))
    return body | plugins.if_lost(call)


def _model_reply(event: Event, call: Call, run: Runner) -> Body:
    outcome = run(replace(event, text=text(section(call.payload, "output"), "text")))
    response = rewritten(outcome, "model_response")
    new_text = response.get("text") if isinstance(response, Mapping) else response
    return {"text": new_text} if isinstance(new_text, str) else {}


def _before_tool(event: Event, call: Call, run: Runner) -> Body:
    tool = _tool(event, section(call.payload, "input"), section(call.payload, "output").get("args"))
    if tool.delegation and not tool.delegation.model:
        # An agent with no model of its own runs on its caller's.
        model = text(section(call.payload, "session"), "delegateModel") or event.model
        tool = replace(tool, delegation=replace(tool.delegation, model=model))
    outcome = run(replace(event, tool=tool))
    if outcome.decision != "none":
        return {"deny": reason_for(outcome)}
    arguments = rewritten(outcome, "tool_input")
    return {"args": dict(arguments)} if isinstance(arguments, Mapping) else {}


def _after_tool(event: Event, call: Call, run: Runner) -> Body:
    given, result = section(call.payload, "input"), section(call.payload, "output")
    failed = bool(section(result, "metadata").get("exit") or result.get("isError")) or not result
    tool = _tool(event, given, given.get("args"))
    channel = event.channel if result else _SILENT
    outcome = run(replace(event, tool=tool, text=output_text(result), failed=failed, channel=channel))
    output = reason_for(outcome) if outcome.decision == "deny" else rewritten_output(outcome)
    return _context(outcome) | ({} if output is None else {"output": output})


def _tool_failed(event: Event, call: Call, run: Runner) -> Body:
    """A tool that throws gets no after-hook. Its warnings wait for the next messages transform."""
    part = section(_properties(call.payload), "part")
    state = section(part, "state")
    if state.get("status") == "error":
        run(
            replace(
                event, tool=_tool(event, part, state.get("input")), text=text(state, "error"), failed=True
            )
        )
    return {}


def _transform_messages(event: Event, call: Call, run: Runner) -> Body:
    """OpenCode forgets this hook's edits after each request, so each update is pinned to its message."""
    messages = _messages(call.payload)
    if not messages:
        return {}
    ids = [text(message, "id") for message in messages]
    summary = max((text(message, "id") for message in messages if message.get("summary") is True), default="")
    window = Session(call.project.database, event.session_id, {}).window
    if lost := _lost_history(window.find(_HISTORY), ids, summary):
        run(replace(event, kind=lost, channel=_SILENT))
    window[_HISTORY] = {"last": ids[-1], "summary": summary}
    channel = _SILENT if section(call.payload, "session").get("canPin") is False else event.channel
    used = _tokens_used(messages, summary)
    # A subagent's prompt was looked at when it was delegated.
    newest = "" if event.parent_id else _newest_prompt(call.payload)
    outcome = run(replace(event, channel=channel, context_used=used, text=newest))
    if outcome.context:
        window.update(_PINS.of(ids[-1]), lambda pinned: [*pinned, outcome.context])
    pins = {anchor: "\n\n".join(texts) for anchor, texts in window.items(_PINS).items()}
    return {"pins": pins} if pins else {}


def _newest_prompt(payload: Fields) -> str:
    last = objects(section(payload, "output"), "messages")[-1]
    parts = objects(last, "parts") if text(section(last, "info"), "role") == "user" else []
    return "\n".join(text(part, "text") for part in parts if not part.get("synthetic"))


def _lost_history(before: Fields | None, ids: list[str], summary: str) -> Kind | None:
    """A compaction whose notification is late or lost, or an undo. Either may take our updates with it."""
    if before and before["summary"] != summary:
        return Kind.COMPACTED
    return Kind.SESSION_START if before and before["last"] not in ids else None


def _tokens_used(messages: list[Fields], summary: str) -> int | None:
    """Ids ascend with time, and the turns that a compaction kept still report the size from before it."""
    for message in reversed(messages):
        if text(message, "id") > summary and (tokens := section(message, "tokens")):
            parts = {**tokens, **section(tokens, "cache")}
            if used := count(parts, "total") or count(parts, "input", "output", "read", "write"):
                return used
    return None


_HANDLERS: Mapping[str, Callable[[Event, Call, Runner], Body]] = {
    "session.created": _created,
    "chat.message": _prompt,
    "experimental.chat.messages.transform": _transform_messages,
    "experimental.text.complete": _model_reply,
    "tool.execute.before": _before_tool,
    "tool.execute.after": _after_tool,
    "message.part.updated": _tool_failed,
    "session.compacted": _compacted,
    "session.idle": _ended,
    "session.error": _ended,
}
