"""The project's files as they are on disk, in git's index or in a commit."""

from __future__ import annotations

import math
import os
import re
import stat
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from swarmhooks.system.file_kinds import MAX_FILE_BYTES, as_text, is_generated
from swarmhooks.system.git import TIMEOUT_SECONDS, GitError, git

MAX_WALKED_FILES = 5000
MAX_SEARCHES = 8
_LFS_POINTER = r"version https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*oid sha256:"


def paths_in(listing: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def _content(data: bytes) -> str | None:
    """Git LFS stores a pointer in place of the file, which says nothing about its lines."""
    text = as_text(data)
    return None if text and re.match(_LFS_POINTER, text) else text


def blobs_holding(root: Path, texts: Mapping[str, str]) -> dict[str, str]:
    """For each path whose text git's index holds, with either kind of line end, the blob's name."""
    from hashlib import new

    paths = [path for path in texts if "\n" not in path]
    asked = b"".join(os.fsencode(f":./{path}\n") for path in paths)
    answers = os.fsdecode(git(root, "cat-file", "--batch-check", stdin=asked)).split("\n")
    found = {}
    for path, answer in zip(paths, answers, strict=False):
        name, plain = answer.partition(" blob ")[0], texts[path].encode()
        for data in (plain, plain.replace(b"\n", b"\r\n")) if name != answer else ():
            if (
                new("sha1" if len(name) == 40 else "sha256", b"blob %d\0" % len(data) + data).hexdigest()
                == name
            ):
                found[path] = name
    return found


def read_blob(root: Path, name: str) -> str | None:
    try:
        return as_text(git(root, "cat-file", "blob", name))
    except GitError:
        return None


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
                return _content(file.read())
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

    def holding_all(self, searches: set[tuple[str, ...]]) -> Iterable[str]:
        """Every file that holds all the words of one search, and perhaps others."""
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

    def __init__(
        self, root: Path, name: str, timeout: float = TIMEOUT_SECONDS, room: float = math.inf
    ) -> None:
        """`room` bounds the bytes of one `read_all`. Files that no longer fit cannot be judged."""
        super().__init__(root, timeout)
        self.name, self._room = name, room

    def read(self, path: str) -> str | None:
        return self.read_all([path])[path]

    def read_all(self, paths: Sequence[str]) -> dict[str, str | None]:
        texts: dict[str, str | None] = dict.fromkeys(paths)
        askable = [path for path in paths if "\n" not in path]
        wanted, room = {}, self._room
        # Sizes come first, so that a huge file is never loaded.
        for path, line in zip(askable, self._cat_file("--batch-check", askable).split(b"\n"), strict=False):
            if line.endswith(b" missing"):
                texts[path] = ""
            elif line.split()[1] == b"blob" and int(line.split()[2]) <= min(room, MAX_FILE_BYTES):
                wanted[path] = int(line.split()[2])
                room -= wanted[path]
        contents, start = self._cat_file("--batch", list(wanted)), 0
        for path, size in wanted.items():
            start = contents.index(b"\n", start) + 1
            texts[path] = _content(contents[start : start + size])
            start += size + 1
        return texts

    def _cat_file(self, mode: str, paths: Sequence[str]) -> bytes:
        names = b"".join(os.fsencode(f"{self.name}:./{path}\n") for path in paths)
        return git(self.root, "cat-file", mode, stdin=names, timeout=self.timeout) if names else b""

    def _grep(self, arguments: list[str]) -> list[str]:
        where = [*arguments, self.name, "--"] if self.name else ["--cached", *arguments]
        listing = git(self.root, "grep", "-zlIF", *where, timeout=self.timeout)
        return [path.removeprefix(f"{self.name}:") for path in paths_in(listing)]


class CheckedOut(Revision):
    """A commit as a checkout of it reads, to compare with the work tree. What a filter would make of a
    file cannot be known: it is the repository's own program, or may download, so it is never run."""

    def read_all(self, paths: Sequence[str]) -> dict[str, str | None]:
        texts = super().read_all(paths)
        stored = b"".join(os.fsencode(f"./{path}\0") for path, text in texts.items() if text)
        if not stored:
            return texts
        listing = git(
            self.root, "check-attr", "-z", "--stdin", "filter", "ident", stdin=stored, timeout=self.timeout
        )
        fields = os.fsdecode(listing).split("\0")
        for name, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            path = name.removeprefix("./")
            if value in ("unspecified", "unset") or not (text := texts[path]):
                continue
            if attribute == "filter":
                texts[path] = None if value in self._filters else text
            elif "$Id$" in text:
                blob = self._cat_file("--batch-check", [path]).split()[0].decode()
                texts[path] = text.replace("$Id$", f"$Id: {blob} $")
        return texts

    @cached_property
    def _filters(self) -> set[str]:
        """An attribute that names no configured filter changes nothing."""
        keys = paths_in(git(self.root, "config", "--list", "--name-only", "-z", timeout=self.timeout))
        return {key.removeprefix("filter.").rpartition(".")[0] for key in keys if key.startswith("filter.")}
