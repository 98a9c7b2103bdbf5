"""How a host's module says where its hooks go, in what form, and what the user must still do there."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, Protocol

from swarmhooks.values import light_dataclass

MARKER = "Written by `swarmhooks init`"
TIMEOUT_SECONDS = 60


class Launch(Protocol):
    """The commands that start us, from the place that is being wired."""

    @property
    def user_install(self) -> str | None: ...

    def bash(self, event: str | None = None) -> str: ...

    def powershell(self, event: str | None = None) -> str: ...


def group(launch: Launch, event: str, **fields: Any) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": launch.bash(), "timeout": TIMEOUT_SECONDS, **fields}]}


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
    off_switch: tuple[tuple[str, ...], bool] = (("disableAllHooks",), True)
    project_top: tuple[str, str] = ("", ".")
    """Shell commands that find the project from where a hook starts, and the word that then names it."""
    any_shell: bool = False
    """The host runs hooks in the user's own shell, which need not be a POSIX one."""
    trust_step: str = ""
    """Until this is done, the host skips the hooks."""
    trust_covers_user_hooks: bool = False
    root_only: bool = False
    """The host reads the project's hooks only when it is started in the project's root."""
    local_file: str | None = None
    """Beside `file`: one person's settings for the project, which outrank it."""
    bundle: Bundle | None = None
