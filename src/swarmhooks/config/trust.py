"""What a project may not do until its user trusts it, and the record of that trust."""

import hashlib
import json
import os
import stat
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from swarmhooks.config.guard import GUARD_RULES
from swarmhooks.config.validation import Layer
from swarmhooks.errors import SwarmError
from swarmhooks.files import Signature, is_settled, signature, write_atomically

MAX_HOOK_FILES = 500
MAX_HOOK_FILE_BYTES = 16 * 1024 * 1024

PRIVILEGED = ("lint", "declared", "evidence")
"""Sections that start a command, send a request or change what is recorded."""
_CHECKS = frozenset(
    {"guard", "declared", "bus", "bus-unreachable", "contract", "runtime-contract", "evidence", *GUARD_RULES}
)
_REVIEW_CHECKS = frozenset({"adversarial", "same-model"})


def split(project: Layer, user: Layer) -> tuple[Layer, Layer]:
    """A project's settings as those that anyone may set, and those that need trust."""
    gated = user.get("adversarial", {}).get("policy") == "gate"
    sections = (*PRIVILEGED, "adversarial") if gated else PRIVILEGED
    checks = _CHECKS | _REVIEW_CHECKS if gated else _CHECKS
    held = {key: value for key, value in project.items() if key in sections and value}
    free = {key: value for key, value in project.items() if key not in sections}
    if switched_off := [name for name in project.get("disable", ()) if name in checks]:
        held["disable"] = switched_off
        free["disable"] = [name for name in project["disable"] if name not in checks]
    on_error = [layer.get("guard", {}).get("on_error") for layer in (user, project)]
    if on_error == ["deny", "continue"]:
        held["guard"] = {"on_error": "continue"}
        free["guard"] = {**project["guard"], "on_error": "deny"}
    return free, held


def hook_files(root: Path) -> dict[str, str]:
    """The digest of everything under .swarm/hooks/, by its path below that folder."""
    top = os.path.join(root, ".swarm", "hooks")
    digests: dict[str, str] = {}
    pending = [top] if os.path.isdir(top) else []
    entries = 0
    while pending:
        with os.scandir(pending.pop()) as listing:
            for entry in listing:
                # A loop of links ends here too.
                if (entries := entries + 1) > MAX_HOOK_FILES:
                    raise SwarmError(f".swarm/hooks/ holds more than {MAX_HOOK_FILES} files; move some out")
                if entry.is_dir():
                    pending.append(entry.path)
                else:
                    digests[entry.path[len(top) + 1 :].replace(os.sep, "/")] = _digest(entry.path)
    return digests


def fingerprint(held: Layer, files: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps([held, files], sort_keys=True).encode()).hexdigest()


def recorded(state: Path) -> str | None:
    """`state` is the user's folder for this project."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((state / "trust.json").read_bytes())["sha256"])
    return None


def record(state: Path, root: Path, trusted: str) -> None:
    content = json.dumps({"project": str(root), "sha256": trusted})
    write_atomically(state / "trust.json", content, durable=True)


def revoke(state: Path) -> None:
    (state / "trust.json").unlink(missing_ok=True)


def _digest(path: str) -> str:
    found = signature(path)
    if found is None:
        return "missing"
    return _digest_of_version(path, found) if is_settled(found) else _read_digest(path)


@lru_cache(maxsize=4 * MAX_HOOK_FILES)
def _digest_of_version(path: str, version: Signature) -> str:
    return _read_digest(path)


def _read_digest(path: str) -> str:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_HOOK_FILE_BYTES:
        raise SwarmError(
            f"{path} is not a regular file of at most {MAX_HOOK_FILE_BYTES >> 20} MiB; move it out"
        )
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
