"""Runs the matching hooks one at a time. Each sees earlier rewrites, and the first block ends the chain."""

import time
from collections.abc import Sequence
from functools import partial

from swarmhooks.events import STRICTNESS, Decision
from swarmhooks.features.declared import dialects
from swarmhooks.features.declared.answers import Answer, read_answer
from swarmhooks.features.declared.matching import matches
from swarmhooks.features.declared.model import (
    RUN_EVENTS,
    TOOL_EVENTS,
    Command,
    HandlerFailed,
    Hook,
    Http,
    Payload,
)
from swarmhooks.features.declared.patches import patched
from swarmhooks.features.declared.setting import Setting

RESERVED_SECONDS = 2.0
"""Kept back for each hook still to run, so that a slow one cannot use up their time."""
# A hook never keeps an agent from stopping.
_ENDINGS = frozenset({*RUN_EVENTS, "subagent_stop", "session_end"})
_MATCHED_FIELD = {
    **dict.fromkeys(TOOL_EVENTS, "tool_name"),
    **dict.fromkeys(("before_model_call", "after_model_call"), "model_ref"),
    **dict.fromkeys(("subagent_start", "subagent_stop"), "agent_type"),
    "session_start": "source",
}
_HARNESS_FIELD = dict.fromkeys(RUN_EVENTS, "trigger_type")
_PLUGIN_FIELD = dict.fromkeys(("before_context_compact", "after_context_compact"), "trigger")


class Chain:
    """Everything that one event sets off, under one time limit."""

    def __init__(self, hooks: Sequence[Hook], events: Sequence[str], setting: Setting) -> None:
        self.decision: Decision = "none"
        self.reason = ""
        self.decided_by = ""
        self.context: list[tuple[str, str]] = []
        """(hook's name, text for the model)"""
        self.notices: list[str] = []
        self.problems: list[str] = []
        self.ran: list[str] = []
        self._hooks = hooks
        self._events = events
        self._setting = setting
        self._deadline = time.monotonic() + setting.config.chain_timeout

    def run(self, event: str, payload: Payload, aliases: Sequence[str] = ()) -> Payload:
        """The payload as the hooks leave it. `aliases` are other names of the tool, for matchers."""
        due = [
            hook
            for hook in self._hooks
            if event in hook.events and self._matches(hook, event, payload, aliases)
        ]
        later_events = self._events[self._events.index(event) + 1 :]
        later = sum(name in hook.events for hook in self._hooks for name in later_events)
        for index, hook in enumerate(due):
            if self.decision == "deny":
                break
            if not self._meets_condition(hook, payload, aliases):
                continue
            seconds = self._seconds_for(hook, waiting=len(due) - index - 1 + later)
            answer = self._answer(hook, dialects.for_hook(payload, hook, hook.events[event]), seconds)
            if answer.decision != "none" and self._is_past_blocking(event):
                self._report(hook, f"its block was ignored: {hook.events[event]} cannot be blocked")
            elif event not in _ENDINGS:
                self._take(hook, answer, event)
                if answer.decision != "deny":
                    payload = patched(payload, event, hook, answer, partial(self._report, hook))
        return payload

    def _is_past_blocking(self, event: str) -> bool:
        """A start that follows a compaction has no say in that compaction."""
        return event in _ENDINGS or (event == "session_start" and event != self._events[0])

    def _matches(self, hook: Hook, event: str, payload: Payload, aliases: Sequence[str]) -> bool:
        is_harness = hook.dialect == "harness"
        field = _MATCHED_FIELD.get(event) or (_HARNESS_FIELD if is_harness else _PLUGIN_FIELD).get(event)
        if is_harness and "tool" not in payload:
            aliases = ()  # A bare envelope is matched as that engine would match it.
        subject = payload.get(field) if field else None
        try:
            return matches(hook, [str(subject), *aliases] if subject else [])
        except HandlerFailed as error:
            self._report(hook, f"it failed: {error}")
            return False

    def _meets_condition(self, hook: Hook, payload: Payload, aliases: Sequence[str]) -> bool:
        if hook.condition is None:
            return True
        from swarmhooks.features.declared.conditions import holds

        return holds(hook.condition, payload, aliases, self._setting)

    def _seconds_for(self, hook: Hook, waiting: int) -> float:
        left = self._deadline - time.monotonic()
        share = max(left - waiting * RESERVED_SECONDS, left / (waiting + 1))
        return min(hook.timeout or self._setting.config.timeout, share)

    def _answer(self, hook: Hook, payload: Payload, seconds: float) -> Answer:
        try:
            if seconds <= 0:
                raise TimeoutError
            self.ran.append(hook.name)
            return _handle(hook, payload, self._setting, seconds)
        except TimeoutError:
            own = hook.timeout or self._setting.config.timeout
            limit = f"{own:g} s" if seconds == own else "its share of declared.chain_timeout"
            self._report(hook, f"it failed: timed out after {limit}")
        except HandlerFailed as error:
            self._report(hook, f"it failed: {error}")
        return Answer()

    def _take(self, hook: Hook, answer: Answer, event: str) -> None:
        # Only a tool call can be held for approval.
        decision = "deny" if answer.decision == "ask" and event != "before_tool_dispatch" else answer.decision
        if STRICTNESS[decision] > STRICTNESS[self.decision]:
            self.decision, self.reason, self.decided_by = decision, answer.reason, hook.name
        self.context += ((hook.name, text) for text in answer.context)
        if answer.notice:
            self.notices.append(f"{hook.name}: {answer.notice}")
        if answer.mistake:
            self._report(hook, answer.mistake)

    def _report(self, hook: Hook, problem: str) -> None:
        self.problems.append(f"hook {hook.name} ({hook.source}): {problem}")


def _handle(hook: Hook, payload: Payload, setting: Setting, seconds: float) -> Answer:
    """Each handler is imported when first needed: the HTTP client alone takes longer than most commands."""
    handler = hook.handler
    if isinstance(handler, Command):
        from swarmhooks.features.declared import command_handler

        return command_handler.run(hook, handler, payload, setting, seconds)
    if isinstance(handler, Http):
        from swarmhooks.features.declared import http_handler

        return read_answer(hook, http_handler.exchange(handler, payload, seconds))
    from swarmhooks.features.declared import model_handler

    return model_handler.run(hook, handler, payload, setting, seconds)
