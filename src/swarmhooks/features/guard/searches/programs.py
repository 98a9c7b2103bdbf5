"""Searches by grep, rg, ag and ack."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import UNKNOWN, Command
from swarmhooks.calls.shell.searchers import ACK, AG, RG, SEARCHERS, TYPE_ENDINGS
from swarmhooks.calls.site import Site
from swarmhooks.errors import SwarmError
from swarmhooks.features.guard.searches.folders import Entry, Ignored, real, walk
from swarmhooks.features.guard.searches.model import Enters, Exclusion, Spot
from swarmhooks.text.globs import alternatives, matcher

_PLAIN_REGEX = re.compile(r"(?:\\\.|[\w/.|$^-]|\([\w|]+\)){1,100}")


class ProgramSearch:
    excludes_folders = True

    def __init__(self, command: Command, site: Site) -> None:
        self._command, self._site = command, site
        self._kind = kind = SEARCHERS[command.program]
        self._options = options = Options(command.args, kind.valued)
        self._flags = {name for name, _ in options.given}
        if len(options.values("-u", "--unrestricted")) > 1:
            self._flags.add("-uu")
        self.shows_lines = not self._has(kind.no_lines)
        self.recurses = self._has(kind.recurses_with) or "recurse" in options.values("-d", "--directories")
        self._places = options.operands[not self._has(kind.no_pattern) :]
        # Only grep searches the folder although it has input.
        if not self._places and self.recurses and not (command.input and kind.recurses_with is None):
            self._places = ["."]
        unread = {".gitignore"} if self._has(kind.unignores_git_with) else set()
        names = [name for name in kind.ignore_files.split() if name not in unread]
        self._ignored = Ignored([] if self._has(kind.unignores_with) else names, site)

    def files(self, enters: Enters, matters: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        follows = self._has(self._kind.follows_with)
        return walk(self._places, self._command.cwd, self.admits, enters, matters, follows=follows)

    def without(self, spots: Sequence[Spot]) -> Exclusion | None:
        words = list(dict.fromkeys(map(self._option, spots)))
        return Exclusion("options", shlex.join(words), self._given(words))

    def admits(self, entry: Entry) -> bool:
        if self._kind not in (RG, AG, ACK):
            return (self.recurses or not entry.is_folder) and self._grep_admits(entry)
        if entry.depth == 0:
            return True
        if any(
            limit.isdecimal() and entry.depth > int(limit[:9]) for limit in self._values(self._kind.depth)
        ):
            return False
        chosen = self._by_globs(entry) if self._kind is RG else self._by_names(entry)
        if chosen is not None:
            return chosen
        typed = None if entry.is_folder else self._by_type(entry.name.lower())
        is_hidden = entry.name.startswith(".") and not self._has(self._kind.hidden_with)
        if typed is False or (is_hidden and not (typed and self._kind is RG)):
            return False
        return entry not in self._ignored

    def _has(self, names: str | None) -> bool:
        return names is None or not self._flags.isdisjoint(names.split())

    def _values(self, names: str) -> list[str]:
        return self._options.values(*names.split())

    def _given(self, words: Sequence[str]) -> ProgramSearch:
        argv = self._command.argv
        end = argv.index("--") if "--" in argv else len(argv)
        return type(self)(self._command._replace(argv=(*argv[:end], *words, *argv[end:])), self._site)

    def _option(self, spot: Spot) -> str:
        form = self._kind.leave_out_folder if spot.is_folder else self._kind.leave_out_file
        if self._kind is ACK:  # It takes no wildcards.
            return form.format(os.path.basename(spot.path))
        below = spot.below_place
        return form.format(f"**/{below}" if self._kind is RG and "/" in below else spot.name)

    def _grep_admits(self, entry: Entry) -> bool:
        """The last option that fits decides. Where none does, a first --include leaves the file out."""
        names = (entry.name, entry.spelled) if entry.depth == 0 else (entry.name,)
        if entry.is_folder:
            globs = (glob.rstrip("/") for glob in self._values("--exclude-dir"))
            return entry.spelled == "." or not any(
                fnmatchcase(name, glob) for glob in globs for name in names
            )
        given = [pair for pair in self._options.given if pair[0] in ("--include", "--exclude")]
        for option, glob in reversed(given):
            if any(fnmatchcase(name, _widest(glob, option == "--include")) for name in names):
                return option == "--include"
        return not given or given[0][0] == "--exclude"

    def _by_globs(self, entry: Entry) -> bool | None:
        """The last glob that fits decides, and outranks what is hidden or ignored."""
        globs = [pair for pair in self._options.given if pair[0] in ("-g", "--glob", "--iglob")]
        if not globs:
            return None
        for option, glob in reversed(globs):
            wanted = not glob.startswith("!")
            folds = option == "--iglob" or "--glob-case-insensitive" in self._flags
            pattern = _widest(glob.removeprefix("!"), wanted)
            if any(_fits(pattern, name, entry.is_folder, folds) for name in self._glob_names(entry)):
                return wanted
        return None if entry.is_folder or all(glob.startswith("!") for _, glob in globs) else False

    def _glob_names(self, entry: Entry) -> list[str]:
        return [entry.spelled.removeprefix(real(self._command.cwd) + "/").removeprefix("./")]

    def _by_names(self, entry: Entry) -> bool | None:
        globs = self._values("--ignore --ignore-dir" if self._kind is AG else "")
        if entry.is_folder:
            globs += self._values("--ignore-dir --ignore-directory")
        else:
            kinds = (value.partition(":") for value in self._values("--ignore-file"))
            globs += ({"is": name, "ext": f"*.{name}"}.get(kind, "") for kind, _, name in kinds)
            for regex in filter(_PLAIN_REGEX.fullmatch, self._values("-G --file-search-regex")):
                if not re.search(regex, entry.spelled, re.I):
                    return False
        names = (entry.name, entry.spelled.removeprefix("./"))
        return False if any(fnmatchcase(name, glob.rstrip("/")) for glob in globs for name in names) else None

    def _by_type(self, name: str) -> bool | None:
        if any(name.endswith(TYPE_ENDINGS.get(kind, ())) for kind in self._values(self._kind.not_types)):
            return False
        wanted = self._values(self._kind.types)
        wanted += (flag[2:] for flag in self._flags if flag[2:] in TYPE_ENDINGS and self._kind is not RG)
        if not wanted or "--type-add" in self._flags or not all(kind in TYPE_ENDINGS for kind in wanted):
            return None
        return any(name.endswith(TYPE_ENDINGS[kind]) for kind in wanted)


def _widest(glob: str, wanted: bool) -> str:
    """Unknown text may select anything, and may exclude nothing."""
    return glob.replace(UNKNOWN, "*") if wanted else glob


def _fits(glob: str, path: str, is_folder: bool, folds: bool) -> bool:
    glob, path = (glob.lower(), path.lower()) if folds else (glob, path)
    try:
        # To rg `folder/**` is what the folder holds, and a glob with no slash is about the last name alone.
        return any(
            matcher((one,), glob)(
                (path if "/" in one.rstrip("/") else os.path.basename(path)) + "/" * is_folder
            )
            for one in alternatives(glob)
            if not (is_folder and one.endswith("/**") and not matcher((one,), glob)(path))
        )
    except SwarmError:
        return False
