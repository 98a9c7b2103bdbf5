"""Stacks the config files: opencode-swarm's, then the user's, then the project's."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swarmhooks import __version__
from swarmhooks.config import opencode_swarm
from swarmhooks.config.folders import config_dir, home_dir, project_state_dir
from swarmhooks.config.schema import Config
from swarmhooks.config.validation import Layer, build, find_problems, key_name
from swarmhooks.errors import SwarmError
from swarmhooks.files import FileCache, write_atomically

MAX_CONFIG_BYTES = 256 * 1024
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_USER_FILES = FileCache()


@dataclass(frozen=True)
class Settings:
    config: Config
    problems: tuple[str, ...] = ()
    """What is wrong with the files. A command stops at these; a hook reports them and goes on."""


@dataclass(frozen=True)
class _Source:
    path: Path
    files: FileCache
    parse: Callable[[str], Layer]
    last_valid: Path


class ConfigLoader:
    """One project's settings. An unchanged set of files costs one stat each."""

    def __init__(self, root: Path, files: FileCache) -> None:
        self._root = root
        self._files = files
        self._sources: dict[tuple[str | None, ...], list[_Source]] = {}
        self._built: dict[tuple[str | None, ...], tuple[list[Layer | str | None], Settings]] = {}

    def load(self, env: Mapping[str, str]) -> Settings:
        folders = tuple(env.get(name) for name in _FOLDER_VARIABLES)
        if folders not in self._sources:
            self._sources[folders] = self._list_sources(env)
        sources = self._sources[folders]
        contents = [_read(source) for source in sources]
        plan_path = env.get("SWARMHOOKS_PLAN")
        built = self._built.get((*folders, plan_path))
        if built is None or built[0] != contents:
            built = self._built[(*folders, plan_path)] = contents, _stack(sources, contents, plan_path)
        return built[1]

    def _list_sources(self, env: Mapping[str, str]) -> list[_Source]:
        xdg_config = Path(env.get("XDG_CONFIG_HOME") or home_dir(env) / ".config")
        kept = project_state_dir(env, self._root) / "last-valid"
        return [
            _Source(
                xdg_config / "opencode/opencode-swarm.json",
                _USER_FILES,
                _parse_theirs,
                kept / "user-swarm.json",
            ),
            _Source(
                self._root / ".opencode/opencode-swarm.json", self._files, _parse_theirs, kept / "swarm.json"
            ),
            _Source(config_dir(env) / "config.toml", _USER_FILES, _parse_ours, kept / "user.json"),
            _Source(self._root / ".swarm/config.toml", self._files, _parse_ours, kept / "project.json"),
        ]


def _read(source: _Source) -> Layer | str | None:
    """The file's values, or why there are none."""
    try:
        return source.files.load(source.path, source.parse, max_bytes=MAX_CONFIG_BYTES)
    except SwarmError as error:
        return str(error)


def _parse_ours(text: str) -> Layer:
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SwarmError(f"not valid TOML: {error}") from None


def _parse_theirs(text: str) -> Layer:
    try:
        return opencode_swarm.translate(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise SwarmError(f"not valid JSON: {error}") from None


def _stack(sources: list[_Source], contents: list[Layer | str | None], plan_path: str | None) -> Settings:
    merged: Layer = {}
    problems: list[str] = []
    for source, content in zip(sources, contents, strict=True):
        if content:
            merged = _merge(merged, _valid_layer(source, content, problems))
    if plan_path:
        merged = _merge(merged, {"plan": {"path": plan_path}})
    return Settings(build(merged), tuple(problems))


def _valid_layer(source: _Source, content: Layer | str, problems: list[str]) -> Layer:
    """The last valid record doubles as proof of validity, which spares a hook process pydantic."""
    record: dict[str, Any] = {}
    with suppress(OSError, ValueError):
        record = json.loads(source.last_valid.read_bytes())
    if record == {"version": __version__, "values": content}:
        return dict(record["values"])
    if isinstance(content, str):
        problems.append(content)
    elif wrong := find_problems(content):
        name = source.files.name(source.path)
        problems.extend(f"{name}: {key_name(location)}: {allowed}" for location, allowed in wrong)
    else:
        with suppress(OSError):
            write_atomically(source.last_valid, json.dumps({"version": __version__, "values": content}))
        return content
    return dict(record.get("values", {}))


def _merge(lower: Layer, upper: Layer) -> Layer:
    """Tables merge, rule lists and `disable` add up, and any other value is replaced."""
    merged = dict(lower)
    for key, value in upper.items():
        below = merged.get(key)
        if isinstance(value, dict) and isinstance(below, dict):
            merged[key] = _merge(below, value)
        elif isinstance(below, list) and (key == "disable" or any(isinstance(item, dict) for item in below)):
            merged[key] = below + value
        else:
            merged[key] = value
    return merged
