"""What the user has trusted in a repository. It is shared by the repository's worktrees."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from swarmhooks.core.settings import hook_files
from swarmhooks.core.settings.validation import Layer
from swarmhooks.errors import SwarmError
from swarmhooks.locate import place_in_repository
from swarmhooks.system.files import FileCache, write_atomically
from swarmhooks.system.folders import project_state_dir
from swarmhooks.values import light_dataclass

MAX_VERSIONS = 16
"""Branches and worktrees differ, and going back to one should need no second review."""
_RECORDS = FileCache()


@light_dataclass
class Content:
    """All that needs trust at one time."""

    settings: Layer
    files: dict[str, str]
    """Digests, by path below .swarm/hooks/."""

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([self.settings, self.files], sort_keys=True).encode()).hexdigest()

    def covers(self, other: "Content") -> bool:
        """The config or the hooks may be away as a whole, as in a stash, without costing the other."""
        return other.settings in (self.settings, {}) and other.files in (self.files, {})

    def changes_in(self, other: "Content", sources: Mapping[str, str]) -> list[str]:
        """`sources` names the file that each setting comes from."""
        files = [f"{hook_files.FOLDER}{name} {change}" for name, change in _changes(self.files, other.files)]
        return files + [
            f"`{key}` in {sources.get(key, '.swarm/config.toml')} {change}"
            for key, change in _changes(self.settings, other.settings)
        ]


class TrustRecord:
    def __init__(self, env: Mapping[str, str], root: Path) -> None:
        self._root = root
        self._place = Path(place_in_repository(str(root)))
        self._path = project_state_dir(env, self._place) / "trust.json"
        self._own_path = project_state_dir(env, root) / "trust.json"

    def covers(self, content: Content) -> bool:
        if any(version.covers(content) for version in self._versions()):
            return True
        if not self._has_fingerprint_of(content):
            return False
        with suppress(OSError):
            self.add(content)
        return True

    def changes_in(self, content: Content, sources: Mapping[str, str]) -> list[str]:
        """How it differs from the nearest trusted version, if there is one."""
        return min(
            (version.changes_in(content, sources) for version in self._versions()), key=len, default=[]
        )

    def add(self, content: Content) -> None:
        kept = [content, *(version for version in self._versions() if version != content)][:MAX_VERSIONS]
        versions = [{"settings": version.settings, "files": version.files} for version in kept]
        self._write(_read(self._path) | {"versions": versions})

    def revoke(self) -> None:
        self._own_path.unlink(missing_ok=True)
        self._write({"revoked": True})

    def _versions(self) -> list[Content]:
        with suppress(LookupError, TypeError, ValueError):
            return [
                Content(dict(one["settings"]), dict(one["files"])) for one in _read(self._path)["versions"]
            ]
        return []

    def _has_fingerprint_of(self, content: Content) -> bool:
        """0.1.0 kept one fingerprint for each checkout, which took in stray files."""
        shared = _read(self._path)
        own = {} if shared.get("revoked") else _read(self._own_path)
        known = [record["sha256"] for record in (shared, own) if "sha256" in record]
        if not known or content.fingerprint in known:
            return bool(known)
        with suppress(SwarmError, OSError):
            return Content(content.settings, hook_files.digests_with_strays(self._root)).fingerprint in known
        return False

    def _write(self, record: dict[str, Any]) -> None:
        write_atomically(self._path, json.dumps(record | {"project": str(self._place)}), durable=True)


def _read(path: Path) -> dict[str, Any]:
    with suppress(SwarmError, ValueError, TypeError):
        return dict(_RECORDS.load(path, json.loads) or {})
    return {}


def _changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        (name, "is new" if name not in old else "has changed" if name in new else "is gone")
        for name in sorted(old.keys() | new.keys())
        if old.get(name) != new.get(name)
    ]
