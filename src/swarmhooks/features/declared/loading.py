"""Finds the hooks in a file or folder. Whatever is wrong is listed, and the rest still loads."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from swarmhooks.core.project import Project
from swarmhooks.core.settings.loader import Settings
from swarmhooks.errors import SwarmError
from swarmhooks.features.declared.documents import parse_json, parse_yaml
from swarmhooks.features.declared.harness_format import read_definition
from swarmhooks.features.declared.matching import problem_with
from swarmhooks.features.declared.model import Hook, Plugin
from swarmhooks.features.declared.plugin_format import is_hooks_file, read_hooks
from swarmhooks.features.declared.shapes import wrong
from swarmhooks.system.files import FileCache

MAX_FILE_BYTES = 256 * 1024
_MANIFEST = "plugin.json"
_MANIFEST_FOLDERS = ("", ".codex-plugin", ".claude-plugin", ".plugin", ".github/plugin")
_DEFAULT_FILES = ("hooks/hooks.json", "hooks.json")
_SUFFIXES = (".yaml", ".yml", ".json")


class Declared:
    """The hooks at a path, in the order they run: by file name, then as written."""

    def __init__(self, path: Path, files: FileCache, env: Mapping[str, str]) -> None:
        self.hooks: list[Hook] = []
        self.problems: list[str] = []
        self.variables: dict[str, str | None] = {}
        """The part of the environment that went into the definitions."""
        self._files = files
        self._env = env
        self._seen: set[Path] = set()
        with self._reporting(path):
            if path.is_dir():
                self._folder(path)
            elif path.name == _MANIFEST:
                self._manifest(path, _root_of_manifest(path))
            else:
                self._file(path)

    def _folder(self, folder: Path) -> None:
        is_plugin = self._plugin(folder, _DEFAULT_FILES[:1])
        for path in sorted(folder.iterdir()):
            if path.name.startswith(".") or path in self._seen:
                continue
            with self._reporting(path):
                if path.is_dir():
                    self._plugin(path, () if is_plugin and path.name == "hooks" else _DEFAULT_FILES)
                elif path.suffix.lower() in _SUFFIXES and not (is_plugin and self._is_plugins_own(path)):
                    self._file(path)

    def _is_plugins_own(self, path: Path) -> bool:
        """A plugin's folder holds other JSON and YAML, such as package.json."""
        document = self._load(path)
        return not (isinstance(document, dict) and document.keys() & {"handler", "events"})

    def _plugin(self, root: Path, defaults: tuple[str, ...]) -> bool:
        """Whether the folder has a manifest."""
        if manifest := _manifest_in(root):
            with self._reporting(manifest):
                self._manifest(manifest, root)
        elif path := _first_file(root, defaults):
            self._hooks_file(path, Plugin(root.name, root))
        return manifest is not None

    def _manifest(self, path: Path, root: Path) -> None:
        self._seen.add(path)
        manifest = self._load(path)
        if not isinstance(manifest, dict):
            raise SwarmError("must be an object")
        plugin = Plugin(str(manifest.get("name") or root.name), root)
        if "hooks" not in manifest:
            if not (default := _first_file(root, _DEFAULT_FILES)):
                raise wrong("hooks", f"is missing, and there is no {' or '.join(_DEFAULT_FILES)}")
            self._hooks_file(default, plugin)
            return
        for named in manifest["hooks"] if isinstance(manifest["hooks"], list) else [manifest["hooks"]]:
            with self._reporting(path):
                if isinstance(named, dict):
                    self._entries(named if "hooks" in named else {"hooks": named}, path, plugin)
                else:
                    self._hooks_file(_file_of_plugin(root, named), plugin)

    def _hooks_file(self, path: Path, plugin: Plugin) -> None:
        if path not in self._seen:
            self._seen.add(path)
            with self._reporting(path):
                self._entries(self._load(path), path, plugin)

    def _entries(self, document: Any, path: Path, plugin: Plugin) -> None:
        for entry in read_hooks(document, self._files.name(path), plugin):
            if isinstance(entry, Hook):
                self._add(entry)
            else:
                self._report(path, str(entry))

    def _file(self, path: Path) -> None:
        document = self._load(path)
        if is_hooks_file(document):
            root = _root_of_hooks_file(path)
            self._hooks_file(path, Plugin(root.name if path.stem == "hooks" else path.stem, root))
            return
        hook = read_definition(document, self._files.name(path), self._variable)
        for other in self.hooks:
            if (other.name, other.dialect) == (hook.name, hook.dialect):
                raise wrong("name", f"{hook.name} is already taken by {other.source}")
        self._add(hook)

    def _variable(self, name: str) -> str | None:
        return self.variables.setdefault(name, self._env.get(name))

    def _add(self, hook: Hook) -> None:
        self.hooks.append(hook)
        if problem := problem_with(hook):
            self.problems.append(f"{hook.source}: matcher: {problem}, so it never matches")

    def _load(self, path: Path) -> Any:
        parse = parse_json if path.suffix.lower() == ".json" else parse_yaml
        document = self._files.load(path, parse, max_bytes=MAX_FILE_BYTES)
        if document is None:
            raise SwarmError("there is no such file or folder")
        return document

    @contextmanager
    def _reporting(self, path: Path) -> Iterator[None]:
        try:
            yield
        except SwarmError as error:
            self._report(path, str(error))
        except OSError as error:
            self._report(path, f"cannot be read: {error.strerror}")

    def _report(self, path: Path, problem: str) -> None:
        name = self._files.name(path)
        self.problems.append(
            problem if problem.startswith((f"{name}:", f"{name} ")) else f"{name}: {problem}"
        )


