"""What two paths say about each other."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_TEST_WORDS = frozenset({"test", "tests", "spec", "specs", "testing", "unittest", "e2e"})
_QUALIFIERS = _TEST_WORDS | {"d", "min", "stories", "impl", "snap", "module"}
_NAMED_BY_FOLDER = frozenset({"index", "init", "mod", "main", "lib", "readme"})
_CHANGELOGS = frozenset({"changelog", "changes", "history", "news", "releasenotes", "releases"})
_LOCK_FILES = {
    "package.json": "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb",
    "pyproject.toml": "uv.lock poetry.lock pdm.lock pylock.toml pixi.lock requirements.lock",
    "go.mod": "go.sum",
    "cargo.toml": "cargo.lock",
    "gemfile": "gemfile.lock",
    ".gemspec": "gemfile.lock",
    "pipfile": "pipfile.lock",
    "composer.json": "composer.lock",
    "deno.json": "deno.lock",
    "mix.exs": "mix.lock",
    "pubspec.yaml": "pubspec.lock",
    "podfile": "podfile.lock",
    "package.swift": "package.resolved",
    "flake.nix": "flake.lock",
    "build.gradle": "gradle.lockfile",
    "build.gradle.kts": "gradle.lockfile",
    ".csproj": "packages.lock.json",
    ".tf": ".terraform.lock.hcl",
}


class Name(NamedTuple):
    folder: str
    file: str
    extension: str
    words: frozenset[str]
    subject: str
    """What the file is about: `tests/test_user.py`, `User.spec.ts` and `user/index.js` share one."""
    test: bool

    @property
    def changelog(self) -> bool:
        return self.subject in _CHANGELOGS and self.extension in ("", ".md", ".rst", ".txt", ".adoc", ".rdoc")


@lru_cache(maxsize=50_000)
def name_of(path: str) -> Name:
    folder, _, file = path.rpartition("/")
    dot = file.rfind(".")
    stem, extension = (file[:dot], file[dot:].lower()) if dot > 0 else (file, "")
    written = _words(stem)
    words = [word for word in written if word not in _QUALIFIERS]
    if "".join(words) in _NAMED_BY_FOLDER and folder:
        words = _words(folder.rpartition("/")[2])
    test = not _TEST_WORDS.isdisjoint((*written, *_words(folder)))
    singular = frozenset(word.removesuffix("s") for word in words)
    return Name(folder, file.lower(), extension, singular, "".join(words), test)


@lru_cache(maxsize=10_000)
def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def locks(one: Name, other: Name) -> bool:
    """One is a manifest and the other its lock file, beside it or at a workspace's top."""
    return _is_lock_of(one, other) or _is_lock_of(other, one)


def _is_lock_of(lock: Name, manifest: Name) -> bool:
    known = _LOCK_FILES.get(manifest.file) or _LOCK_FILES.get(manifest.extension)
    if known is None or lock.file not in known.split():
        return False
    return not lock.folder or f"{manifest.folder}/".startswith(f"{lock.folder}/")


def named_alike(one: Name, other: Name) -> bool:
    """A reader would guess the link: a file and its test, `user.py` and `user_view.py`, a lock file."""
    if locks(one, other):
        return True
    if not (one.words and other.words):
        return False
    return one.subject == other.subject or one.words <= other.words or other.words <= one.words
