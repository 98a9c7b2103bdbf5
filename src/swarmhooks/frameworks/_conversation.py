"""One agent in one conversation: what every framework does around its model and tool calls.

Every method may run hooks, so asynchronous callers use a worker thread.
"""

from __future__ import annotations

import json
import logging
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from swarmhooks.api import Session
from swarmhooks.core.delivery import fence, prompts
from swarmhooks.events import Outcome
from swarmhooks.frameworks._messages import Plain, as_mappings, from_mappings, joined
from swarmhooks.system import forks

MAX_WATCHED_UPDATES = 32
_SETTINGS = {"temperature": "temperature", "topP": "top_p", "maxTokens": "max_tokens"}

logger = logging.getLogger("swarmhooks")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Mapping[str, Any] | str
    id: str | None

    @property
    def key(self) -> str:
        return json.dumps([self.id, self.name, self.arguments], sort_keys=True, default=str)


@dataclass(frozen=True)
class Verdict:
    decision: str
    reason: str
    rewritten: Mapping[str, Any] | None
    """The arguments to run with, where a hook changed them."""


@dataclass(frozen=True)
class Result:
    replaced: bool
    output: Any
    note: str


@dataclass(frozen=True)
class Request:
    """How to change one model request."""

    refusal: str = ""
    """Make no request, and answer with this."""
    system: str = ""
    update: str = ""
    """Goes after the last message, and stays in the history."""
    messages: Sequence[Plain] | None = None
    model: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    text: str
    withheld: bool
    """Its tool calls go too."""


@dataclass(frozen=True)
class Summarising:
    refused: bool
    keep: str
    messages: Sequence[Plain] | None


