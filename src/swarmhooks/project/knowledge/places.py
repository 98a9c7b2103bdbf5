"""Where the project's lessons and the user's shared ones are kept."""

import json
import os
import re
import sys
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from swarmhooks.config.folders import home_dir
from swarmhooks.errors import SwarmError
from swarmhooks.project.workspace import Project
from swarmhooks.values import light_dataclass

STORE = "knowledge.jsonl"
QUARANTINE = "knowledge-quarantined.jsonl"
RETRACTIONS = "knowledge-retractions.jsonl"
SHARED = "shared-learnings.jsonl"


@light_dataclass
class Places:
    folder: Path
    """.swarm/, or the folder that its link.json names."""
    shared_folder: Path

    def path(self, name: str) -> Path:
        return (self.shared_folder if name == SHARED else self.folder) / name

    @cached_property
    def indexed(self) -> dict[str, str]:
        """The files that lessons are read from, by name."""
        return {name: os.fspath(self.path(name)) for name in (RETRACTIONS, STORE, QUARANTINE, SHARED)}


def find_places(project: Project, env: Mapping[str, str]) -> Places:
    link = project.files.load(os.path.join(project.swarm, "link.json"), _link_id)
    places = _places(project.swarm, env.get("XDG_DATA_HOME", ""), env.get("HOME", ""))
    linked = places.shared_folder / "links" / link if link else None
    # A clone can hold a link.json, but only the user can have made the folder.
    return Places(linked, places.shared_folder) if linked and linked.is_dir() else places


def safe_path(project: Project, places: Places, name: str) -> Path:
    """The real file, unless a link in the repository leads it outside."""
    path = places.path(name)
    return project.files.confine(path) if path.parent == project.swarm else path.resolve()


@lru_cache(maxsize=64)
def _places(swarm: Path, data_home: str, home: str) -> Places:
    default = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    data = Path(data_home) if os.path.isabs(data_home) else home_dir({"HOME": home}) / default
    return Places(swarm, data / "opencode-swarm")


def _link_id(text: str) -> str | None:
    try:
        link = json.loads(text).get("linkId")
    except (ValueError, AttributeError, RecursionError):
        raise SwarmError("is not a JSON object; correct or remove it") from None
    return link if isinstance(link, str) and re.fullmatch(r"\w[\w.-]{0,100}", link) else None
