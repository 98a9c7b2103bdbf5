"""Stacks the config files: opencode-swarm's, then the user's, then the project's."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import field, replace
from functools import partial, reduce
from pathlib import Path

from swarmhooks.core.settings import hook_files, opencode_swarm, trust
from swarmhooks.core.settings.last_valid import BLANK, last_rules, valid_values
from swarmhooks.core.settings.schema import Config
from swarmhooks.core.settings.trust_record import Content, TrustRecord
from swarmhooks.core.settings.validation import Layer, Location, build, key_name
from swarmhooks.core.team import address
from swarmhooks.errors import SwarmError
from swarmhooks.locate import has_rules, is_project, place_in_repository, rules_mark
from swarmhooks.system.files import FileCache, Signature, signature
from swarmhooks.system.folders import config_dir, home_dir, project_state_dir
from swarmhooks.text.display import one_line
from swarmhooks.values import light_dataclass

MAX_CONFIG_BYTES = 256 * 1024
MAX_KEY_PARTS = 32
_LONG_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}"""
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_USER_FILES = FileCache()
_Inputs = tuple[list[Layer | str | None], Signature | None]
_MAX_NAMED_CHANGES = 5
RULES_KEPT = ".swarm/config.toml is missing or empty, so its last guard rules stay in force"
FORGET_RULES = "`swarmhooks trust --forget-rules` lets them go"


@light_dataclass
class Settings:
    config: Config
    problems: tuple[str, ...] = ()
    """What is wrong with the files. A command stops at these; a hook reports them and goes on."""
    trusted: bool = True
    """The user has trusted exactly these privileged settings and hook files, or there are none."""
    privileged: Layer = field(default_factory=dict)
    """The project's settings that need trust. `config` leaves them out until then."""
    content: Content | None = None
    """All that needs trust, if anything does."""
    changes: tuple[str, ...] = ()
    """Why the trust that was once given does not hold."""
    keeps_rules: bool = False
    """The project's config is away, and its last guard rules stand in."""

    @property
    def hook_files(self) -> tuple[str, ...]:
        return tuple(sorted(self.content.files)) if self.content else ()

    @property
    def fingerprint(self) -> str:
        return self.content.fingerprint if self.content else ""

    @property
    def withheld(self) -> tuple[str, ...]:
        """What waits for trust."""
        return () if self.trusted else (*self.privileged, *([hook_files.FOLDER] if self.hook_files else []))

    @property
    def lapse(self) -> str:
        """To follow a list of what is withheld."""
        named, more = self.changes[:_MAX_NAMED_CHANGES], len(self.changes) - _MAX_NAMED_CHANGES
        rest = f", and {more} more" if more > 0 else ""
        return f" (since you trusted them, {', '.join(map(one_line, named))}{rest})" if named else ""

    @property
    def notices(self) -> tuple[str, ...]:
        notices = [f"{RULES_KEPT}; {FORGET_RULES}"] if self.keeps_rules else []
        if self.withheld:
            waiting = ", ".join(self.withheld)
            notices.append(f"not in force until you review and run `swarmhooks trust`: {waiting}{self.lapse}")
        return tuple(notices)


@light_dataclass
class _Stack:
    trusted: Settings
    untrusted: Settings
    sources: dict[str, str]
    """The file that each privileged setting comes from."""


@light_dataclass
class _Source:
    path: Path
    files: FileCache
    parse: Callable[[str], Layer | str]
    last_valid: Path
    rules_outlast_it: bool = False
    """Git takes this file away without anyone meaning to drop its rules."""
    is_quiet: bool = False
    """Its faults are for another checkout to report."""

    @property
    def is_users(self) -> bool:
        return self.files is _USER_FILES


