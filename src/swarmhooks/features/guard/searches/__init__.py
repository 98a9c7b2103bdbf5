"""Searches that would show lines of a file that is denied for reading, and what would leave it out."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from swarmhooks.calls.shell.file_use import prints_files
from swarmhooks.calls.shell.git import Git, read_git
from swarmhooks.calls.shell.script import UNKNOWN, Access, Command, Script, joined
from swarmhooks.calls.shell.searchers import SEARCHERS
from swarmhooks.calls.shell.syntax import TooComplex
from swarmhooks.calls.site import Site
from swarmhooks.calls.tool_names import family_of
from swarmhooks.events import ToolCall
from swarmhooks.features.guard.finding import Finding
from swarmhooks.features.guard.searches.folders import Entry, real
from swarmhooks.features.guard.searches.git import SUBCOMMANDS, GitSearch
from swarmhooks.features.guard.searches.listings import ChildItemSearch, FindSearch
from swarmhooks.features.guard.searches.model import Search, Spot
from swarmhooks.features.guard.searches.programs import ProgramSearch
from swarmhooks.features.guard.searches.protected import Protected
from swarmhooks.features.guard.searches.tools import ToolSearch
from swarmhooks.features.guard.settings import PathRule

MAX_SEARCHES = 50
MAX_EXCLUSIONS = 20


class _Shown(NamedTuple):
    """The lines of this search's files reach the agent, through `reader` if that is another command."""

    search: Search
    reader: Search | None = None


class Searches:
    """Those of one call."""

    def __init__(self, call: ToolCall, scripts: Sequence[Script], site: Site) -> None:
        self._site = site
        self._shown: list[_Shown] = []
        self._searched: set[Access] = set()
        self._opened: set[Access] = set()
        if call.command is None and family_of(call.name) == "search":
            search = ToolSearch.of(call, site)
            self._shown += [_Shown(search)] if search.shows_lines else []
            self._searched.update(filter(_is_many, (Access(path, "read", True) for path in call.reads)))
        for script in scripts:
            self._read(script.commands)

    def answers_for(self, access: Access) -> bool:
        """Only searches touch it, so what they would reach counts, and not all that it holds."""
        return access in self._searched and access not in self._opened

    def check(self, rules: Sequence[PathRule]) -> Iterator[Finding]:
        if not (self._shown or self._searched):
            return
        protected = Protected(rules, self._site)
        for folder in sorted(real(access.spelled) for access in self._searched):
            if os.path.isdir(folder) and (rule := protected.rule_for(f"{folder}/{UNKNOWN}")):
                yield Finding("protected-path", "deny", self._name(folder), rule.reason)
        try:
            for shown in self._shown[:MAX_SEARCHES]:
                yield from self._check(shown, protected)
            if len(self._shown) > MAX_SEARCHES:
                raise TooComplex(f"more than {MAX_SEARCHES} searches")
        except TooComplex as limit:
            yield Finding("unanalysable", "ask", "", str(limit))

    def _read(self, commands: Sequence[Command]) -> None:
        listed: dict[str, Search] = {}
        gits: list[Git] = []
        for command in commands:
            search = self._search(command, gits)
            reads = [access for access in command.files if access.mode in ("read", "mention")]
            shows = not command.muted and (search.shows_lines if search else prints_files(command))
            fed = [access for access in reads if access.spelled in listed and (search or shows)]
            if shows:
                deep = isinstance(search, ProgramSearch) and search.recurses
                for lister in dict.fromkeys(listed[access.spelled] for access in fed):
                    handed = lister.deeply() if deep and isinstance(lister, FindSearch) else lister
                    self._shown.append(_Shown(handed, search))
            spreads = search and (not isinstance(search, ProgramSearch) or search.recurses)
            if search and spreads and shows and not (fed and len(fed) == len(reads)):
                self._shown.append(_Shown(search))
            for access in reads:
                is_searched = access in fed or (spreads and _is_many(access))
                (self._searched if is_searched else self._opened).add(access)
            if search and not search.shows_lines:
                # Names that were only passed on, as by `xargs grep -l`, stay their first lister's.
                source = listed[fed[0].spelled] if fed else search
                names = (joined(command.cwd, name) for name in command.lists if name != UNKNOWN)
                listed |= dict.fromkeys(names, source)

    def _search(self, command: Command, gits: list[Git]) -> Search | None:
        if command.program == "find":
            return FindSearch(command)
        if command.wraps:
            return None
        if command.program in SEARCHERS:
            return ProgramSearch(command, self._site)
        if command.program == "ls" and any("/**/" in word for word in command.args):
            return ChildItemSearch(command)
        if git := read_git(command):
            if git.subcommand in ("add", "commit"):
                gits.append(git)
            compares_folders = git.subcommand == "diff" and "--no-index" in git.args
            if git.subcommand in SUBCOMMANDS and not compares_folders:
                return GitSearch(git, self._site, gits[-5:])
        return None

    def _check(self, shown: _Shown, protected: Protected) -> Iterator[Finding]:
        spots, rule = _reached(shown, protected)
        if not rule:
            return
        exclusion = shown.search.without(spots) if len(spots) <= MAX_EXCLUSIONS else None
        if exclusion and _reached(shown._replace(search=exclusion.search), protected)[0]:
            exclusion = None
        way_out = (exclusion.form, exclusion.text) if exclusion else ("", "")
        yield Finding("protected-path", "deny", self._name(spots[0].path), rule.reason, way_out)

    def _name(self, path: str) -> str:
        return self._site.below_root(path) or path


def _is_many(access: Access) -> bool:
    return os.path.isdir(access.spelled) or any(mark in access.spelled for mark in "*?[{")


def _reached(shown: _Shown, protected: Protected) -> tuple[list[Spot], PathRule | None]:
    """With the rule for the first of them."""
    spots: dict[tuple[str, str], Spot] = {}
    folders: tuple[str, ...] = ()
    rule = None

    def matters(path: str) -> bool:
        if path.startswith(folders) or not protected.rule_for(path):
            return False
        return not isinstance(shown.reader, ProgramSearch) or shown.reader.admits(Entry(path, path, False, 0))

    def enters(folder: str) -> bool:
        return not f"{folder}/".startswith(folders) and protected.may_be_in(folder)

    for place, path in shown.search.files(enters, matters):
        rule = rule or protected.rule_for(path)
        spot = protected.spot(place, path, folders=shown.search.excludes_folders)
        spots.setdefault((spot.pattern, "" if spot.pattern else spot.path), spot)
        folders += (f"{spot.path}/",) if spot.is_folder else ()
        if len(spots) > MAX_EXCLUSIONS:
            break
    return list(spots.values()), rule
