"""What every kind of search answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

Enters = Callable[[str], bool]
"""Whether a folder may hold a file that matters."""


class Spot(NamedTuple):
    """A file or a whole folder to leave out."""

    path: str
    place: str
    """Where the search that finds it starts."""
    is_folder: bool = False
    pattern: str = ""
    """A wildcard for its name that only fits protected files."""

    @property
    def name(self) -> str:
        return self.pattern or escaped(self.path.rpartition("/")[2])

    @property
    def below_place(self) -> str:
        return self.pattern or escaped(self.path.removeprefix(self.place.rstrip("/") + "/"))


class Exclusion(NamedTuple):
    form: str
    """How it is given. The prompts have a sentence for each form."""
    text: str
    search: Search
    """The search once it is given."""


class Search(Protocol):
    @property
    def shows_lines(self) -> bool: ...

    @property
    def excludes_folders(self) -> bool: ...

    def files(self, enters: Enters, matters: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        """The files that matter and that it would open, each after the place that it is found from."""

    def without(self, spots: Sequence[Spot]) -> Exclusion | None: ...


def escaped(name: str) -> str:
    """A wildcard for the name that every program reads alike."""
    return "".join("?" if character in "*[]{},\\ " else character for character in name)
