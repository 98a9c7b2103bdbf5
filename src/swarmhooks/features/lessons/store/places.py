"""Where the project's lessons and the user's shared ones are kept."""

import json
import os
import re
import sys
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.system.folders import home_dir
from swarmhooks.values import light_dataclass

STORE = "knowledge.jsonl"
QUARANTINE = "knowledge-quarantined.jsonl"
RETRACTIONS = "knowledge-retractions.jsonl"
SHARED = "shared-learnings.jsonl"
NOTED = "noted.jsonl"
NOTED_RETRACTIONS = "noted-retractions.jsonl"
TEAM = "team.jsonl"
TEAM_RETRACTIONS = "team-retractions.jsonl"


@light_dataclass
class Places:
    folder: Path
    """.swarm/, or the folder that its link.json names."""
    shared_folder: Path
    local: Path
    prefix: str
    """Of the files in `local`: each work tree has its own bullets, and so its own index."""

    def path(self, name: str) -> Path:
        if name in (NOTED, NOTED_RETRACTIONS, TEAM, TEAM_RETRACTIONS):
            return self.local / (self.prefix + name)
        return (self.shared_folder if name == SHARED else self.folder) / name

    @cached_property
    def indexed(self) -> dict[str, str]:
        """The files that lessons are read from, by name."""
        names = (RETRACTIONS, NOTED_RETRACTIONS, TEAM_RETRACTIONS, STORE, QUARANTINE, SHARED, NOTED, TEAM)
        return {name: os.fspath(self.path(name)) for name in names}


def find_places(project: Project, env: Mapping[str, str]) -> Places:
    link = project.files.load(os.path.join(project.swarm, "link.json"), _link_id)
    data_home = env.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_DATA_HOME", "")
    places = _places(project, project.local, data_home, env.get("HOME", ""))
    linked = places.shared_folder / "links" / link if link else None
    # A clone can hold a link.json, but only the user can have made the folder.
    return (
        Places(linked, places.shared_folder, places.local, places.prefix)
        if linked and linked.is_dir()
        else places
    )


def safe_path(project: Project, places: Places, name: str) -> Path:
    """The real file, unless a link in the repository leads it outside."""
    path = places.path(name)
    return project.files.confine(path) if path.parent == project.swarm else path.resolve()


@lru_cache(maxsize=64)
def _places(project: Project, local: Path, data_home: str, home: str) -> Places:
    default = {"darwin": "Library/Application Support", "win32": "AppData/Local"}.get(
        sys.platform, ".local/share"
    )
    data = Path(data_home) if os.path.isabs(data_home) else home_dir({"HOME": home}) / default
    prefix = "" if project.worktree == project.root else f"{zlib.crc32(os.fsencode(project.worktree)):08x}-"
    shared = data / ("opencode-swarm/Data" if sys.platform == "win32" else "opencode-swarm")
    if sys.platform == "win32":
        earlier = Path(os.environ.get("XDG_DATA_HOME") or home_dir({"HOME": home}) / ".local/share")
        _take_over(earlier / "opencode-swarm" / SHARED, shared / SHARED)
    return Places(project.swarm, shared, local, prefix)


def _take_over(earlier: Path, now: Path) -> None:
    """0.1.0 used Linux's folder on Windows too. A line that a race copies twice is still one lesson."""
    if earlier.is_file():
        now.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError), now.open("ab") as file:
            file.write(b"\n" * bool(file.tell()) + earlier.read_bytes())
            file.flush()
            earlier.replace(earlier.with_suffix(".moved"))


def _link_id(text: str) -> str | None:
    try:
        link = json.loads(text).get("linkId")
    except (ValueError, AttributeError, RecursionError):
        raise SwarmError("is not a JSON object; correct or remove it") from None
    return link if isinstance(link, str) and re.fullmatch(r"\w[\w.-]{0,100}", link) else None
