"""The files that guard.paths denies for reading, put so that a walk can skip the rest quickly."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from swarmhooks.calls import covering
from swarmhooks.calls.shell.script import UNKNOWN
from swarmhooks.calls.site import Site
from swarmhooks.features.guard.searches.folders import real
from swarmhooks.features.guard.searches.model import Spot
from swarmhooks.features.guard.settings import PathRule
from swarmhooks.text.globs import alternatives

_WILD = re.compile(r"\[[^\]]*\]|[*?/]")


class Protected:
    def __init__(self, rules: Sequence[PathRule], site: Site) -> None:
        self._site = site
        self._globs: list[tuple[str, PathRule]] = []
        self._bases: list[str] = []
        self._clues: list[str] = []
        """Every protected path holds one of these."""
        for rule in rules:
            for glob in alternatives(rule.glob):
                self._add(covering.plain_glob(glob, site), rule)

    def _add(self, glob: str, rule: PathRule) -> None:
        self._globs.append((glob, rule))
        self._clues.append(max(_WILD.split(glob.casefold()), key=len))
        fixed = covering.fixed_part(glob)
        for root in self._site.roots:
            self._bases.append(real(f"{root}/{fixed}" if "/" in glob.rstrip("/") else root).casefold())
            if os.path.islink(f"{root}/{fixed}"):
                self._clues.append(real(f"{root}/{fixed}").casefold())
        if glob.startswith("/") or glob[1:3] == ":/":
            self._bases.append(real(f"/{fixed}" if glob[0] == "/" else fixed).casefold())

    def may_be_in(self, folder: str) -> bool:
        inside = folder.casefold().rstrip("/") + "/"
        return any(inside.startswith(base + "/") or f"{base}/".startswith(inside) for base in self._bases)

    def rule_for(self, path: str) -> PathRule | None:
        folded = path.casefold()
        if not any(clue in folded for clue in self._clues):
            return None
        return next(
            (rule for glob, rule in self._globs if covering.covers(glob, path, False, self._site)), None
        )

    def spot(self, place: str, path: str, *, folders: bool) -> Spot:
        """The most that can be left out with this file, while nothing else is."""
        names = path.removeprefix(place.rstrip("/") + "/").split("/")
        for depth in range(1, len(names) if folders and path != place else 0):
            folder = "/".join([place.rstrip("/"), *names[:depth]])
            if self.rule_for(f"{folder}/{UNKNOWN}"):
                return Spot(folder, place, is_folder=True)
        anywhere = (glob.removeprefix("**/") for glob, _ in self._globs)
        wild = (glob for glob in anywhere if "*" in glob and fnmatchcase(names[-1], glob))
        return Spot(path, place, pattern=next(wild, ""))