class Conversation:
    def __init__(self, session: Session, *, is_subagent: bool) -> None:
        self.session = session
        self.inserted: list[tuple[int, Plain, str]] = []
        """Updates, each with the message it follows, where a framework's history cannot be written to."""
        self.asked: dict[str, Call] = {}
        """Calls that wait for a person, by id."""
        self._prompt_due = is_subagent
        self._prompted: tuple[int, Plain] | None = None
        self._last_prompt = ""
        self._verdicts: dict[str, Verdict] = {}
        self._held: deque[str] = deque()
        self._updates: deque[str] = deque(maxlen=MAX_WATCHED_UPDATES)
        self._summary: str | None = None
        self._tokens: int | None = None

    def before_model(
        self,
        system: str,
        messages: Sequence[Plain],
        settings: Mapping[str, Any],
        *,
        summary: str = "",
        limit: int | None = None,
        whole_history: bool = True,
    ) -> Request:
        """`summary` is the newest one among the messages."""
        self._verdicts.clear()
        self.asked.clear()
        if self._summary not in (None, summary) or (whole_history and self._lost_history(messages)):
            self.compacted(summary)
        self._summary = summary
        prompted = self._prompt(messages)
        if prompted.decision == "deny":
            return Request(refusal=prompted.reason)
        self.hold(prompted.context)
        outcome = _logged(
            self.session.messages_transform(
                as_mappings([Plain("system", system), *messages] if system else messages),
                context_used=self._tokens,
                context_limit=limit,
                settings={ours: settings[theirs] for ours, theirs in _SETTINGS.items() if theirs in settings},
            )
        )
        if outcome.decision == "deny":
            return Request(refusal=outcome.reason)
        self.hold(outcome.context)
        return self._request(system, outcome.rewrite.get("model_request", {}))

    def after_model(self, text: str, tokens: int | None, *, calls_tools: bool) -> Reply | None:
        """None leaves the reply as it is."""
        self._tokens = tokens
        outcome = _logged(
            self.session.model_reply(text, finish_reason="tool_calls" if calls_tools else "stop")
        )
        if outcome.decision == "deny":
            return Reply(outcome.reason, withheld=True)
        changes = outcome.rewrite.get("model_response", {})
        return Reply(changes["text"], withheld=False) if "text" in changes else None

    def before_tool(self, call: Call) -> Verdict:
        """A resumed run comes by again, and gets the same answer without the hooks running twice."""
        key = call.key
        if (verdict := self._verdicts.get(key)) is None:
            outcome = _logged(self.session.before_tool(call.name, call.arguments, call_id=call.id))
            verdict = Verdict(outcome.decision, outcome.reason, outcome.rewrite.get("tool_input"))
            self._verdicts[key] = verdict
            self.hold(outcome.context)
            if verdict.decision == "ask":
                logger.warning("%s needs approval: %s", call.name, verdict.reason)
                self.asked[call.id or ""] = replace(call, arguments=verdict.rewritten or call.arguments)
        return verdict

    def answered(self, call_id: str | None, approved: bool, words: str = "") -> None:
        """For the evidence log. An answer to a question that was not ours is passed over."""
        if call := self.asked.pop(call_id or "", None):
            self.session._answered(self.session._call(call.name, call.arguments, call.id), approved, words)

    def after_tool(self, call: Call, output: object, *, failed: bool = False, attach: bool = True) -> Result:
        """Without `attach` the note waits for the next model request, as the result cannot carry it."""
        verdict = self._verdicts.get(call.key)
        arguments = call.arguments if verdict is None or verdict.rewritten is None else verdict.rewritten
        outcome = _logged(
            self.session.after_tool(call.name, arguments, output, failed=failed, call_id=call.id)
        )
        note = outcome.context if attach else ""
        if note:
            self._updates.append(note)
        else:
            self.hold(outcome.context)
        if outcome.decision == "deny":
            return Result(True, outcome.reason, note)
        return Result("tool_output" in outcome.rewrite, outcome.rewrite.get("tool_output", output), note)

    @forks.held_off()
    def not_approved(self, verdict: Verdict, answer: str = "") -> str:
        values = {"reason": verdict.reason, "answer": answer}
        return prompts.render("frameworks.not_approved", values, self.session._swarm._project, logger.warning)

    def hold(self, note: str) -> None:
        if note:
            self._held.append(note)

    def compacting(self, messages: Sequence[Plain]) -> Summarising:
        outcome = _logged(self.session.before_compaction(as_mappings(messages)))
        rewritten = outcome.rewrite.get("context", {}).get("messages")
        return Summarising(
            outcome.decision == "deny",
            outcome.context,
            None if rewritten is None else from_mappings(rewritten),
        )

    def compacted(self, summary: str) -> str:
        """Returns the summary to keep."""
        outcome = _logged(self.session.compacted(summary))
        self._updates.clear()
        self._last_prompt = ""
        self._tokens = self._summary = None
        if outcome.decision == "deny":
            return outcome.reason
        return str(outcome.rewrite.get("context", {}).get("summaryText", summary))

    def end_run(self, *, failed: bool) -> None:
        self._prompted = None
        _logged(self.session.run_end(failed=failed, can_send_back=False))

    def _lost_history(self, messages: Sequence[Plain]) -> bool:
        """However the history was trimmed, the brief is only true with the prompt and the updates since."""
        if self._last_prompt and not any(self._last_prompt in one.content for one in reversed(messages)):
            return True
        ours = [one.content for one in messages if fence.CLOSING in one.content] if self._updates else []
        return not all(any(update in text for text in ours) for update in self._updates)

    def _prompt(self, messages: Sequence[Plain]) -> Outcome:
        """An agent that was handed the conversation meets its prompt further back."""
        candidates = messages if self._prompt_due else messages[-1:]
        prompt = next((one for one in reversed(candidates) if _is_prompt(one)), None)
        self._prompt_due = False
        if prompt is None or self._prompted == (len(messages), prompt):
            return Outcome()
        self._prompted, self._last_prompt = (len(messages), prompt), prompt.content
        return _logged(self.session.prompt(prompt.content))

    def _request(self, system: str, changes: Mapping[str, Any]) -> Request:
        messages = None
        if "messages" in changes:
            messages = from_mappings(changes["messages"])
            system = messages.pop(0).content if messages and messages[0].role == "system" else ""
        notes = [self._held.popleft() for _ in range(len(self._held))]
        self._updates += notes
        settings = {theirs: changes[ours] for ours, theirs in _SETTINGS.items() if ours in changes}
        # Last, so that a change which an update has just carried leaves the brief as it was.
        system = self.session.system_transform(system)
        return Request("", system, joined(*notes), messages, changes.get("model"), settings)


def _logged(outcome: Outcome) -> Outcome:
    for notice in outcome.notices:
        logger.warning("%s", notice)
    return outcome


def _is_prompt(message: Plain) -> bool:
    return message.role == "user" and not message.content.startswith(fence.opening("update"))
