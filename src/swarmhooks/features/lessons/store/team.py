"""New lessons and retractions reach the other worktrees through the team's store, and outlive their own.

What arrives is mirrored in untracked files, which the index reads and screens like any others.
"""

import json
import os
from collections.abc import Iterator, Sequence

from swarmhooks.core.project import Project
from swarmhooks.core.state import PROJECT, Key
from swarmhooks.core.team.presence import machine
from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons.store.lines import Record
from swarmhooks.features.lessons.store.places import RETRACTIONS, STORE, TEAM, TEAM_RETRACTIONS, Places
from swarmhooks.system.files import signature, write_atomically
from swarmhooks.text.keys import key_of

_KINDS = {STORE: "lesson", RETRACTIONS: "retraction"}
_MIRRORS = {TEAM: "lesson", TEAM_RETRACTIONS: "retraction"}
_MIRRORED = Key("team_lessons:", str, PROJECT, __name__)


def publish(project: Project, name: str, records: Sequence[Record]) -> None:
    """The records that were just added to the file of this name."""
    for record in records if name in _KINDS else ():
        origin = _origin(project)
        body = {"origin": origin, "record": record}
        # Containers share host names, so on a server the clone is part of the key.
        key = f"{record.get('id')} {origin} {project.team.clone}".rstrip()
        project.team.post(_KINDS[name], key, body, lasting=True)


def mirror(project: Project, places: Places) -> None:
    for name, kind in _MIRRORS.items():
        latest, path = project.team.latest(kind), places.indexed[name]
        key = _MIRRORED.of(places.prefix + name)
        if not latest or project.shared.find(key) == f"{latest} {signature(path)}":
            continue
        content = "".join(f"{json.dumps(record)}\n" for record in _from_others(project, kind))
        try:
            if content or os.path.exists(path):
                write_atomically(places.path(name), content)
        except OSError as error:
            raise SwarmError(f"the team's lessons cannot be indexed: {error.strerror}") from None
        project.shared[key] = f"{latest} {signature(path)}"


def _from_others(project: Project, kind: str) -> Iterator[Record]:
    """For this checkout's own, its files are the truth: a line that was deleted there is gone."""
    own = _origin(project)
    posts = project.team.posts(kind)
    return (post.body["record"] for post in posts if post.foreign or post.body["origin"] != own)


def _origin(project: Project) -> str:
    """A worktree that is made again at the same path is another one. Its .git is a file, written once."""
    markers = (folder / ".git" for folder in (project.root, *project.root.parents))
    marker = next(filter(os.path.exists, markers), None)
    if marker is None or marker.is_dir():
        return key_of((machine(), "main"))
    return key_of((machine(), marker.stat().st_mtime_ns, marker.stat().st_ino))
