"""A secret file that would be read into the conversation."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from swarmhooks.calls.shell import secret_files
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import Command, is_known
from swarmhooks.calls.shell.searchers import SEARCHERS
from swarmhooks.calls.site import Site
from swarmhooks.calls.tool_names import family_of, fold
from swarmhooks.calls.touched import MAX_GLOB_LEVELS, MAX_GLOB_MATCHES
from swarmhooks.events import ToolCall
from swarmhooks.features.guard.finding import Finding

MAX_READ_BYTES = 1 << 16
_READING = re.compile(
    r"(?i)read|cat\b|view|grep|search|get.?file|file.?content|open.?file|head|tail|execute.?file"
)
_NAMES_ONLY = re.compile(r"(?i)(?:^|_)(?:ls|glob|list)|info|stat|exists")
_NO_LINES = (("outputmode", "files_with_matches"), ("outputmode", "count"), ("namesonly", "true"))
_JUST_MATCHES = re.compile(r"-[EFHhinrRsw]+|--(?:ignore-case|line-number)")
_SECRET_NAME = re.compile(r"(?i)key|token|secret|pass|pwd|auth|cred|private|salt|dsn|ur[il]")
_PLAIN_LINE = re.compile(r"(?:export )?\w+ ?= ?([\"']?)(?:[\d.:]{0,15}|[A-Za-z.-]{0,12})\1")


def check(spellings: Iterable[str], site: Site, sought: Callable[[str], str]) -> Iterator[Finding]:
    """`sought` gives the pattern whose lines alone are shown of a file, if there is one."""
    for spelled in spellings:
        for path in filter(secret_files.is_secret_file, _files(spelled)):
            if _holds_secret(path) and not _finds_no_secret(sought(spelled), path):
                yield Finding("read-secret", "ask", site.below_root(os.path.normpath(path)) or path)
                return


def sought_by(commands: Sequence[Command], spelled: str) -> str:
    patterns = []
    for command in commands:
        if any(one.spelled == spelled for one in command.files):
            flags = [word for word in command.args if word.startswith("-")]
            if command.program not in SEARCHERS or not all(map(_JUST_MATCHES.fullmatch, flags)):
                return ""
            patterns += Options(command.args).operands[:1]
    return "|".join(patterns)


def sought_by_tool(call: ToolCall) -> str:
    keys = {fold(str(key)) for key in call.arguments}
    is_plain = keys <= {"pattern", "path", "outputmode", "i", "n", "headlimit", "glob", "include"}
    return str(call.arguments.get("pattern", "")) if is_plain else ""


def _finds_no_secret(pattern: str, path: str) -> bool:
    """A search of an environment file for plain words, whose lines there hold only numbers and the like."""
    words = [word.strip("^()=\\").lower() for word in pattern.split("|")]
    if not all(re.fullmatch(r"\w{3,}", word) for word in words) or _SECRET_NAME.search(pattern):
        return False
    if "env" not in secret_files.words_of(os.path.basename(path)) or not is_known(path):
        return False
    if not os.path.isfile(path):
        return os.path.isdir(os.path.dirname(path)) and not os.path.lexists(path)
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_READ_BYTES)
    except OSError:
        return False
    lines = (line.strip() for line in text.replace("\0", "").splitlines())
    found = (line for line in lines if any(word in line.lower() for word in words))
    return len(text) < MAX_READ_BYTES and all(
        _PLAIN_LINE.fullmatch(line) and not _SECRET_NAME.search(line) for line in found
    )


def shows_lines(call: ToolCall) -> bool:
    """A tool that we do not know may only hand the file to a program."""
    if any((fold(str(key)), str(value).lower()) in _NO_LINES for key, value in call.arguments.items()):
        return False
    has_context = any(fold(str(key)) in ("a", "b", "c", "context") for key in call.arguments)
    if secret_files.seeks_plain_settings(str(call.arguments.get("pattern", ""))) and not has_context:
        return False
    own_name, family = call.name.rpartition("__")[2], family_of(call.name)
    reads = family in ("read", "search", "edit") or (family is None and _READING.search(own_name))
    return bool(reads) and not _NAMES_ONLY.search(own_name)


def _files(spelled: str) -> list[str]:
    """A wildcard stands for what it fits now. Where that is not seen, it stands for its plainest name."""
    if not re.search(r"[*?\[{]", spelled) or os.path.lexists(spelled):
        return [spelled]
    folder, name = os.path.split(spelled)
    if is_known(spelled) and "/**/" in spelled:
        levels = (spelled.replace("/**/", "/" + "*/" * depth, 1) for depth in range(MAX_GLOB_LEVELS))
        deep = (path for pattern in levels for path in glob.iglob(pattern, include_hidden=True))
        return list(islice(deep, MAX_GLOB_MATCHES))
    found = list(islice(glob.iglob(spelled), MAX_GLOB_MATCHES))
    is_aimed = not name.startswith("*") or folder.endswith("/.ssh")
    return found or ([os.path.join(folder, name.strip("*"))] if is_aimed else [])


def _holds_secret(path: str) -> bool:
    name = os.path.basename(path).lower()
    if os.path.isdir(path):  # A virtual environment is often called .env.
        return False
    sign = next((sign for endings, sign in secret_files.BY_CONTENT.items() if name.endswith(endings)), r"\S")
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                text = file.read(MAX_READ_BYTES).replace(b"\0", b"").decode(errors="replace")
            if name.endswith((".pem", ".key")) and "-----BEGIN" in text:
                return "PRIVATE KEY" in text
            return (name.endswith(".pem") and "key" in name) or re.search(sign, text) is not None
    except OSError:
        pass
    return "key" in name or not set(secret_files.words_of(name)).intersection(secret_files.PUBLIC_WORDS)
