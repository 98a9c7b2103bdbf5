"""The plan formats. A reader is imported only once one of its files is there."""

from fnmatch import fnmatchcase
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from swarmhooks.plan.model import Plan


class Folder(Protocol):
    """A reader's only way to the disk. It is asked again when a file that it looked at changes."""

    def text(self, path: str) -> str | None: ...


class Reader(Protocol):
    def read(self, path: str, folder: Folder) -> Plan | None:
        """The plan at `path`, or None to leave the file to the next reader."""


class Format(NamedTuple):
    reader: str
    places: tuple[str, ...] = ()
    """Where the tool keeps its plans."""
    reads: tuple[str, ...] = ("*",)


FORMATS = (
    Format("kiro", (".kiro/specs/*/tasks.md",), reads=("*.kiro/*.md",)),
    Format("swarm"),
    Format("checklist", ("specs/*/tasks.md", ".specify/specs/*/tasks.md", "openspec/changes/*/tasks.md")),
    Format("checklist", ("task_plan.md", ".planning/*/task_plan.md")),
)


def read_plan(path: str, folder: Folder) -> Plan | None:
    owners = (found for found in FORMATS if any(fnmatchcase(path, name) for name in found.reads))
    readers = (cast(Reader, import_module(f"{__name__}.{found.reader}")) for found in owners)
    return next(filter(None, (reader.read(path, folder) for reader in readers)), None)
