"""The middleware, which finds each call's conversation and keeps hooks off the event loop."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable, Mapping
from os import PathLike
from typing import Annotated, Any, NotRequired
from uuid import uuid4

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
)
from langchain.agents.middleware.types import PrivateStateAttr
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolCallRequest

from swarmhooks.api import Swarm
from swarmhooks.frameworks._conversation import Conversation
from swarmhooks.frameworks._langchain import summaries
from swarmhooks.frameworks._langchain.model_calls import ModelCall, name_of
from swarmhooks.frameworks._langchain.tool_calls import Answer, ToolRun
from swarmhooks.frameworks._roster import Job, Roster, caller, holding

_Response = ModelResponse[Any] | ExtendedModelResponse[Any]


class _State(AgentState[Any]):
    swarmhooks_run: NotRequired[Annotated[str, PrivateStateAttr]]
    """Names a conversation that is no thread of its own. It is checkpointed, so a resumed run finds it."""


class SwarmMiddleware(AgentMiddleware[_State, Any]):
    state_schema = _State

    def __init__(
        self,
        swarm: Swarm,
        *,
        role: str | None = None,
        task: str | None = None,
        cwd: str | PathLike[str] | None = None,
        claim: bool = False,
        summarization: summaries.Summarization | None = None,
    ) -> None:
        """`role` is the agent's name by default. `summarization` is run from here, and told what to keep."""
        self._roster = Roster.of(swarm)
        self._role = role
        self._job = Job(task, cwd, claim)
        self._summarization = summarization

    def before_agent(self, state: _State, runtime: Any) -> dict[str, Any] | None:
        return None if _thread() else {"swarmhooks_run": uuid4().hex}

    async def abefore_agent(self, state: _State, runtime: Any) -> dict[str, Any] | None:
        return self.before_agent(state, runtime)

    def before_model(self, state: _State, runtime: Any) -> dict[str, Any] | None:
        summarization = self._summarization and self._due(self._summarization, state, runtime)
        if summarization is None:
            return None
        return self._summarised(state, summarization.before_model(state, runtime))

    async def abefore_model(self, state: _State, runtime: Any) -> dict[str, Any] | None:
        summarization = self._summarization and await to_thread(
            self._due, self._summarization, state, runtime
        )
        if summarization is None:
            return None
        return await to_thread(self._summarised, state, await summarization.abefore_model(state, runtime))

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> _Response:
        call = self._model_call(request)
        try:
            return call.refusal or call.finish(handler(call.request))
        except Exception as error:
            self._fail(request.state, error)
            raise

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> _Response:
        call = await to_thread(self._model_call, request)
        if call.refusal:
            return call.refusal
        try:
            return await to_thread(call.finish, await handler(call.request))
        except Exception as error:
            await to_thread(self._fail, request.state, error)
            raise

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Answer]
    ) -> Answer:
        run = self._tool_run(request)
        try:
            with holding(caller, run.conversation):
                return run.refusal or run.finish(handler(run.request))
        except Exception as error:
            self._fail(request.state, error, run)
            raise

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Answer]]
    ) -> Answer:
        run = await to_thread(self._tool_run, request)
        try:
            with holding(caller, run.conversation):
                return run.refusal or await to_thread(run.finish, await handler(run.request))
        except Exception as error:
            await to_thread(self._fail, request.state, error, run)
            raise

    def after_agent(self, state: _State, runtime: Any) -> None:
        self._end(state, failed=False)

    async def aafter_agent(self, state: _State, runtime: Any) -> None:
        await to_thread(self._end, state, failed=False)

    def _conversation(self, state: Mapping[str, Any], model: str | None = None) -> Conversation:
        key = _thread() or state.get("swarmhooks_run") or uuid4().hex
        agent = self._role or get_config().get("metadata", {}).get("lc_agent_name")
        return self._roster.open(
            key, agent, model=model, parent=caller.get(), job=self._job, role_given=bool(self._role)
        )

    def _model_call(self, request: ModelRequest[Any]) -> ModelCall:
        return ModelCall(self._conversation(request.state, name_of(request.model)), request)

    def _tool_run(self, request: ToolCallRequest) -> ToolRun:
        return ToolRun(self._conversation(request.state), request)

    def _due(
        self, original: summaries.Summarization, state: _State, runtime: Any
    ) -> summaries.Summarization | None:
        return summaries.informed(original, self._conversation(state), state, runtime)

    def _summarised(self, state: _State, update: dict[str, Any] | None) -> dict[str, Any] | None:
        return summaries.reviewed(self._conversation(state), update)

    def _fail(self, state: Mapping[str, Any], error: Exception, run: ToolRun | None = None) -> None:
        """Interrupts and handoffs travel as exceptions too."""
        if isinstance(error, GraphBubbleUp):
            return
        if run:
            run.fail(error)
        self._end(state, failed=True)

    def _end(self, state: Mapping[str, Any], *, failed: bool) -> None:
        self._roster.end_run(self._conversation(state), failed=failed, close=not _thread())


def _thread() -> str | None:
    """A graph inside another inherits its thread id, but has a history of its own."""
    settings = get_config().get("configurable", {})
    is_nested = caller.get() is not None or "|" in settings.get("checkpoint_ns", "")
    thread = settings.get("thread_id")
    return None if is_nested or thread is None else str(thread)
