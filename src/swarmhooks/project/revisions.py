"""The project's files as they are on disk, in git's index or in a commit."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from swarmhooks.analysis.slop.paths import MAX_FILE_BYTES, as_text, is_generated
from swarmhooks.project.git import TIMEOUT_SECONDS, GitError, git

if TYPE_CHECKING:
    from swarmhooks.analysis.slop.findings import Function

MAX_WALKED_FILES = 5000
MAX_SEARCHES = 8


def paths_in(listing: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


class WorkTree:
    """Paths are relative to `root`. Text is "" for an absent file and None for one that cannot be judged."""

    def __init__(self, root: Path, timeout: float = TIMEOUT_SECONDS) -> None:
        self.root = root
        self.timeout = timeout

    def read(self, path: str) -> str | None:
        full = os.path.join(self.root, path)
        try:
            status = os.stat(full)
            inside = os.path.realpath(full).startswith(os.path.join(self.root, ""))
            if not (inside and stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES):
                return None
            with open(full, "rb") as file:
                return as_text(file.read())
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except (OSError, ValueError):
            return None

    def read_all(self, paths: Sequence[str]) -> dict[str, str | None]:
        return {path: self.read(path) for path in paths}

    def files(self) -> list[str]:
        try:
            return paths_in(git(self.root, "ls-files", "-zco", "--exclude-standard", timeout=self.timeout))
        except GitError:
            return self._walk()

    def may_hold(self, functions: Sequence[Function]) -> Iterable[str]:
        searches = {function.anchors for function in functions}
        if len(searches) > MAX_SEARCHES:
            return self.mentioning([anchors[0] for anchors in searches if anchors])
        return [
            path
            for anchors in sorted(searches)
            if anchors
            for path in self.mentioning(anchors, "--all-match")
        ]

    def mentioning(self, words: Sequence[str], *options: str) -> list[str]:
        """Every file that holds one of the words, and perhaps others."""
        try:
            return self._grep([*options, *(part for word in words for part in ("-e", word))])
        except GitError as error:
            return [] if str(error).endswith("exit 1") else self._walk()

    def _grep(self, arguments: list[str]) -> list[str]:
        return paths_in(git(self.root, "grep", "-zlIF", "--untracked", *arguments, timeout=self.timeout))

    def _walk(self) -> list[str]:
        """Where git cannot list the files."""
        found: list[str] = []
        for folder, folders, names in os.walk(self.root):
            prefix = Path(folder).relative_to(self.root).as_posix().removeprefix(".")
            folders[:] = [name for name in folders if name[0] != "." and not is_generated(f"{name}/")]
            found += (f"{prefix}/{name}".lstrip("/") for name in names)
            if len(found) > MAX_WALKED_FILES:
                break
        return found


class Revision(WorkTree):
    """A commit or tree; the empty name is the index."""

    def __init__(self, root: Path, name: str, timeout: float = TIMEOUT_SECONDS) -> None:
        super().__init__(root, timeout)
        self.name = name

    def read(self, path: str) -> str | None:
        return self.read_all([path])[path]

    def read_all(self, paths: Sequence[str]) -> dict[str, str | None]:
        texts: dict[str, str | None] = dict.fromkeys(paths)
        askable = [path for path in paths if "\n" not in path]
        wanted = {}
        # Sizes come first, so that a huge file is never loaded.
        for path, line in zip(askable, self._cat_file("--batch-check", askable).split(b"\n"), strict=False):
            if line.endswith(b" missing"):
                texts[path] = ""
            elif line.split()[1] == b"blob" and int(line.split()[2]) <= MAX_FILE_BYTES:
                wanted[path] = int(line.split()[2])
        contents, start = self._cat_file("--batch", list(wanted)), 0
        for path, size in wanted.items():
            start = contents.index(b"\n", start) + 1
            texts[path] = as_text(contents[start : start + size])
            start += size + 1
        return texts

    def _cat_file(self, mode: str, paths: Sequence[str]) -> bytes:
        names = b"".join(os.fsencode(f"{self.name}:./{path}\n") for path in paths)
        return git(self.root, "cat-file", mode, stdin=names, timeout=self.timeout) if names else b""

    def _grep(self, arguments: list[str]) -> list[str]:
        where = [*arguments, self.name, "--"] if self.name else ["--cached", *arguments]
        listing = git(self.root, "grep", "-zlIF", *where, timeout=self.timeout)
        return [path.removeprefix(f"{self.name}:") for path in paths_in(listing)]
