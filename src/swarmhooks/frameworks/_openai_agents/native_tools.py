"""Copies of the SDK's shell, patch and free-text tools that pass through the hooks."""

from asyncio import to_thread
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from inspect import isawaitable
from typing import Any

from agents import (
    ApplyPatchOperation,
    ApplyPatchResult,
    ApplyPatchTool,
    CustomTool,
    LocalShellTool,
    ShellResult,
    ShellTool,
    Tool,
)

from swarmhooks.calls.tools import RAW_INPUT
from swarmhooks.frameworks._conversation import Call, Conversation

_PATCH_HEADINGS = {"create_file": "Add File", "update_file": "Update File", "delete_file": "Delete File"}

Rerun = Callable[[Mapping[str, Any] | None], Any]
"""Runs a call, with a hook's new arguments if there are any."""


class _Refused(Exception):
    """The SDK gives the model its text as the result of a failed call."""


def hooked_native(tool: Tool, conversation: Conversation) -> Tool:
    """Tools that run at the provider come back as they are."""
    hooks = _Hooks(conversation)
    if isinstance(tool, ShellTool) and tool.executor:
        return hooks.shell(tool, tool.executor)
    if isinstance(tool, ApplyPatchTool):
        return hooks.patch(tool)
    if isinstance(tool, CustomTool):
        return hooks.custom(tool)
    if isinstance(tool, LocalShellTool):
        return hooks.local_shell(tool)
    return tool


class _Hooks:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    def shell(self, tool: ShellTool, executor: Callable[[Any], Any]) -> ShellTool:
        def call(action: Any, call_id: str) -> Call:
            return Call("shell", {"commands": action.commands}, call_id)

        async def execute(request: Any) -> Any:
            def run(new: Mapping[str, Any] | None) -> Any:
                action = (
                    replace(request.data.action, commands=new["commands"]) if new else request.data.action
                )
                return executor(replace(request, data=replace(request.data, action=action)))

            return await self._run(call(request.data.action, request.data.call_id), run, _Refused)

        hooked = copy(tool)
        hooked.executor, hooked.needs_approval = execute, self._approval(tool.needs_approval, call)
        return hooked

    def patch(self, tool: ApplyPatchTool) -> ApplyPatchTool:
        def call(operation: ApplyPatchOperation, call_id: str | None) -> Call:
            return Call("apply_patch", {RAW_INPUT: _as_patch(operation)}, call_id)

        async def execute(operation: ApplyPatchOperation) -> Any:
            edit = getattr(tool.editor, operation.type)
            return await self._run(
                call(operation, operation.call_id), _fixed(lambda: edit(operation)), _Refused
            )

        hooked = copy(tool)
        hooked.editor, hooked.needs_approval = _Editor(execute), self._approval(tool.needs_approval, call)
        return hooked

    def custom(self, tool: CustomTool) -> CustomTool:
        def call(text: str, call_id: str) -> Call:
            return Call(tool.name, {RAW_INPUT: text}, call_id)

        async def execute(context: Any, text: str) -> Any:
            def run(new: Mapping[str, Any] | None) -> Any:
                return tool.on_invoke_tool(context, new[RAW_INPUT] if new else text)

            return await self._run(call(text, context.tool_call_id), run)

        hooked = copy(tool)
        hooked.on_invoke_tool, hooked.needs_approval = execute, self._approval(tool.needs_approval, call)
        return hooked

    def local_shell(self, tool: LocalShellTool) -> LocalShellTool:
        """It has no approvals, so an ask refuses."""

        async def execute(request: Any) -> Any:
            action = request.data.action
            place = {"working_directory": action.working_directory} if action.working_directory else {}
            call = Call("shell", {"command": action.command, **place}, request.data.call_id)
            verdict = await to_thread(self._conversation.before_tool, call)
            if verdict.decision == "ask":
                return await to_thread(self._conversation.not_approved, verdict)
            try:
                return await self._run(call, _fixed(lambda: tool.executor(request)))
            except _Refused as refusal:  # From this tool, the SDK would let it end the run.
                return str(refusal)

        return replace(tool, executor=execute)

    def _approval(self, own: Any, call: Callable[[Any, str], Call]) -> Callable[[Any, Any, str], Any]:
        async def needs_approval(context: Any, subject: Any, call_id: str) -> bool:
            verdict = await to_thread(self._conversation.before_tool, call(subject, call_id))
            if verdict.decision != "none":
                return verdict.decision == "ask"
            return bool(await _settled(own(context, subject, call_id)) if callable(own) else own)

        return needs_approval

    async def _run(self, call: Call, run: Rerun, refusal: type[Exception] | None = None) -> Any:
        """These results are cut to size or are not text, so notes go with the next model request."""
        conversation = self._conversation
        verdict = await to_thread(conversation.before_tool, call)
        if verdict.decision == "deny":
            if refusal:
                raise refusal(verdict.reason)
            return verdict.reason
        try:
            output = await _settled(run(verdict.rewritten))
        except Exception as error:
            await to_thread(conversation.after_tool, call, str(error), failed=True, attach=False)
            raise
        text, failed = _read(output)
        result = await to_thread(conversation.after_tool, call, text, failed=failed, attach=False)
        return str(result.output) if result.replaced else output


class _Editor:
    def __init__(self, execute: Callable[[ApplyPatchOperation], Any]) -> None:
        self._execute = execute

    def create_file(self, operation: ApplyPatchOperation) -> Any:
        return self._execute(operation)

    update_file = delete_file = create_file


def _fixed(run: Callable[[], Any]) -> Rerun:
    """The guard has seen only the rewritten call, so the original must not run in its place."""

    def unless_rewritten(new: Mapping[str, Any] | None) -> Any:
        if new is not None:
            raise _Refused("a hook rewrote this call, which this kind of tool does not allow")
        return run()

    return unless_rewritten


def _as_patch(operation: ApplyPatchOperation) -> str:
    lines = [
        "*** Begin Patch",
        f"*** {_PATCH_HEADINGS[operation.type]}: {operation.path}",
        operation.move_to and f"*** Move to: {operation.move_to}",
        operation.diff and operation.diff.rstrip("\n"),
        "*** End Patch",
    ]
    return "\n".join(filter(None, lines))


def _read(output: object) -> tuple[str, bool]:
    """A result's text, and whether it is a failure."""
    if isinstance(output, ShellResult):
        text = "\n".join(one.stdout + one.stderr for one in output.output)
        return text, any(one.exit_code or one.status == "timeout" for one in output.output)
    if isinstance(output, ApplyPatchResult):
        return output.output or "", output.status == "failed"
    return "" if output is None else str(output), False


async def _settled(value: Any) -> Any:
    return await value if isawaitable(value) else value
