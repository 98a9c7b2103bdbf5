import asyncio
import json

from agents import Agent, RunState, SQLiteSession, Usage, function_tool, set_tracing_disabled
from agents.run import ModelInputData, RunConfig
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from frameworks.script import Actor, Ending

from swarmhooks.frameworks.openai_agents import SwarmRunner

set_tracing_disabled(True)


def text_of(item):
    content = item.get("content") or item.get("output") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def scripted(actor, name="scripted"):
    def respond(request):
        step = actor.next(
            request.system_instructions,
            [text_of(item) for item in request.input],
            vars(request.model_settings),
        )
        calls = [function_call(name, arguments, call_id=id) for name, arguments, id in step.numbered()]
        usage = Usage(requests=1, input_tokens=step.tokens, total_tokens=step.tokens)
        return ModelStep(output=calls or [assistant_message(step.text)], usage=usage)

    model = ScriptedModel([ModelStep.respond(respond) for _ in actor.steps])
    model.model = name
    return model


class Driver:
    tells_summariser = False

    def __init__(self, swarm, workshop, mode):
        self.runner, self.workshop, self.mode = SwarmRunner(swarm), workshop, mode
        self.sessions = {}

    def agent(self, name, *steps, model="scripted", subagents=(), resumable=True):
        actor = Actor(list(steps))
        tools = [function_tool(tool) for tool in self.workshop.tools(actor, ValueError)]
        tools += [one.native.as_tool(one.native.name, "Delegates.") for one in subagents]
        actor.native = Agent(name, instructions="Be careful.", model=scripted(actor, model), tools=tools)
        return actor

    def run(self, actor, prompt, conversation="talk"):
        def compact(data):
            items = data.model_data.input
            full = [index for index, item in enumerate(items) if text_of(item).startswith("full")]
            kept = [{"role": "user", "content": "Earlier work."}, *items[full[-1] - 1 :]] if full else items
            return ModelInputData(kept, data.model_data.instructions)

        options = {"run_config": RunConfig(call_model_input_filter=compact), "max_turns": 30}
        if conversation:
            options["session"] = self.sessions.setdefault(conversation, SQLiteSession(conversation))
        if self.mode == "sync":
            result = self.runner.run_sync(actor.native, prompt, **options)
        else:
            result = asyncio.run(self.arun(actor, prompt, **options))
        return Ending(
            result.final_output, [json.loads(one.arguments) for one in result.interruptions], result
        )

    async def arun(self, actor, prompt, **options):
        if self.mode == "async":
            return await self.runner.run(actor.native, prompt, **options)
        result = self.runner.run_streamed(actor.native, prompt, **options)
        async for _ in result.stream_events():
            pass
        return result

    def resume(self, actor, ending, approve):
        state = asyncio.run(RunState.from_string(actor.native, ending.native.to_state().to_string()))
        for item in state.get_interruptions():
            state.approve(item) if approve else state.reject(item, rejection_message="Not now.")
        return self.run(actor, state)
