import asyncio
import json

from frameworks.script import Actor, Ending, say
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import StructuredTool, ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from swarmhooks.frameworks.langchain import SwarmMiddleware


class Scripted(GenericFakeChatModel):
    actor: object
    model_name: str = "scripted"

    def bind_tools(self, tools, *, tool_choice=None, **settings):
        return self.bind(**settings)

    def _generate(self, messages, stop=None, run_manager=None, **settings):
        system = "".join(one.text for one in messages if one.type == "system")
        step = self.actor.next(system, [one.text for one in messages if one.type != "system"], settings)
        calls = [{"name": name, "args": arguments, "id": id} for name, arguments, id in step.numbered()]
        usage = {"input_tokens": step.tokens, "output_tokens": 0, "total_tokens": step.tokens}
        message = AIMessage(step.text, tool_calls=calls, usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(self, *arguments, **settings):
        whole = self._generate(*arguments, **settings).generations[0].message
        calls = [
            {"name": one["name"], "args": json.dumps(one["args"]), "id": one["id"], "index": index}
            for index, one in enumerate(whole.tool_calls)
        ]
        chunk = AIMessageChunk(whole.content, tool_call_chunks=calls, usage_metadata=whole.usage_metadata)
        yield ChatGenerationChunk(message=chunk)


def scripted(actor, name="scripted"):
    return Scripted(messages=iter(()), actor=actor, model_name=name, profile={"max_input_tokens": 100_000})


class Driver:
    tells_summariser = True

    def __init__(self, swarm, workshop, mode):
        self.swarm, self.workshop, self.mode = swarm, workshop, mode

    def agent(self, name, *steps, model="scripted", subagents=(), resumable=True):
        actor = Actor(list(steps))
        writer = Actor([say("Earlier work.")])
        actor.summarised = writer.sent

        def tokens(messages):
            return 1000 * (messages[-1].text.startswith("full") if messages else 0)

        summarization = SummarizationMiddleware(
            scripted(writer), trigger=("tokens", 1000), keep=("messages", 2), token_counter=tokens
        )
        tools = [
            StructuredTool.from_function(tool, handle_tool_error=True)
            for tool in self.workshop.tools(actor, ToolException)
        ]
        actor.native = create_agent(
            scripted(actor, model),
            [*tools, *map(self._as_tool, subagents)],
            system_prompt="Be careful.",
            name=name,
            middleware=[SwarmMiddleware(self.swarm, summarization=summarization)],
            checkpointer=InMemorySaver() if resumable and name == "architect" else None,
        )
        return actor

    def _as_tool(self, actor):
        def run(input: str) -> str:
            return actor.native.invoke({"messages": [input]})["messages"][-1].text

        async def arun(input: str) -> str:
            return (await actor.native.ainvoke({"messages": [input]}))["messages"][-1].text

        return StructuredTool.from_function(run, arun, actor.native.name, "Delegates.")

    def run(self, actor, prompt, conversation="talk"):
        return self._go(actor, {"messages": [prompt]}, conversation)

    async def arun(self, actor, prompt):
        return await self._ago(actor, {"messages": [prompt]}, {"configurable": {"thread_id": "talk"}})

    def resume(self, actor, ending, approve):
        decision = {"type": "approve"} if approve else {"type": "reject", "message": "Not now."}
        return self._go(actor, Command(resume={"decisions": [decision]}), "talk")

    def _go(self, actor, given, conversation):
        config = {"configurable": {"thread_id": conversation}} if conversation else {}
        if self.mode == "sync":
            state = actor.native.invoke(given, config)
        else:
            state = asyncio.run(self._ago(actor, given, config))
        asked = [one.value["action_requests"][0]["args"] for one in state.get("__interrupt__", ())]
        return Ending(None if asked else state["messages"][-1].text, asked, state)

    async def _ago(self, actor, given, config):
        if self.mode == "async":
            return await actor.native.ainvoke(given, config)
        state = {}
        async for kind, value in actor.native.astream(given, config, stream_mode=["messages", "values"]):
            state |= value if kind == "values" else {}
        return state