class ConfigLoader:
    """One project's settings. An unchanged set of files costs one stat each."""

    def __init__(self, root: Path, files: FileCache) -> None:
        self._root = root
        self._files = files
        self._sources: dict[tuple[str | None, ...], list[_Source]] = {}
        self._stacks: dict[tuple[str | None, ...], tuple[_Inputs, _Stack]] = {}

    def load(self, env: Mapping[str, str]) -> Settings:
        folders = tuple(env.get(name) for name in _FOLDER_VARIABLES)
        if folders not in self._sources:
            self._sources[folders] = self._list_sources(env)
        sources = self._sources[folders]
        contents = [_read(source) for source in sources]
        plan_path = env.get("SWARMHOOKS_PLAN")
        inputs = contents, signature(sources[-1].last_valid)
        known, stack = self._stacks.get((*folders, plan_path), (None, None))
        if stack is None or known != inputs:
            stack = _stack(sources, contents, plan_path)
            self._stacks[(*folders, plan_path)] = inputs, stack
            if contents[-1] not in (None, BLANK):
                _mark_rules(self._root, bool(last_rules(sources[-1].last_valid)))
        try:
            return self._by_trust(stack, env)
        except (SwarmError, OSError) as error:
            return replace(stack.untrusted, problems=(*stack.untrusted.problems, str(error)))

    def _by_trust(self, stack: _Stack, env: Mapping[str, str]) -> Settings:
        held = stack.trusted.privileged
        content = Content(held, hook_files.digests(self._root, repr(held)))
        if not (content.files or held):
            return stack.trusted
        record = TrustRecord(env, self._root)
        if record.covers(content):
            return replace(stack.trusted, content=content)
        return replace(
            stack.untrusted, content=content, changes=tuple(record.changes_in(content, stack.sources))
        )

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
            *self._main_rules(kept),
            _Source(
                self._root / ".swarm/config.toml",
                self._files,
                _parse_ours,
                _project_record(env, self._root),
                rules_outlast_it=True,
            ),
        ]

    def _main_rules(self, kept: Path) -> list[_Source]:
        """A worktree's own config may be older than the main checkout's, or lack what is uncommitted."""
        main = Path(place_in_repository(str(self._root)))
        if main == self._root or not is_project(main):
            return []
        path, files = main / ".swarm/config.toml", FileCache(main)
        return [_Source(path, files, _parse_rules, kept / "main.json", is_quiet=True)]


def forget_rules(env: Mapping[str, str], root: Path) -> None:
    _project_record(env, root).unlink(missing_ok=True)
    _mark_rules(root, False)


def _mark_rules(root: Path, has_any: bool) -> None:
    if has_any == has_rules(root):
        return
    mark = Path(rules_mark(root))
    with suppress(OSError):
        if has_any:
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch(0o600)
        else:
            mark.unlink()


def _project_record(env: Mapping[str, str], root: Path) -> Path:
    return project_state_dir(env, root) / "last-valid/project.json"


def _read(source: _Source) -> Layer | str | None:
    """The file's values, or why there are none."""
    try:
        return source.files.load(source.path, source.parse, max_bytes=MAX_CONFIG_BYTES)
    except SwarmError as error:
        return str(error)


def _parse_ours(text: str) -> Layer | str:
    if not text.strip():
        return BLANK
    import tomllib

    # tomllib needs time and memory in the square of a key's parts.
    if text.count(".") >= MAX_KEY_PARTS and re.search(_LONG_KEY, text):
        raise SwarmError(f"holds a key of more than {MAX_KEY_PARTS} parts")
    try:
        return _without_password(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SwarmError(f"not valid TOML: {error}") from None


def _without_password(layer: Layer) -> Layer:
    """Settings are copied to the user's state folder, and shown by `trust`."""
    if isinstance(team := layer.get("team"), dict) and isinstance(url := team.get("url"), str):
        team["url"] = address.split(url)[0]
    return layer


def _parse_rules(text: str) -> Layer:
    layer = _parse_ours(text)
    guard = layer.get("guard") if isinstance(layer, dict) else None
    rules = guard.items() if isinstance(guard, dict) else ()
    return {"guard": {name: value for name, value in rules if isinstance(value, list)}}


def _parse_theirs(text: str) -> Layer:
    try:
        return opencode_swarm.translate(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise SwarmError(f"not valid JSON: {error}") from None


def _stack(sources: list[_Source], contents: list[Layer | str | None], plan_path: str | None) -> _Stack:
    problems: list[str] = []
    layers: list[Layer] = []
    kept: Layer = {}
    for source, content in zip(sources, contents, strict=True):
        if source.rules_outlast_it and content in (None, BLANK) and (kept := last_rules(source.last_valid)):
            layers.append(kept)
            continue
        layer, wrong = valid_values(content, source.last_valid, partial(_name_key, source))
        layers.append(layer)
        problems += [] if source.is_quiet else wrong
    user = reduce(_merge, (layer for source, layer in zip(sources, layers, strict=True) if source.is_users))
    parts = [
        (layer, {}) if source.is_users else trust.split(layer, user)
        for source, layer in zip(sources, layers, strict=True)
    ]
    override = {"plan": {"path": plan_path}} if plan_path else {}
    held = reduce(_merge, (held for _, held in parts))
    everything = reduce(_merge, [*layers, override])
    free = reduce(_merge, [*(free for free, _ in parts), override])
    trusted = Settings(build(everything), tuple(problems), privileged=held, keeps_rules=bool(kept))
    untrusted = replace(trusted, config=build(free) if held else trusted.config, trusted=False)
    files = {
        key: one.files.name(one.path) for one, part in zip(sources, parts, strict=True) for key in part[1]
    }
    return _Stack(trusted, untrusted, files)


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
