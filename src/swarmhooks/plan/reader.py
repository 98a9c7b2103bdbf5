"""What the reader of a plan format offers. Only `read` has no default."""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from typing import NamedTuple, Protocol

from swarmhooks.errors import SwarmError
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Plan
from swarmhooks.plan.names import date_in, plan_name, slug


class Why(StrEnum):
    """Why a plan was chosen."""

    NAMED = "named"
    ONLY = "only"
    VARIABLE = "variable"
    POINTER = "pointer"
    BRANCH = "branch"
    DATE = "date"
    HISTORY = "history"
    BEGUN = "begun"
    UNFINISHED = "unfinished"
    FILE_TIME = "file-time"
    FINISHED = "finished"
    USUAL = "usual"
    UNDECIDED = "undecided"


class Rule(Enum):
    """How a tool chooses among its plans when neither a pointer nor the branch does."""

    NEWEST = auto()
    NEWEST_OR_SAVED_LAST = auto()
    ASKS = auto()
    ASKS_AND_ARCHIVES = auto()
    """The tool files old plans away, so one that is still there is no leftover."""
    COPIES = auto()
    """The files are one plan, kept in the places of several versions."""


class Pointer(NamedTuple):
    plan: str
    source: str
    """The file or variable that names the plan."""
    why: Why = Why.POINTER


class Reader(Protocol):
    rule: Rule = Rule.NEWEST
    counts_prose: bool = False
    """Whether a file without tasks can be the plan beside others that have some."""

    def read(self, path: str, folder: Folder) -> Plan | None:
        """The plan at `path`, or None to leave the file to the next reader."""

    def find(self, matches: list[str], folder: Folder) -> list[str]:
        """The plans, given the files that are in the tool's places."""
        return matches

    def pointer(self, plans: list[str], folder: Folder, env: Mapping[str, str]) -> Pointer | None:
        """The plan that the tool has on record. `env` holds the variables that the format lists."""
        return None

    def on_branch(self, plans: list[str], branch: str, folder: Folder) -> list[str]:
        """The plans that the branch names."""
        name = slug(branch.rpartition("/")[2])
        return [plan for plan in plans if name and slug(plan_name(plan)) == name]

    def date(self, path: str, folder: Folder) -> str:
        """Digits that are greater for a later plan, or nothing."""
        return date_in(plan_name(path))


def unknown_format(path: str) -> SwarmError:
    return SwarmError(f"{path} is not in a plan format that swarmhooks reads")
