"""New exports that nothing uses once their task is done."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from swarmhooks.features.slop import parsing
from swarmhooks.features.slop.exemptions import is_prose, is_waived
from swarmhooks.features.slop.findings import Finding
from swarmhooks.features.slop.lexer import split
from swarmhooks.system.worker import ParseFailed, isolated
from swarmhooks.text.languages import family_of, language_of

MAX_EXPORTS = 200

_RECORDS = re.compile(r"\.log$|(?:^|/)\.swarm/", re.IGNORECASE)
_ENTRY_POINT = re.compile(
    r"(?:^|/)(?:__init__\.py|setup\.py|noxfile\.py|lib\.rs|(?:index|mod|public[-_]api)\.[cm]?[jt]sx?)$|\.d\.ts$"
    # Frameworks and tools find these by their place or name.
    r"|(?:^|/)(?:pages|migrations|alembic|management|examples?)/|\.(?:stories|config)\.\w+$"
    r"|(?:^|/)(?:\+?(?:page|layout|route|server|middleware)|hooks\.server)(?:\.server)?\.[jt]sx?$"
)
_BARRELS = "index.ts index.js index.tsx mod.ts external.ts exports.ts public-api.ts".split()
_CALLED_BY_NAME = re.compile(r"(?:lambda_)?handler|loader|action|meta|activate|deactivate|pytest_\w+")


class Searchable(Protocol):
    def read(self, path: str) -> str | None: ...

    def mentioning(self, words: Sequence[str]) -> list[str]: ...


def dead_exports(exports: Sequence[tuple[str, str]], codebase: Searchable) -> list[Finding]:
    """`exports` are the (path, name) of what the task added."""
    candidates = list(_still_declared(exports[:MAX_EXPORTS], codebase))
    unused = {str(finding.values["name"]): finding.path for finding in candidates}
    for path in codebase.mentioning(list(unused)) if unused else ():
        if unused and not (is_prose(path) or _RECORDS.search(path)):
            unused = _unused_in(path, codebase.read(path) or "", unused)
    return [finding for finding in candidates if finding.values["name"] in unused]


def awaited(exports: Sequence[tuple[str, str]], open_tasks: str) -> list[tuple[str, str]]:
    """Those that work still to come is going to use."""
    words = set(re.findall(r"[\w$]+", open_tasks, re.ASCII)) | set(re.findall(r"[\w$]+", open_tasks))
    return [(path, name) for path, name in exports if name in words]


def _still_declared(exports: Sequence[tuple[str, str]], codebase: Searchable) -> Iterator[Finding]:
    for path in dict(exports):
        text = codebase.read(path)
        if not text or _is_public(path, text, codebase):
            continue
        try:
            lines = isolated(parsing.exports, path, text)
        except ParseFailed:
            continue
        for name, line in lines.items():
            finding = Finding("dead-export", path, line, {"name": name}, f"{path}:{name}")
            if (
                (path, name) in exports
                and not _CALLED_BY_NAME.fullmatch(name)
                and not is_waived(finding, text)
            ):
                yield finding


def _unused_in(path: str, text: str, homes: Mapping[str, str]) -> dict[str, str]:
    language = language_of(path)
    code = split(text, language).code if language else text
    # A class names itself in its constructors.
    own_classes = re.findall(r"\bclass (\w+)", code) if family_of(path) in ("java", "csharp") else []
    return {
        name: home
        for name, home in homes.items()
        if name not in code
        or (home == path and name in own_classes)
        or len(re.findall(rf"(?<![\w$])(?<!impl ){re.escape(name)}(?![\w$])", code)) <= (home == path)
    }


def _is_public(path: str, text: str, codebase: Searchable) -> bool:
    """Whether the file is where a library's users, whom we cannot see, get their names from."""
    if _ENTRY_POINT.search(path):
        return True
    folder, stem = posixpath.dirname(path), re.escape(posixpath.splitext(posixpath.basename(path))[0])

    def says(pattern: str, *names: str) -> bool:
        folders = dict.fromkeys((folder, posixpath.dirname(folder), ""))
        files = (codebase.read(posixpath.join(place, name)) for place in folders for name in names)
        return any(re.search(pattern, content, re.MULTILINE) for content in files if content)

    match family_of(path):
        case "python":
            return says(rf"^from [\w.]*\b{stem} import \*", "__init__.py") or says(
                rf"py[-_]modules.*\b{stem}\b", "pyproject.toml", "setup.py"
            )
        case "javascript":
            return says(rf"^export \* .*/{stem}(?:\.\w+)?[\"']", *_BARRELS) or says(
                rf"[\"/]{stem}\.[cm]?[jt]sx?\"", "package.json"
            )
        case "rust":
            return says(rf"^pub (?:mod {stem};|use [\w:]*\b{stem}::\*)", "lib.rs", "mod.rs")
        case "go":
            private = "internal" in path.split("/") or re.search(r"^package main\b", text, re.MULTILINE)
            return not private and (path.startswith("pkg/") or not says(r"^package main\b", "main.go"))
    return False
