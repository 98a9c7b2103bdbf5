"""Where the host cannot ask, an ask becomes a deny that the user can lift for one call."""

from __future__ import annotations

import json
from dataclasses import replace

from swarmhooks.core.scope import Approval, Scope
from swarmhooks.events import Event, Kind, Outcome, ToolCall

MAX_SHOWN_CHARS = 4000


def run(event: Event, scope: Scope) -> Outcome | None:
    outcome, call = scope.outcome, event.tool
    if (
        event.kind is not Kind.BEFORE_TOOL
        or call is None
        or outcome.decision != "ask"
        or event.channel.can_ask
    ):
        return None
    from swarmhooks.features.guard.approvals import Approvals, Request, digest_of

    approvals = Approvals(scope.project.root, event.env)
    request = Request(digest_of(call), _shown(call), call.cwd, outcome.rule or "", event.session_id)
    approved = approvals.use(request.digest)
    if approved:
        scope.outcome = replace(outcome, decision="none", reason="", rule=None)
    else:
        approvals.ask(request)
        reason = scope.say("guard.needs_consent", id=request.id, reason=outcome.reason)
        notice = f"{request.rule}: to let this call through once, run `swarmhooks approve {request.id}`"
        scope.outcome = replace(outcome, decision="deny", reason=reason, notices=(*outcome.notices, notice))
    scope.approval = Approval(request.id, approved)
    return None


def _shown(call: ToolCall) -> str:
    from swarmhooks.text.secrets import redact

    text = call.command or f"{call.name} {json.dumps(call.arguments, default=str, ensure_ascii=False)}"
    rest = f" … and {len(text) - MAX_SHOWN_CHARS:,} more characters" if len(text) > MAX_SHOWN_CHARS else ""
    return redact(text[:MAX_SHOWN_CHARS]) + rest
