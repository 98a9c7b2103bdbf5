"""The check to name for some edited files: the one last used here, else one that the project defines."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from swarmhooks.calls.check_cover import ecosystem, places
from swarmhooks.core.scope import Scope
from swarmhooks.core.work.checks import USED_HERE, CheckRun
from swarmhooks.system.revisions import WorkTree
from swarmhooks.text.languages import family_of

_MAX_FILES = 10


class Offer(NamedTuple):
    command: str
    """Empty where the project's checks are all for other languages."""
    used: bool


class _Defined(NamedTuple):
    ecosystem: str | None
    files: str
    holding: str
    """A pattern that the file must hold. Its group stands for `{}` in the command."""
    command: str


_TARGET = "(test|check|lint|build)"
_DEFINED = (
    _Defined("javascript", "package.json", r'"(test)"\s*:\s*"(?!echo)', "{manager} run {}"),
    _Defined("javascript", "package.json", r'"(check|type-?check|build|lint)"\s*:\s*"', "{manager} run {}"),
    _Defined("javascript", "tsconfig.json", "", "npx tsc --noEmit"),
    _Defined(None, "Makefile makefile GNUmakefile", rf"(?m)^{_TARGET}\s*:", "make {}"),
    _Defined(None, "justfile Justfile", rf"(?m)^{_TARGET}\b[^=\n]*:", "just {}"),
    _Defined(None, "mise.toml .mise.toml", rf'(?m)^\[tasks\."?{_TARGET}"?\]', "mise run {}"),
    _Defined(None, "Taskfile.yml Taskfile.yaml", rf"(?m)^  {_TARGET}:", "task {}"),
    _Defined("python", "pytest.ini conftest.py", "", "pytest"),
    _Defined("python", "pyproject.toml setup.cfg tox.ini requirements-dev.txt", r"\bpytest\b", "pytest"),
    _Defined("python", "manage.py", "", "python manage.py test"),
    _Defined("go", "go.mod", "", "go test ./..."),
    _Defined("rust", "Cargo.toml", "", "cargo test"),
    _Defined("java", "pom.xml", "", "mvn test"),
    _Defined("java", "gradlew", "", "./gradlew test"),
    _Defined("csharp", "global.json Directory.Build.props", "", "dotnet test"),
    _Defined("swift", "Package.swift", "", "swift build"),
    _Defined("elixir", "mix.exs", "", "mix test"),
    _Defined("ruby", ".rspec", "", "bundle exec rspec"),
    _Defined("php", "phpunit.xml phpunit.xml.dist", "", "vendor/bin/phpunit"),
    _Defined("dart", "pubspec.yaml", "", "dart analyze"),
)
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_BY_EXTENSION = {
    "java": "kt kts scala groovy",
    "swift": "swift",
    "elixir": "ex exs",
    "ruby": "rb",
    "dart": "dart",
}
_BY_EXTENSION |= {"javascript": "vue svelte astro"}


def offered_check(scope: Scope, files: list[str]) -> Offer | None:
    """None in a project that shows no sign of having checks."""
    root, files = scope.project.worktree, files[:_MAX_FILES]
    languages = set(map(_ecosystem_of, files))
    used = scope.project.shared[USED_HERE][::-1]
    fitting = [run for run in used if ecosystem(run.check) in (None, *languages)]
    if fitting:
        return Offer(max(fitting, key=lambda run: _fit(run, root, files)).command, True)
    if own := scope.config.check_commands:
        return Offer(own[0], False)
    for path in files:
        rows = [row for row in _DEFINED if row.ecosystem in (None, _ecosystem_of(path))]
        if command := next(_defined_for(root, path, rows), None):
            return Offer(command, False)
    return Offer("", False) if used or any(_defined_for(root, files[0], _DEFINED)) else None


def _ecosystem_of(path: str) -> str:
    extension = path.rpartition(".")[2].lower()
    named = (name for name, extensions in _BY_EXTENSION.items() if extension in extensions.split())
    return next(named, family_of(path))


def _fit(run: CheckRun, root: Path, files: list[str]) -> tuple[bool, bool]:
    """One that takes in the files beats one held to other tests, and tests beat a linter."""
    held_to = places(run.check)
    full = [(root / path).as_posix() for path in files]
    reaches = any(f"{path}/".startswith(f"{place}/") for path in full for place in held_to)
    is_filtered = any(part.startswith("-") for part in run.scope)
    return reaches and not is_filtered, run.kind in ("test", "several")


def _defined_for(root: Path, path: str, rows: Sequence[_Defined]) -> Iterator[str]:
    """From the file's own folder up."""
    tree, folders = WorkTree(root), PurePosixPath(path).parents
    locks = (
        name for folder in folders for lock, name in _MANAGERS.items() if (root / folder / lock).exists()
    )
    manager = next(locks, "npm")
    for folder in map(str, folders):
        for row in rows:
            for name in (posixpath.normpath(f"{folder}/{name}") for name in row.files.split()):
                if (root / name).is_file() and (found := re.search(row.holding, tree.read(name) or "")):
                    command = row.command.format(*found.groups(), manager=manager)
                    yield command if folder == "." else f"cd {shlex.quote(folder)} && {command}"
