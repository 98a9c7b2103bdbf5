import asyncio
import json
from dataclasses import dataclass

from frameworks.script import Actor, Ending, Sent
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, Tool, ToolDenied, models
from pydantic_ai.capabilities import AbstractCapability, CompactionResult
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import CompactionPart, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from pydantic_ai.usage import RequestUsage

from swarmhooks.frameworks.pydantic_ai import SwarmCapability

models.ALLOW_MODEL_REQUESTS = False


def scripted(actor, name="scripted"):
    def next_step(messages, info):
        texts = [str(getattr(part, "content", "")) for message in messages for part in message.parts]
        return actor.next(info.instructions, texts, info.model_settings)

    def respond(messages, info):
        step = next_step(messages, info)
        parts = [ToolCallPart(name, arguments, id) for name, arguments, id in step.numbered()]
        return ModelResponse(
            parts or [TextPart(step.text)], usage=RequestUsage(input_tokens=step.tokens or 1)
        )

    async def stream(messages, info):
        step = next_step(messages, info)
        calls = [
            DeltaToolCall(name, json.dumps(given), tool_call_id=id) for name, given, id in step.numbered()
        ]
        yield dict(enumerate(calls)) or step.text

    return FunctionModel(
        respond, stream_function=stream, model_name=name, profile={"context_window": 100_000}
    )


@dataclass
class Summarise(AbstractCapability):
    actor: Actor

    async def before_model_request(self, ctx, request_context):
        if self.actor.compact_now:
            self.actor.compact_now = False
            ctx.request_compaction()
        return request_context

    async def compact_history(self, ctx, request):
        self.actor.summarised.append(Sent("", [request.focus or ""], {}))
        part = CompactionPart("Earlier work.")
        messages = [ModelResponse([part]), *request.messages[-2:]]
        return CompactionResult(messages=messages, part=part, handler="scripted")


class Driver:
    tells_summariser = True

    def __init__(self, swarm, workshop, mode):
        self.swarm, self.workshop, self.mode = swarm, workshop, mode
        self.histories = {}

    def agent(self, name, *steps, model="scripted", subagents=(), resumable=True):
        actor = Actor(list(steps))
        actor.native = Agent(
            scripted(actor, model),
            name=name,
            instructions="Be careful.",
            tools=[*self.workshop.tools(actor, ToolFailed), *map(self._as_tool, subagents)],
            output_type=[str, DeferredToolRequests] if resumable else str,
            capabilities=[Summarise(actor), SwarmCapability(self.swarm)],
        )
        return actor

    def _as_tool(self, actor):
        async def run(input: str) -> str:
            return (await actor.native.run(input)).output

        return Tool(run, name=actor.native.name)

    def run(self, actor, prompt, conversation="talk", **options):
        options |= {"message_history": self.histories.get(conversation), "conversation_id": conversation}
        if self.mode == "sync":
            result = actor.native.run_sync(prompt, **options)
        else:
            result = asyncio.run(self.arun(actor, prompt, **options))
        if conversation:
            self.histories[conversation] = result.all_messages()
        if isinstance(result.output, str):
            return Ending(result.output, [], result)
        return Ending(None, [one.args_as_dict() for one in result.output.approvals], result)

    async def arun(self, actor, prompt, **options):
        if self.mode == "async":
            return await actor.native.run(prompt, **options)
        async with actor.native.run_stream_events(prompt, **options) as events:
            return [event async for event in events][-1].result

    def resume(self, actor, ending, approve):
        answers = {
            one.tool_call_id: approve or ToolDenied("Not now.") for one in ending.native.output.approvals
        }
        return self.run(actor, None, deferred_tool_results=DeferredToolResults(approvals=answers))
