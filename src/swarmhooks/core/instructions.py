"""The files of instructions that hosts load by themselves, so that we never say their content again."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.core.scope import Scope
from swarmhooks.errors import SwarmError

FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "GEMINI.md",
    "QWEN.md",
    ".github/copilot-instructions.md",
)
_MAX_BYTES = 256 * 1024
_MAX_FILES = 20
# Fewer words stand side by side in a long file by chance.
_FEWEST_WORDS = 3


class Instructions(NamedTuple):
    text: str
    words: str
    imports: tuple[str, ...]


def instructions(project: Project, files: Sequence[str] = FILES) -> Iterator[tuple[str, Instructions]]:
    """Each file with its path, and those that it takes in with `@path`."""
    paths = list(files)
    for path in paths:
        found = None
        with suppress(SwarmError):
            found = project.files.load(project.find(path), _parse, max_bytes=_MAX_BYTES)
        if found:
            yield path, found
            folder = path[: path.rfind("/") + 1]
            for named in found.imports:
                if len(paths) < _MAX_FILES and (one := project.relative(folder + named)) and one not in paths:
                    paths.append(one)


def loaded_words(scope: Scope) -> str:
    """Of the files that this agent's host loads, or of all where that is not known."""
    return "\n".join(found.words for _, found in instructions(scope.project, scope.channel.loads or FILES))


def is_among(text: str, words: str) -> bool:
    """Whether `words` has the text, whatever its case, markup and punctuation."""
    wanted = bare_words(text) if words else ""
    return (wanted.count(" ") > _FEWEST_WORDS or not wanted.isascii()) and wanted in words


def bare_words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def _parse(text: str) -> Instructions:
    imports = re.findall(r"(?<!\S)@([\w./-]{1,200}\.(?:md|txt))\b", text)
    return Instructions(text, bare_words(text), tuple(imports[:_MAX_FILES]))
