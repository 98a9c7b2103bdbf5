"""The test files that are named after, import, or change with some edited files."""

from __future__ import annotations

import glob
import os
import posixpath
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from swarmhooks.system.file_kinds import is_code, is_test
from swarmhooks.system.git import GitError, git
from swarmhooks.system.git_head import VAST_INDEX_BYTES, index_bytes
from swarmhooks.system.revisions import WorkTree
from swarmhooks.text.file_names import name_of
from swarmhooks.text.imports import imports_of

MAX_TESTS = 4
MAX_FILES = 10
MAX_READ_TESTS = 300
MAX_COMMITS = 300
MAX_COMMIT_FILES = 20
"""A larger commit is a sweep, which says nothing of what belongs together."""
_MAX_WALKED_FOLDERS = 500
_IMPORTS_CHARS = 16_000
_GIT_SECONDS = 1.5
_EDITED, _NAMED, _IMPORTS, _CHANGES_WITH = 8, 4, 2, 1
_SUPPORT = r"(?i)(^|/)(conftest|__init__|\w*(helper|util|fixture|support|mock|setup)s?)\.\w+$"


def related_tests(root: Path, edited: list[str]) -> list[str]:
    """The likeliest first."""
    files = [path for path in _files(root, edited) if is_code(path)]
    tests = [path for path in files if _holds_tests(path)]
    sources = [path for path in edited if not _holds_tests(path)][:MAX_FILES]
    score = Counter(dict.fromkeys(filter(_holds_tests, edited), _EDITED))
    if tests and sources:
        subjects = Counter(name_of(path).subject for path in files if not is_test(path))
        common = {path for path in sources if subjects[name_of(path).subject] > 1}
        score.update(dict.fromkeys(_named_after(sources, common, tests), _NAMED))
        score.update(dict.fromkeys(_importing(root, sources, common, tests), _IMPORTS))
        score.update(dict.fromkeys(sorted(_changing_with(root, sources) & set(tests)), _CHANGES_WITH))
    return list(islice((path for path, _ in score.most_common() if (root / path).is_file()), MAX_TESTS))


def _holds_tests(path: str) -> bool:
    """By its own name, or as a file of a folder whose every file is a test."""
    in_folder = re.search(r"(^|/)(tests?|__tests__|spec)/[^/]+$", path) and not re.search(_SUPPORT, path)
    return (is_test(posixpath.basename(path)) and not path.endswith("conftest.py")) or bool(in_folder)


def _files(root: Path, edited: list[str]) -> list[str]:
    """In a vast checkout, only tracked files that share a name or a folder with an edited one."""
    which = ["-o", "--exclude-standard"]
    if index_bytes(root) > VAST_INDEX_BYTES:
        words = {max(sorted(name_of(path).words), key=len, default="") for path in edited[:MAX_FILES]}
        folders = {glob.escape(posixpath.dirname(path) or ".") for path in edited[:MAX_FILES]}
        which = [
            "--",
            *(f":(icase)*{word}*" for word in words if word),
            *(f":(glob){one}/*" for one in folders),
        ]
    with suppress(GitError):
        listed = git(root, "ls-files", "-zc", *which, timeout=_GIT_SECONDS)
        return os.fsdecode(listed).split("\0")
    found = []
    for folder, inner, names in islice(os.walk(root), _MAX_WALKED_FOLDERS):
        inner[:] = sorted(name for name in inner if not name.startswith(".") and is_code(f"{name}/a.py"))
        found += [Path(folder, name).relative_to(root).as_posix() for name in sorted(names)]
    return found


def _parent(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))


def _named_after(sources: list[str], common: set[str], tests: list[str]) -> list[str]:
    """Where several files bear a name, the test must share a folder's name too."""
    wanted = {(name_of(path).subject, _parent(path) if path in common else "") for path in sources}
    return [
        test
        for test in tests
        if any(name_of(test).subject == subject and f"{folder}/" in f"/{test}" for subject, folder in wanted)
    ]


def _importing(root: Path, sources: list[str], common: set[str], tests: list[str]) -> list[str]:
    """In Go an import names a whole package, whose own tests are better found by name."""
    sources = [path for path in sources if not path.endswith(".go")]
    folders = {part for path in sources for part in path.split("/")[:-1]}
    nearest = sorted(tests, key=lambda test: -len(folders.intersection(test.split("/"))))
    tree, found = WorkTree(root), []
    for test in nearest[:MAX_READ_TESTS] if sources else ():
        text = (tree.read(test) or "")[:_IMPORTS_CHARS]
        imports = imports_of(test, text)
        by_path = imports._replace(modules=frozenset())
        exact = (by_path if path in common and _parent(path) not in text else imports for path in sources)
        if any(known.include(path) for known, path in zip(exact, sources, strict=True)):
            found.append(test)
    return found


def _changing_with(root: Path, sources: list[str]) -> set[str]:
    """In at least two, and a third, of a file's recent commits."""
    try:
        options = ("--format=%x01", "--name-only", "--no-merges", "--no-renames", "--relative", "-z")
        log = os.fsdecode(git(root, "log", f"-{MAX_COMMITS}", *options, timeout=_GIT_SECONDS))
    except GitError:
        return set()
    commits = [{name.strip("\n") for name in commit.split("\0")} - {""} for commit in log.split("\x01")]
    found: set[str] = set()
    for source in sources:
        own = [commit for commit in commits if source in commit and len(commit) <= MAX_COMMIT_FILES]
        together = Counter(path for commit in own for path in commit)
        found.update(path for path, count in together.items() if count >= max(2, len(own) / 3))
    return found
