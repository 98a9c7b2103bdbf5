"""How a host's module says where its hooks go, in what form, and what the user must still do there."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, Literal, NamedTuple, Protocol

from swarmhooks.values import light_dataclass

MARKER = "Written by `swarmhooks init`"
TIMEOUT_SECONDS = 60


class Launch(Protocol):
    """The commands that start us, from the place that is being wired."""

    @property
    def wiring(self) -> Wiring: ...

    @property
    def user_install(self) -> str | None: ...

    def portable(self, event: str | None = None) -> str: ...

    def bash(self, event: str | None = None) -> str: ...

    def powershell(self, event: str | None = None) -> str: ...


def group(launch: Launch, event: str, **fields: Any) -> dict[str, Any]:
    handler = {"type": "command", "command": launch.portable(), "timeout": TIMEOUT_SECONDS}
    return {"hooks": [handler | fields]}


@light_dataclass
class Bundle:
    """A plugin. Its folder is also its own marketplace, which is how most hosts install a local one."""

    manifest_file: str
    hooks_file: str
    install: tuple[str, ...]
    """Commands, with {folder} for the bundle."""
    manifest: Mapping[str, Any] = field(default_factory=dict)
    other_files: Mapping[str, Any] = field(default_factory=dict)


def marketplace(source: object, **more: object) -> dict[str, Any]:
    return {"name": "swarmhooks", **more, "plugins": [{"name": "swarmhooks", "source": source}]}


class Installed(NamedTuple):
    """Our hooks in one file."""

    path: str
    handlers: Mapping[tuple[str | int, ...], Mapping[str, Any]]
    """By their place below "hooks", which starts with the event."""


@light_dataclass
class Setting:
    """One with which the host does not run our hooks."""

    key: str
    """Dotted."""
    files: tuple[str, ...]
    """JSON or TOML, each overruling those after it. They may hold {project}, {user}, {hooks} for the file
    with our hooks, {A_VARIABLE}, and a * in the name. Of "A|B", B stands in when A's variable is unset."""
    off: bool = True
    naming_us: Callable[[Any, Installed], list[str]] | None = None
    """For a list of hooks to skip, which no file overrules: its entries that mean ours."""


@light_dataclass
class Variable:
    """An environment variable with which the host does not run our hooks."""

    name: str
    project_only: bool = False


def system_folder(linux: str, macos: str, windows: str) -> str:
    return {"darwin": f"/Library/Application Support/{macos}", "win32": windows}.get(sys.platform, linux)


@light_dataclass
class Wiring:
    host: str
    folder: str
    """In the project."""
    file: str
    """Below `folder`, or below `user_folder`."""
    signs: tuple[str, ...]
    """Paths in a project that uses the host."""
    user_folder: tuple[str, str, str] | None = None
    """A variable that names a folder, the one below home that stands in for it, and the path below that."""
    executable: str | None = None
    own_file: Callable[[Launch], str] | None = None
    """The text of a file that is all ours, with `MARKER` in its first line. Else we share a JSON file."""
    entry: Callable[[Launch, str], dict[str, Any]] = group
    """Ours in that JSON file, for one event."""
    required: Mapping[str, Any] = field(default_factory=dict)
    comments: bool = False
    switches: tuple[Setting | Variable, ...] = ()
    project_top: tuple[str, str] = ("", ".")
    """Shell commands that find the project from where a hook starts, and the word that then names it."""
    any_shell: bool = False
    """The host runs hooks in the user's own shell, which need not be a POSIX one."""
    posix_shell: str = "bash"
    windows_shells: tuple[Literal["bash", "powershell", "cmd"], ...] = ("powershell",)
    """Those in which it may run a hook on Windows, in its order of preference."""
    trust_step: str = ""
    """Until this is done, the host skips the hooks."""
    trust_covers_user_hooks: bool = False
    root_only: bool = False
    """The host reads the project's hooks only when it is started in the project's root."""
    main_checkout_only: bool = False
    """In a linked git worktree, the host reads the main checkout's hooks."""
    bundle: Bundle | None = None
