"""Applies the hooks to one tool call."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from langchain.agents.middleware.human_in_the_loop import HITLRequest
from langchain_core.messages import ToolMessage
from langgraph.config import get_config
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, interrupt

from swarmhooks.frameworks._conversation import Call, Conversation
from swarmhooks.frameworks._langchain.messages import with_note

Answer = ToolMessage | Command[Any]


class ToolRun:
    """`request` is what to run, unless `refusal` is the answer already. An ask interrupts the graph here."""

    def __init__(self, conversation: Conversation, request: ToolCallRequest) -> None:
        native = request.tool_call
        self.conversation = conversation
        self._call = Call(native["name"], native["args"], native["id"])
        verdict = conversation.before_tool(self._call)
        if verdict.rewritten is not None:
            request = request.override(tool_call={**native, "args": dict(verdict.rewritten)})
        self.request = request
        self.refusal = self._error(verdict.reason) if verdict.decision == "deny" else None
        if verdict.decision == "ask":
            decision = _decision(interrupt(self._question(verdict.reason)))
            approved, words = decision.get("type") == "approve", str(decision.get("message", ""))
            conversation.answered(self._call.id, approved, words)
            if not approved:
                self.refusal = self._error(conversation.not_approved(verdict, words))
        elif self.refusal is None and (rejection := _waiting_rejection()):
            self.refusal = self._error(conversation.not_approved(verdict, str(rejection.get("message", ""))))

    def finish(self, answer: Answer) -> Answer:
        if not any(map(self._is_result, _messages_in(answer))):
            self.conversation.after_tool(self._call, "", attach=False)
        reviewed: Answer = self._reviewed(answer)
        return reviewed

    def fail(self, error: Exception) -> None:
        self.conversation.after_tool(self._call, str(error), failed=True, attach=False)

    def _reviewed(self, answer: Any) -> Any:
        """A tool answers with a message, a command that holds one, or a list of these."""
        if isinstance(answer, list):
            return [self._reviewed(one) for one in answer]
        if isinstance(answer, Command) and isinstance(answer.update, dict) and "messages" in answer.update:
            return replace(
                answer, update={**answer.update, "messages": self._reviewed(answer.update["messages"])}
            )
        if not self._is_result(answer):
            return answer
        # Such a result goes to the user, not the model.
        is_final = bool(self.request.tool and self.request.tool.return_direct)
        result = self.conversation.after_tool(
            self._call, str(answer.text), failed=answer.status == "error", attach=not is_final
        )
        if result.replaced:
            output = result.output
            text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
            answer = answer.model_copy(update={"content": text})
        return with_note(answer, result.note)

    def _is_result(self, message: object) -> bool:
        return isinstance(message, ToolMessage) and message.tool_call_id == self._call.id

    def _error(self, text: str) -> ToolMessage:
        return ToolMessage(text, tool_call_id=self._call.id, name=self._call.name, status="error")

    def _question(self, reason: str) -> HITLRequest:
        """In the form of HumanInTheLoopMiddleware, which approval screens already understand."""
        name = self._call.name
        return {
            "action_requests": [
                {"name": name, "args": self.request.tool_call["args"], "description": reason}
            ],
            "review_configs": [{"action_name": name, "allowed_decisions": ["approve", "reject"]}],
        }


def _decision(answer: object) -> Mapping[str, Any]:
    """Anything that is no plain approval rejects."""
    match answer:
        case {"decisions": [Mapping() as decision]}:
            return decision
    return {"type": "approve" if answer is True else "reject"}


def _waiting_rejection() -> Mapping[str, Any] | None:
    """A no stands even if the rules have stopped asking since the pause. LangGraph has no public peek."""
    pad = get_config()["configurable"].get("__pregel_scratchpad")
    answers = [*pad.resume[:1], pad.get_null_resume(False)] if pad else []
    decisions = (
        _decision(answer) for answer in answers if isinstance(answer, Mapping) and "decisions" in answer
    )
    return next((decision for decision in decisions if decision.get("type") != "approve"), None)


def _messages_in(answer: Any) -> list[Any]:
    if isinstance(answer, list):
        return [message for one in answer for message in _messages_in(one)]
    if isinstance(answer, Command) and isinstance(answer.update, dict):
        return _messages_in(answer.update.get("messages", []))
    return [answer]
