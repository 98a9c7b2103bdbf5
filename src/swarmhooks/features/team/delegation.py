"""Warns about a delegation that is oversized or bundles several tasks, where tasks are handed out."""

from __future__ import annotations

import re

from swarmhooks.core.scope import Scope
from swarmhooks.core.work.mentions import task_named_in
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.features.team.settings import DELEGATION
from swarmhooks.text.keys import key_of
from swarmhooks.text.messages import text_of

DEFAULT_MAX_CHARS = 4000
MAX_SCANNED_CHARS = 50_000
_FIELD = r"^[ \t>*#-]{0,8}%s(?: ?#?\d{1,3})?\**:"
_TASK_LINE = re.compile(_FIELD % "TASK", re.M | re.I)
_FILE_LINE = re.compile(_FIELD % "FILE", re.M)
_ID = r"[A-Za-z]{0,3}-?\d{1,5}(?:\.\d{1,4}){0,3}"
_PLAN_LINE = re.compile(r"^ {0,3}[-*+] \[ \] (?:T\d+|\d+\.\d+)\b", re.M)
_BATCHING = re.compile(
    rf"""\b(?:do|implement|complete|finish|handle|work\ on)\ (?:tasks?\ {_ID}|T\d+|\d+\.\d+)
         (?:,\ |,?\ and\ (?:then\ )?|\ ?[-–&]\ ?|\ to\ |\ through\ )(?:task\ )?{_ID}
      | \b(?:and\ also|then\ also|while\ you(?:['’]re|\ are)\ at\ it)\b
         (?!,?\ (?:run|report|check|make\ sure|return))
      | \ball\ (?:of\ )?(?:the\ )?(?:remaining|following|these)\ tasks\b
      | \b(?:do|implement|complete|finish|handle)\ (?:the\ following|these|both)\ (?:\w+\ )?tasks\b""",
    re.I | re.X,
)
_HANDED_OUT = re.compile(
    rf"{_FIELD % 'TASK'}|{_PLAN_LINE.pattern}"
    r"|\b(?i:tasks?) #?(?:[A-Z]{1,3}-?\d|\d{1,5}(?:\.\d|\**:))",
    re.M,
)
_FENCED = re.compile(r"^```.*?(?:^```|\Z)", re.M | re.S)


def run(event: Event, scope: Scope) -> Outcome | None:
    delegation = event.tool and event.tool.delegation
    prompt = delegation.prompt if delegation else _outgoing(event)
    own_limit = scope.config[DELEGATION].max_chars
    if not prompt or not (own_limit or _hands_out_a_task(prompt, scope)):
        return None
    agent = delegation.agent[:80] if delegation else ""
    limit = own_limit or DEFAULT_MAX_CHARS
    texts = {}
    if len(prompt) > limit and scope.enabled("delegation-size"):
        texts["delegation-size"] = scope.say(
            "delegation.oversized", agent=agent, chars=len(prompt), limit=limit
        )
    if scope.enabled("delegation-batch") and (sign := _sign_of_bundling(prompt)):
        texts["delegation-batch"] = scope.say("delegation.bundled", agent=agent, sign=sign)
    digest = key_of(prompt)
    return Outcome(
        candidates=[Candidate.warning(rule, text, key=f"{rule}:{digest}") for rule, text in texts.items()]
    )


def _hands_out_a_task(prompt: str, scope: Scope) -> bool:
    """A brief for a search or a review is often long and many-sided, and none the worse for it."""
    prose = _FENCED.sub("", prompt[:MAX_SCANNED_CHARS])
    return bool(_HANDED_OUT.search(prose) or (scope.plan and task_named_in(prose, scope.plan)))


def _outgoing(event: Event) -> str:
    """The newest message, if it is a delegation. A person's own long prompt is none."""
    newest = event.messages[-1] if event.messages else {"content": event.text}
    text = text_of(newest) if newest.get("role") != "tool" else ""
    return text if "TASK" in text and _TASK_LINE.search(text, 0, MAX_SCANNED_CHARS) else ""


def _sign_of_bundling(prompt: str) -> str | None:
    prose = _FENCED.sub("", prompt[:MAX_SCANNED_CHARS])
    for name, pattern in (("TASK:", _TASK_LINE), ("FILE:", _FILE_LINE), ("- [ ]", _PLAN_LINE)):
        if (count := len(pattern.findall(prose))) > 1:
            return f"{count} x {name}"
    wording = _BATCHING.search(prose)
    return wording[0] if wording else None
