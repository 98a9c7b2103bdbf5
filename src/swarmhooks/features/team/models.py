"""Tells whether two names mean one model."""

import re
from functools import lru_cache

_NO_MODEL = ("", "unknown", "inherit", "default", "auto", "none", "<synthetic>")
_PROVIDERS = """openai anthropic google gemini vertex vertexai bedrock azure amazon meta mistral
    mistralai cohere deepseek groq xai grok ollama openrouter together fireworks litellm gateway
    github copilot huggingface nvidia perplexity cerebras moonshotai lmstudio"""
_PROVIDER = re.compile(
    rf"^(?:(?:us|eu|apac|global)\.)?(?:{'|'.join(_PROVIDERS.split())})(?:[-_][a-z]+)*[:.](?=[a-z])"
)
_SUFFIX = re.compile(
    r"""(?: \[\w+\] | -v\d+:\d+ | :(?:free|beta|nitro|thinking) | [-:@]latest
          | [-@_]20\d\d-?[01]\d-?[0-3]\d | -[01]\d-?[0-3]\d | -[01]\d-20\d\d | -00\d )+$""",
    re.X,
)


def same_model(one: str | None, other: str | None) -> bool:
    """An unknown model is the same as no other."""
    return _canonical(one or "") == _canonical(other or "") and is_known(one)


def is_known(model: str | None) -> bool:
    return _canonical(model or "") not in _NO_MODEL


@lru_cache(maxsize=256)
def _canonical(model: str) -> str:
    name = _SUFFIX.sub("", model[-200:].strip().lower().rpartition("/")[2])
    # Twice, for a gateway's prefix before the vendor's.
    return re.sub(r"[._ ]", "-", _PROVIDER.sub("", _PROVIDER.sub("", name)))
