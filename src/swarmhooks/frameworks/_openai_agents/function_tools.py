"""Copies of function tools that pass through the hooks. The user's own tools are not changed."""

import json
from asyncio import to_thread
from copy import copy
from typing import Any

from agents import (
    AgentBase,
    FunctionTool,
    ItemHelpers,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)
from agents.agent_tool_state import get_agent_tool_state_scope, peek_agent_tool_run_result
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_function_tool_approval, parse_function_tool_arguments

from swarmhooks.frameworks._conversation import Call, Conversation
from swarmhooks.frameworks._messages import joined
from swarmhooks.frameworks._openai_agents.mcp_errors import errors_of_call, watch_server
from swarmhooks.frameworks._openai_agents.run import Run, current
from swarmhooks.frameworks._roster import caller, holding


def hooked_function(
    tool: FunctionTool, run: Run, agent: AgentBase[Any], conversation: Conversation
) -> FunctionTool:
    return _Hooks(tool, run, agent, conversation).hooked


class _Hooks:
    def __init__(
        self, tool: FunctionTool, run: Run, agent: AgentBase[Any], conversation: Conversation
    ) -> None:
        self._tool = tool
        self._run = run
        self._conversation = conversation
        self._can_ask = True
        self._may_be_final = getattr(agent, "tool_use_behavior", "run_llm_again") != "run_llm_again"
        self.hooked = copy(tool)
        self.hooked.needs_approval = self._needs_approval
        self.hooked.on_invoke_tool = self._invoke
        vars(self.hooked)["swarmhooks_stop_asking"] = self._stop_asking
        guardrail: ToolInputGuardrail[Any] = ToolInputGuardrail(self._guard, "swarmhooks")
        self.hooked.tool_input_guardrails = [*(tool.tool_input_guardrails or []), guardrail]

    def _stop_asking(self) -> None:
        self._can_ask = False
        self.hooked.needs_approval = self._tool.needs_approval

    async def _needs_approval(
        self, context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str
    ) -> bool:
        verdict = await to_thread(self._conversation.before_tool, Call(self._tool.name, arguments, call_id))
        if verdict.decision != "none":
            return verdict.decision == "ask"
        own = await evaluate_function_tool_approval(self._tool, context, json.dumps(arguments), call_id)
        return own.outcome == "require_approval"

    async def _guard(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        verdict = await to_thread(self._conversation.before_tool, self._call(data.context))
        if verdict.decision == "deny":
            return ToolGuardrailFunctionOutput.reject_content(verdict.reason)
        if verdict.decision == "ask" and not self._can_ask:
            return ToolGuardrailFunctionOutput.reject_content(
                await to_thread(self._conversation.not_approved, verdict)
            )
        return ToolGuardrailFunctionOutput.allow()

    async def _invoke(self, context: ToolContext[Any], arguments: str) -> Any:
        conversation, call = self._conversation, self._call(context)
        verdict = await to_thread(conversation.before_tool, call)
        if verdict.decision == "ask":  # Resumed in another process, the ask is only now known.
            await to_thread(conversation.answered, call.id, True)
        if verdict.rewritten is not None:
            arguments = json.dumps(verdict.rewritten)
        errors: list[object] = []
        marked = errors if watch_server(self._tool) else None
        nested, context.run_config = self._run.inside(conversation, context.tool_call_id)
        try:
            with holding(caller, conversation), holding(current, nested), holding(errors_of_call, marked):
                output = await _noting_errors(self._tool, errors).on_invoke_tool(context, arguments)
        except Exception as error:
            await to_thread(nested.end, failed=True)
            await to_thread(conversation.after_tool, call, str(error), failed=True, attach=False)
            raise
        if _is_paused(context):
            return output
        await to_thread(nested.end, failed=bool(errors))
        return await self._reviewed(call, output, failed=bool(errors))

    async def _reviewed(self, call: Call, output: Any, *, failed: bool) -> Any:
        """Of a result in parts, as from an MCP tool, hooks get the text, and a note is one more part."""
        has_schema = bool(self._tool.output_json_schema)
        parts = None if has_schema else ItemHelpers._convert_tool_output_as_structured(output)
        shown = "\n".join(part["text"] for part in parts if part["type"] == "input_text") if parts else output
        attach = isinstance(shown, str) and not (self._may_be_final or has_schema)
        result = await to_thread(self._conversation.after_tool, call, shown, failed=failed, attach=attach)
        if parts and not result.replaced:
            given = output if isinstance(output, list | tuple) else [output]
            return [*given, {"type": "text", "text": result.note}] if result.note else output
        return joined(str(result.output), result.note) if result.note else result.output

    def _call(self, context: ToolContext[Any]) -> Call:
        arguments = parse_function_tool_arguments(context.tool_arguments)
        return Call(
            self._tool.name, context.tool_arguments if arguments is None else arguments, context.tool_call_id
        )


def _noting_errors(tool: FunctionTool, errors: list[object]) -> FunctionTool:
    """The SDK turns an exception into an ordinary result, and tells only this callback of its invoker."""
    tool = copy(tool)
    invoker: Any = tool.on_invoke_tool
    if report := getattr(invoker, "_on_handled_error", None):

        def note(failed: FunctionTool, error: Exception, *rest: Any) -> None:
            errors.append(error)
            report(failed, error, *rest)

        invoker._on_handled_error = note
    return tool


def _is_paused(context: ToolContext[Any]) -> bool:
    """An agent called as a tool is waiting for an approval."""
    scope = get_agent_tool_state_scope(context)
    nested = context.tool_call and peek_agent_tool_run_result(context.tool_call, scope_id=scope)
    return bool(getattr(nested, "interruptions", None))
