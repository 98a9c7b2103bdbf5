"""The `prompt` and `agent` handlers: the embedder's callable, else the configured endpoint."""

import json
from collections.abc import Callable, Coroutine, Mapping
from functools import partial

from swarmhooks.core.delivery import prompts
from swarmhooks.errors import SwarmError
from swarmhooks.features.declared.answers import Answer, read_answer
from swarmhooks.features.declared.dialects import as_json
from swarmhooks.features.declared.model import HandlerFailed, Hook, Http, Payload, Question
from swarmhooks.features.declared.setting import MAX_OUTPUT_BYTES, Setting, nested
from swarmhooks.features.declared.settings import AgentConfig
from swarmhooks.system.waiting import within

_COMPLETIONS = "/chat/completions"


def run(hook: Hook, question: Question, payload: Payload, setting: Setting, seconds: float) -> Answer:
    respond = _responder(question, setting, seconds)
    values = {"task": _task(question, setting), "event": as_json({"hook": hook.name, "envelope": payload})}
    text = prompts.render("declared.question", values, setting.project, setting.project.log_error)

    def ask() -> str:
        nested.set(True)
        try:
            return _as_text(respond(text), seconds)
        except (HandlerFailed, TimeoutError):
            raise
        except BaseException as error:  # noqa: BLE001 - the embedder's code may raise anything
            raise HandlerFailed(f"it raised {type(error).__name__}: {error}") from None

    return read_answer(hook, within(seconds, ask))


def problem_with(question: Question, setting: Setting) -> str | None:
    """What would make every call fail."""
    try:
        _task(question, setting)
        _responder(question, setting, 0)
    except HandlerFailed as error:
        return str(error)
    return None


def _task(question: Question, setting: Setting) -> str:
    try:
        text = question.inline or setting.project.files.load(setting.project.root / question.file, str.strip)
    except (SwarmError, ValueError) as error:
        raise HandlerFailed(str(error)) from None
    if not text:
        raise HandlerFailed(f"its file {question.file} is missing or empty")
    return text


def _responder(question: Question, setting: Setting, seconds: float) -> Callable[[str], object]:
    given, config = setting.responders, setting.config
    if question.agent is None:
        agent = AgentConfig(model=question.model)
    elif question.agent in given.agents:
        return given.agents[question.agent]
    elif question.agent in config.agents:
        agent = config.agents[question.agent]
    else:
        raise HandlerFailed(f"there is no agent {question.agent}; add [declared.agents.{question.agent}]")
    if (prompt := given.prompt) and not (question.agent and config.model.url):
        return lambda text: prompt(f"{agent.system}\n\n{text}".lstrip(), agent.model)
    if not (config.model.url and (agent.model or config.model.name)):
        raise HandlerFailed("it has no model to ask; set declared.model.url and declared.model.name")
    if (key := config.model.key_env) and not setting.env.get(key):
        raise HandlerFailed(f"the environment variable {key} is not set")
    url = config.model.url.rstrip("/").removesuffix(_COMPLETIONS) + _COMPLETIONS
    target = Http(url, "POST", {"Authorization": f"Bearer {setting.env[key].strip()}"} if key else {})
    return partial(_complete, target, agent.model or config.model.name, agent, seconds)


def _complete(target: Http, model: str | None, agent: AgentConfig, seconds: float, text: str) -> str:
    from swarmhooks.features.declared.http_handler import exchange

    messages = [{"role": "system", "content": agent.system}] if agent.system else []
    body: dict[str, object] = {"model": model, "messages": [*messages, {"role": "user", "content": text}]}
    if agent.temperature is not None:
        body["temperature"] = agent.temperature
    try:
        return str(json.loads(exchange(target, body, seconds))["choices"][0]["message"]["content"] or "")
    except (ValueError, LookupError, TypeError):
        raise HandlerFailed("the endpoint's reply is not a chat completion") from None


def _as_text(reply: object, seconds: float) -> str:
    if isinstance(reply, Coroutine):
        import asyncio

        reply = asyncio.run(asyncio.wait_for(reply, seconds))
    text = as_json(reply) if isinstance(reply, Mapping) else "" if reply is None else reply
    if not isinstance(text, str):
        raise HandlerFailed(f"its callable returned {type(reply).__name__}, not text")
    if len(text) > MAX_OUTPUT_BYTES:
        raise HandlerFailed(f"its output is over {MAX_OUTPUT_BYTES >> 20} MiB")
    return text
