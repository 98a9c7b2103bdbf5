"""Applies the hooks to one tool call."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai import RunContext
from pydantic_ai.exceptions import (
    ApprovalRequired,
    CallDeferred,
    SkipToolExecution,
    ToolFailed,
    ToolFailedError,
    ToolRetryError,
)
from pydantic_ai.messages import ModelMessage, ToolCallPart, ToolReturn, ToolReturnPart

from swarmhooks.frameworks._conversation import Call, Conversation, Result
from swarmhooks.frameworks._messages import joined
from swarmhooks.frameworks._roster import caller, holding


async def run_tool(
    conversation: Conversation,
    ctx: RunContext[Any],
    part: ToolCallPart,
    arguments: dict[str, Any],
    handler: Callable[[dict[str, Any]], Awaitable[Any]],
) -> Any:
    call = Call(part.tool_name, _as_run(part, arguments), part.tool_call_id)
    verdict = await to_thread(conversation.before_tool, call)
    if verdict.decision == "deny":
        raise ToolFailed(verdict.reason)
    if verdict.decision == "ask" and not ctx.tool_call_approved:
        raise ApprovalRequired({"reason": verdict.reason, "arguments": verdict.rewritten or call.arguments})
    if verdict.decision == "ask":
        await to_thread(conversation.answered, call.id, True)
    if verdict.rewritten is not None:
        arguments = _validated(ctx, part.tool_name, dict(verdict.rewritten))
    try:
        with holding(caller, conversation):
            output = await handler(arguments)
    except (ApprovalRequired, CallDeferred, SkipToolExecution):
        raise
    except (ToolFailedError, ToolRetryError) as error:
        failure = error.tool_failed if isinstance(error, ToolFailedError) else error.tool_retry
        result = await to_thread(conversation.after_tool, call, failure.content, failed=True)
        failure.content = (
            joined(str(result.output), result.note) if result.replaced or result.note else failure.content
        )
        raise
    except Exception as error:
        await to_thread(conversation.after_tool, call, str(error), failed=True, attach=False)
        raise
    value = output.return_value if isinstance(output, ToolReturn) else output
    # The note for any other value follows it as a message of its own, and leaves its type alone.
    result = await to_thread(conversation.after_tool, call, value, attach=isinstance(value, str))
    return _changed(output, result)


async def note_refusals(conversation: Conversation, newest: ModelMessage) -> None:
    """A call that a person refused never reaches a capability, but its result does."""
    for part in newest.parts:
        if isinstance(part, ToolReturnPart) and part.outcome == "denied":
            await to_thread(conversation.answered, part.tool_call_id, False, str(part.content))


def _as_run(part: ToolCallPart, validated: dict[str, Any]) -> dict[str, Any]:
    """The model's JSON, with the text that validation or a default changed."""
    return part.args_as_dict() | {name: value for name, value in validated.items() if isinstance(value, str)}


def _validated(ctx: RunContext[Any], name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    assert ctx.tool_manager and ctx.tool_manager.tools
    validator = ctx.tool_manager.tools[name].args_validator
    try:
        return dict(validator.validate_python(arguments, context=ctx.validation_context))
    except ValidationError as error:
        raise ToolFailed(str(error)) from error


def _changed(output: Any, result: Result) -> Any:
    value = joined(str(result.output), result.note) if result.note else result.output
    if not isinstance(output, ToolReturn):
        return value
    return replace(output, return_value=value, content=None if result.replaced else output.content)
