"""The hosts' search tools, which all run rg or act like it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from swarmhooks.calls import tool_names as keys
from swarmhooks.calls.shell.script import Command
from swarmhooks.calls.site import Site
from swarmhooks.calls.tools import Arguments
from swarmhooks.events import ToolCall
from swarmhooks.features.guard.searches.folders import Entry
from swarmhooks.features.guard.searches.model import Exclusion, Spot
from swarmhooks.features.guard.searches.programs import ProgramSearch

# An argument and its value, as an option of rg. Tools of one name differ in what they show by default.
_OPTIONS = {
    ("outputmode", "files_with_matches"): "-l",
    ("outputmode", "count"): "-c",
    ("namesonly", "true"): "-l",
    ("noignore", "true"): "--no-ignore",
    ("includeignoredfiles", "true"): "--no-ignore",
}
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^\s,])+")


class ToolSearch(ProgramSearch):
    @classmethod
    def of(cls, call: ToolCall, site: Site) -> ToolSearch:
        given = Arguments(call.arguments, call.cwd)
        words = [
            flag for (key, value), flag in _OPTIONS.items() if str(given.values.get(key)).lower() == value
        ]
        words += (f"--type={kind}" for kind in given.items(["type"]) if kind)
        words += (f"--glob={glob}" for text in given.items(keys.FILTER) for glob in _GLOB.findall(str(text)))
        places = given.paths(keys.FOLDER + keys.PATH)
        return cls(Command(("rg", "--hidden", *words, "--", "", *places), call.cwd), site)

    def without(self, spots: Sequence[Spot]) -> Exclusion | None:
        """Most tools take one glob, so one that already selects files cannot also exclude."""
        given = self._values("--glob")
        if not all(glob.startswith("!") for glob in given):
            return None
        globs = [glob for glob in given if "{" not in glob] + [self._option(spot) for spot in spots]
        names = list(dict.fromkeys(glob.partition("!")[2] for glob in globs))
        if len(names) > 1:  # Within braces, rg cannot tell which of them is a bare name.
            names = [name.removeprefix("**/").lstrip("/") for name in names]
        glob = f"!{names[0]}" if len(names) == 1 else f"!**/{{{','.join(names)}}}"
        argv = tuple(word for word in self._command.argv if not word.startswith("--glob="))
        bare = ToolSearch(self._command._replace(argv=argv), self._site)
        return Exclusion("glob", glob, bare._given([f"--glob={glob}"]))

    def _glob_names(self, entry: Entry) -> list[str]:
        """Some hosts start rg in the folder that is searched."""
        return [*super()._glob_names(entry), "/".join(entry.spelled.split("/")[-entry.depth :])]
