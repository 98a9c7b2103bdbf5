"""What git knows of the bullets, and whether it is in the middle of something."""

import io
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons.store import sources
from swarmhooks.system.checkout import find_checkout
from swarmhooks.system.files import decode
from swarmhooks.system.git import GitError, git

_INCOMING = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")
_UNDER_WAY = "rebase-merge rebase-apply sequencer MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD BISECT_LOG".split()


def committed_marks(project: Project, path: str, head: str) -> set[str]:
    """Of the file's bullets at `head`, and in whatever is being merged into it."""
    marks: set[str] = set()
    for content in _versions(project.find(path).resolve(), (head, *_INCOMING)):
        with suppress(SwarmError):
            written = sources.parser_for(path)(decode(content, path))
            marks.update(one.mark for one in sources.sightings(written, path, 1))
    return marks


def is_mid_operation(root: Path) -> bool:
    """A file that changes now would stop the operation from going on."""
    with suppress(GitError):
        if checkout := find_checkout(root):
            return any(os.path.exists(os.path.join(checkout.git_dir, name)) for name in _UNDER_WAY)
    return False


def _versions(file: Path, revisions: tuple[str, ...]) -> Iterator[bytes]:
    names = b"".join(os.fsencode(f"{revision}:./{file.name}\n") for revision in revisions)
    try:
        answer = io.BytesIO(git(file.parent, "cat-file", "--batch", stdin=names))
    except GitError:
        return
    while header := answer.readline().split():
        if header[-1].isdigit():
            yield answer.read(int(header[-1]) + 1)
