"""Writes a host's plugin bundle."""

import json
import shlex
from pathlib import Path

from swarmhooks import __version__
from swarmhooks.errors import SwarmError
from swarmhooks.hosts.registry import wirings
from swarmhooks.setup.formats import format_of
from swarmhooks.system.files import write_atomically

_NAME = "swarmhooks"
_DESCRIPTION = "Keeps agents on the plan in .swarm/. Needs the swarmhooks command."
_MANIFEST = {"name": _NAME, "version": __version__, "description": _DESCRIPTION}
BUNDLES = {host: wiring.bundle for host, wiring in wirings().items() if wiring.bundle}


def write_bundle(host: str, folder: Path) -> list[str]:
    """Returns the commands that install it."""
    if host not in BUNDLES:
        raise SwarmError(f"there is no plugin bundle for {host!r}; choose from {', '.join(BUNDLES)}")
    bundle = BUNDLES[host]
    # Hosts load each other's files, so two bundles must not share a folder either.
    if folder.exists() and not (_is_free(folder) or _is_ours(folder / bundle.manifest_file)):
        raise SwarmError(f"{folder} holds something else; name a new or empty folder")
    documents = {bundle.manifest_file: {**_MANIFEST, **bundle.manifest}, **bundle.other_files}
    for name, document in documents.items():
        write_atomically(folder / name, json.dumps(document, indent=2) + "\n")
    write_atomically(folder / bundle.hooks_file, format_of(wirings()[host]).add("plugin", None))
    return [command.format(folder=shlex.quote(str(folder.resolve()))) for command in bundle.install]


def _is_free(folder: Path) -> bool:
    return folder.is_dir() and all(entry.name == ".git" for entry in folder.iterdir())


def _is_ours(manifest: Path) -> bool:
    return manifest.is_file() and f'"name": "{_NAME}"'.encode() in manifest.read_bytes()