_loaded: WeakKeyDictionary[Project, tuple[str, Declared]] = WeakKeyDictionary()


def trusted_hooks(project: Project, settings: Settings, env: Mapping[str, str]) -> Declared | None:
    """A project's own. Trust's fingerprint covers every hook file, so it says when to read them again."""
    if not (settings.trusted and settings.hook_files):
        return None
    fingerprint, known = _loaded.get(project, ("", None))
    is_current = known is not None and all(env.get(name) == value for name, value in known.variables.items())
    if is_current and fingerprint == settings.fingerprint:
        return known
    declared = Declared(project.swarm / "hooks", project.files, env)
    if project.settings(env).fingerprint != settings.fingerprint:
        return None  # A file changed while it was being read.
    if not declared.problems:  # Some, such as a link's target, can be put right without changing a file.
        _loaded[project] = settings.fingerprint, declared
    return declared


def _first_file(root: Path, names: tuple[str, ...]) -> Path | None:
    return next((root / name for name in names if os.path.isfile(os.path.join(root, name))), None)


def _manifest_in(root: Path) -> Path | None:
    return _first_file(root, tuple(os.path.join(folder, _MANIFEST) for folder in _MANIFEST_FOLDERS))


def _root_of_hooks_file(path: Path) -> Path:
    """A plugin needs no manifest. A lone hooks/hooks.json has nothing beside it for `./` to name."""
    folder, above = path.parent, path.parent.parent
    if folder.name != "hooks":
        return folder
    is_alone = not above.name.startswith(".") and os.listdir(folder) == ["hooks.json"]
    return above if is_alone or _manifest_in(above) else folder


def _root_of_manifest(path: Path) -> Path:
    folder = next((name for name in _MANIFEST_FOLDERS if name and path.parent.match(name)), "")
    return path.parents[len(Path(folder).parts)]


def _file_of_plugin(root: Path, named: Any) -> Path:
    """Trust covers the plugin's own files and no others."""
    if not isinstance(named, str):
        raise wrong("hooks", "must be a path, an object or a list of those")
    path = Path(os.path.normpath(root / named))
    if not path.is_relative_to(root):
        raise wrong("hooks", f"{named} is outside the plugin")
    if not os.path.isfile(path):
        raise wrong("hooks", f"there is no file {named}")
    return path
