"""SummarizationMiddleware has no callback, so the hooks run around a copy of it."""

from collections.abc import Sequence
from copy import copy
from typing import Any, NoReturn

from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.messages import AnyMessage, HumanMessage, get_buffer_string
from langchain_core.runnables import RunnableLambda

from swarmhooks.frameworks._conversation import Conversation
from swarmhooks.frameworks._langchain.messages import build, is_summary, plain, with_text
from swarmhooks.frameworks._messages import joined, restore

Summarization = SummarizationMiddleware[Any, Any]


class _Due(Exception):
    def __init__(self, messages: list[AnyMessage]) -> None:
        self.messages = messages


def informed(
    original: Summarization, conversation: Conversation, state: Any, runtime: Any
) -> Summarization | None:
    """The middleware with the state to keep in its prompt, or None where it is not to run."""
    middleware = copy(original)
    middleware.summarizer = RunnableLambda(_stop)
    try:
        due = middleware.before_model(state, runtime)
    except _Due as stopped:
        return _with_state(original, conversation, stopped.messages)
    # It can also drop messages without asking any model.
    return original if due else None


def reviewed(conversation: Conversation, update: dict[str, Any] | None) -> dict[str, Any] | None:
    if update is None:
        return None
    messages = [
        with_text(one, conversation.compacted(str(one.text))) if is_summary(one) else one
        for one in update["messages"]
    ]
    return {**update, "messages": messages}


def _stop(messages: list[AnyMessage]) -> NoReturn:
    raise _Due(messages)


def _with_state(
    original: Summarization, conversation: Conversation, messages: Sequence[AnyMessage]
) -> Summarization | None:
    wanted = conversation.compacting([plain(message) for message in messages])
    if wanted.refused:
        return None
    middleware = copy(original)
    if wanted.messages is not None:
        messages = restore(messages, wanted.messages, plain, build)
        prompt = original.summary_prompt.format(messages=get_buffer_string(messages, format="xml"))
        middleware.summary_prompt = _literal(prompt)
    middleware.summary_prompt = joined(middleware.summary_prompt, _literal(wanted.keep))
    if original.summarizer is not None:
        given = [*messages, HumanMessage(wanted.keep)] if wanted.keep else list(messages)
        giving: RunnableLambda[list[AnyMessage], Any] = RunnableLambda(lambda _: given)
        middleware.summarizer = giving | original.summarizer
    return middleware


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
