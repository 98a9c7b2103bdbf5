"""Jinja2, sandboxed. Values are data: nothing in them is ever evaluated."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from jinja2 import (
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
    nodes,
)
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment

from swarmhooks.errors import SwarmError
from swarmhooks.resources import PROMPTS
from swarmhooks.system.folders import cache_dir

MAX_RENDERED_CHARS = 1_000_000
_MAX_REMEMBERED = 512
_MAX_REMEMBERED_CHARS = 4000
_rendered: dict[tuple[str, str, str], str] = {}
_OPTIONS: dict[str, Any] = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
_WITHOUT_LOADER = ImmutableSandboxedEnvironment(**_OPTIONS)


class _BytecodeCache(FileSystemBytecodeCache):
    """Compiling costs a hook process more than all its other work. An unusable cache costs only that."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, ValueError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            os.makedirs(self.directory, exist_ok=True)
            super().dump_bytecode(bucket)


def render_built_in(topic: str, macro: str, values: Mapping[str, Any]) -> str:
    """Most sentences are the same for every session, and the sandbox makes a macro slow."""
    key = (topic, macro, repr(values))
    text = _rendered.get(key)
    if text is None:
        text = str(getattr(_built_in(topic), macro)(**values)).strip()
        if len(_rendered) >= _MAX_REMEMBERED:
            _rendered.clear()
        if len(key[2]) <= _MAX_REMEMBERED_CHARS:
            _rendered[key] = text
    return text


def macro_names(source: str) -> frozenset[str]:
    try:
        names = frozenset(macro.name for macro in _WITHOUT_LOADER.parse(source).find_all(nodes.Macro))
    except TemplateSyntaxError as error:
        raise SwarmError(f"line {error.lineno}: {error.message}") from None
    except RecursionError:
        raise SwarmError("nested too deeply") from None
    if not names:
        raise SwarmError("holds no {% macro %}, so it overrides nothing")
    return names


def render_source(source: str, macro: str, values: Mapping[str, Any]) -> str:
    """An override's macro gets only the values it names, so it outlives our adding more."""
    try:
        function = getattr(_compiled(source), macro)
        text = str(function(**{name: value for name, value in values.items() if name in function.arguments}))
    except (
        TemplateError,
        ArithmeticError,
        AttributeError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise SwarmError(str(error)) from None
    if len(text) > MAX_RENDERED_CHARS:
        raise SwarmError(f"gives more than {MAX_RENDERED_CHARS:,} characters")
    return text.strip()


@lru_cache(maxsize=32)
def _compiled(source: str) -> Any:
    return _WITHOUT_LOADER.from_string(source).module


@cache
def _built_in(topic: str) -> Any:
    return _environment().get_template(f"{topic}.j2").module


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    bytecode = _BytecodeCache(os.fspath(cache_dir(os.environ) / "templates"))
    return ImmutableSandboxedEnvironment(
        loader=FileSystemLoader(PROMPTS), bytecode_cache=bytecode, **_OPTIONS
    )
