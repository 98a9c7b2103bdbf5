"""Stacks the config files: opencode-swarm's, then the user's, then the project's."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import field, replace
from functools import partial, reduce
from pathlib import Path

from swarmhooks.config import opencode_swarm, trust
from swarmhooks.config.folders import config_dir, home_dir, project_state_dir
from swarmhooks.config.last_valid import valid_values
from swarmhooks.config.schema import Config
from swarmhooks.config.validation import Layer, Location, build, key_name
from swarmhooks.errors import SwarmError
from swarmhooks.files import FileCache
from swarmhooks.values import light_dataclass

MAX_CONFIG_BYTES = 256 * 1024
MAX_KEY_PARTS = 32
_LONG_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}"""
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_USER_FILES = FileCache()


@light_dataclass
class Settings:
    config: Config
    problems: tuple[str, ...] = ()
    """What is wrong with the files. A command stops at these; a hook reports them and goes on."""
    trusted: bool = True
    """The user has trusted exactly these privileged settings and hook files, or there are none."""
    privileged: Layer = field(default_factory=dict)
    """The project's settings that need trust. `config` leaves them out until then."""
    hook_files: tuple[str, ...] = ()
    fingerprint: str = ""

    @property
    def withheld(self) -> tuple[str, ...]:
        """What waits for trust."""
        return () if self.trusted else (*self.privileged, *([".swarm/hooks/"] if self.hook_files else []))

    @property
    def notices(self) -> tuple[str, ...]:
        if not self.withheld:
            return ()
        return (f"not in force until you review and run `swarmhooks trust`: {', '.join(self.withheld)}",)


@light_dataclass
class _Stack:
    contents: list[Layer | str | None]
    trusted: Settings
    untrusted: Settings


@light_dataclass
class _Source:
    path: Path
    files: FileCache
    parse: Callable[[str], Layer]
    last_valid: Path

    @property
    def is_users(self) -> bool:
        return self.files is _USER_FILES


class ConfigLoader:
    """One project's settings. An unchanged set of files costs one stat each."""

    def __init__(self, root: Path, files: FileCache) -> None:
        self._root = root
        self._files = files
        self._sources: dict[tuple[str | None, ...], list[_Source]] = {}
        self._stacks: dict[tuple[str | None, ...], _Stack] = {}

    def load(self, env: Mapping[str, str]) -> Settings:
        folders = tuple(env.get(name) for name in _FOLDER_VARIABLES)
        if folders not in self._sources:
            self._sources[folders] = self._list_sources(env)
        sources = self._sources[folders]
        contents = [_read(source) for source in sources]
        plan_path = env.get("SWARMHOOKS_PLAN")
        stack = self._stacks.get((*folders, plan_path))
        if stack is None or stack.contents != contents:
            stack = self._stacks[(*folders, plan_path)] = _stack(sources, contents, plan_path)
        try:
            return self._by_trust(stack, env)
        except (SwarmError, OSError) as error:
            return replace(stack.untrusted, problems=(*stack.untrusted.problems, str(error)))

    def _by_trust(self, stack: _Stack, env: Mapping[str, str]) -> Settings:
        files, held = trust.hook_files(self._root), stack.trusted.privileged
        if not (files or held):
            return stack.trusted
        fingerprint = trust.fingerprint(held, files)
        is_trusted = trust.recorded(project_state_dir(env, self._root)) == fingerprint
        settings = stack.trusted if is_trusted else stack.untrusted
        return replace(settings, hook_files=tuple(sorted(files)), fingerprint=fingerprint)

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

    # tomllib needs time and memory in the square of a key's parts.
    if text.count(".") >= MAX_KEY_PARTS and re.search(_LONG_KEY, text):
        raise SwarmError(f"holds a key of more than {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SwarmError(f"not valid TOML: {error}") from None


def _parse_theirs(text: str) -> Layer:
    try:
        return opencode_swarm.translate(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise SwarmError(f"not valid JSON: {error}") from None


def _stack(sources: list[_Source], contents: list[Layer | str | None], plan_path: str | None) -> _Stack:
    problems: list[str] = []
    layers: list[Layer] = []
    for source, content in zip(sources, contents, strict=True):
        layer, wrong = valid_values(content, source.last_valid, partial(_name_key, source))
        layers.append(layer)
        problems += wrong
    user = reduce(_merge, (layer for source, layer in zip(sources, layers, strict=True) if source.is_users))
    parts = [
        (layer, {}) if source.is_users else trust.split(layer, user)
        for source, layer in zip(sources, layers, strict=True)
    ]
    override = {"plan": {"path": plan_path}} if plan_path else {}
    held = reduce(_merge, (held for _, held in parts))
    everything = reduce(_merge, [*layers, override])
    free = reduce(_merge, [*(free for free, _ in parts), override])
    trusted = Settings(build(everything), tuple(problems), trusted=True, privileged=held)
    return _Stack(
        contents, trusted, replace(trusted, config=build(free) if held else trusted.config, trusted=False)
    )


def _name_key(source: _Source, location: Location) -> str:
    key = key_name(location)
    if source.parse is _parse_theirs:
        key = next((theirs for theirs, ours in opencode_swarm.KEYS.items() if key.startswith(ours)), key)
    return f"{source.files.name(source.path)}: {key}"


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
