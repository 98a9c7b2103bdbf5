"""What the analysis finds in a shell command. Values are text, with a mark where the text is not known."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from swarmhooks.calls.paths import absolute, with_drive

UNKNOWN = "\x01"
SECRET = "\x02"
"""Unknown text that is a credential. It travels through variables and pipes like any other text."""
PRIVATE = "\x07"
"""Lines of a secret file, such as `.env`. They travel too, but may be written to another file."""
CONTAINER = f"{UNKNOWN}container"
"""Stands before each path in a container, so that none is taken for a file of this machine."""
DISKS = tuple(
    f"/dev/{kind}" for kind in "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ vg nbd ada da".split()
)

_MARKS = re.compile(f"[{UNKNOWN}{SECRET}{PRIVATE}]")
_ROOTED = re.compile(f"[/{UNKNOWN}{SECRET}]|[A-Za-z]:/|file:")
_EXTENSION = re.compile(r"\.(exe|cmd|bat)$")


def is_known(text: str) -> bool:
    return not _MARKS.search(text)


def shown(text: str) -> str:
    return _MARKS.sub("...", text)


def program_name(word: str) -> str:
    return _EXTENSION.sub("", word.replace("\\", "/").rpartition("/")[2].lower())


def joined(cwd: str, path: str) -> str:
    """Keeps `..`, whose meaning depends on the links before it."""
    path = with_drive(path, cwd).replace("\\", "/").replace("\0", UNKNOWN)
    return path if _ROOTED.match(path) else f"{cwd.rstrip('/')}/{path}"


class Access(NamedTuple):
    spelled: str
    """The working folder joined with the operand. It may hold `..`, wildcards and unknown text."""
    mode: Literal["read", "write", "delete", "mention"]
    """`mention` is an operand of a program that we do not know."""
    tree: bool = False
    """Everything below the path is touched too."""

    @property
    def path(self) -> str:
        return absolute(self.spelled, "")


class Command(NamedTuple):
    """One simple command. It has no `argv` when it only stands for redirects."""

    argv: tuple[str, ...]
    cwd: str
    variables: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    """What the script itself has assigned, each name with its possible values."""
    files: tuple[Access, ...] = ()
    wraps: bool = False
    """It only starts other commands, which are listed too."""
    muted: bool = False
    """What it prints is thrown away or only counted."""
    lists: tuple[str, ...] = ()
    """What stands for the file names that it prints or hands on."""
    input: str = ""
    """What a pipe or a heredoc gives it."""
    in_container: bool = False

    @property
    def program(self) -> str:
        return program_name(self.argv[0]) if self.argv else ""

    @property
    def args(self) -> tuple[str, ...]:
        return self.argv[1:]

    @property
    def text(self) -> str:
        return shlex.join(map(shown, self.argv))


class Script(NamedTuple):
    commands: tuple[Command, ...] = ()
    leak: str | None = None
    """The command that puts a credential in the output or a file."""
    unparsed: tuple[str, ...] = ()
    refusal: str | None = None
    """The limit that stopped the analysis."""
    shown: tuple[str, ...] = ()
    """The files that may be secret, where lines of one reach the output."""

    @property
    def files(self) -> tuple[Access, ...]:
        found = (access for command in self.commands for access in command.files)
        return tuple(access for access in found if not access.spelled.startswith("/dev/fd/"))

    @property
    def reads(self) -> tuple[str, ...]:
        return self._known("read")

    @property
    def writes(self) -> tuple[str, ...]:
        return self._known("write", "delete")

    def _known(self, *modes: str) -> tuple[str, ...]:
        found = (access.path for access in self.files if access.mode in modes and is_known(access.spelled))
        return tuple(dict.fromkeys(found))
