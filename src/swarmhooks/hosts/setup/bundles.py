"""Plugin bundles. Each folder is also its own marketplace, which is how most hosts install a local plugin."""

import json
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from swarmhooks import __version__
from swarmhooks.errors import SwarmError
from swarmhooks.files import write_atomically
from swarmhooks.hosts.setup.wiring import WIRINGS

_NAME = "swarmhooks"
_DESCRIPTION = "Keeps agents on the plan in .swarm/. Needs the swarmhooks command."
_MANIFEST = {"name": _NAME, "version": __version__, "description": _DESCRIPTION}


@dataclass(frozen=True)
class Bundle:
    manifest_file: str
    hooks_file: str
    install: tuple[str, ...]
    """Commands, with {folder} for the bundle."""
    manifest: dict[str, Any] = field(default_factory=dict)
    other_files: dict[str, Any] = field(default_factory=dict)


def _marketplace(source: Any, **more: Any) -> dict[str, Any]:
    return {"name": _NAME, **more, "plugins": [{"name": _NAME, "source": source}]}


def _from_marketplace(program: str, verb: str) -> tuple[str, ...]:
    return f"{program} plugin marketplace add {{folder}}", f"{program} plugin {verb} {_NAME}@{_NAME}"


BUNDLES = {
    "claude-code": Bundle(
        ".claude-plugin/plugin.json",
        "hooks/hooks.json",
        _from_marketplace("claude", "install"),
        other_files={".claude-plugin/marketplace.json": _marketplace("./", owner={"name": _NAME})},
    ),
    "codex": Bundle(
        ".codex-plugin/plugin.json",
        "hooks.json",
        _from_marketplace("codex", "add"),
        manifest={"hooks": "./hooks.json"},
        other_files={".agents/plugins/marketplace.json": _marketplace({"source": "local", "path": "./"})},
    ),
    "copilot": Bundle(
        "plugin.json",
        "hooks.json",
        _from_marketplace("copilot", "install"),
        manifest={"hooks": "hooks.json"},
        other_files={".github/plugin/marketplace.json": _marketplace("./", owner={"name": _NAME})},
    ),
    "gemini": Bundle("gemini-extension.json", "hooks/hooks.json", ("gemini extensions install {folder}",)),
}


def write_bundle(host: str, folder: Path) -> list[str]:
    """Returns the commands that install it."""
    if host not in BUNDLES:
        raise SwarmError(f"there is no plugin bundle for {host!r}; choose from {', '.join(BUNDLES)}")
    bundle = BUNDLES[host]
    # Hosts load each other's files, so two bundles must not share a folder either.
    if folder.exists() and not (_is_free(folder) or _is_ours(folder / bundle.manifest_file)):
        raise SwarmError(f"{folder} holds something else; name a new or empty folder")
    documents = {bundle.manifest_file: _MANIFEST | bundle.manifest, **bundle.other_files}
    for name, document in documents.items():
        write_atomically(folder / name, json.dumps(document, indent=2) + "\n")
    write_atomically(folder / bundle.hooks_file, WIRINGS[host].format.add(host, "plugin", None))
    return [command.format(folder=shlex.quote(str(folder.resolve()))) for command in bundle.install]


def _is_free(folder: Path) -> bool:
    return folder.is_dir() and all(entry.name == ".git" for entry in folder.iterdir())


def _is_ours(manifest: Path) -> bool:
    return manifest.is_file() and f'"name": "{_NAME}"'.encode() in manifest.read_bytes()
