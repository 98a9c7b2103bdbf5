"""`find` and Get-ChildItem, whose files another command may go on to show."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import dropwhile, takewhile

from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import UNKNOWN, Command
from swarmhooks.calls.shell.syntax import check_nesting
from swarmhooks.features.guard.searches.folders import Entry, walk
from swarmhooks.features.guard.searches.model import Enters, Exclusion, Spot

_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_ACTIONS = (*_RUNS, "-print", "-print0", "-printf")
_TRUE = ("-true", "-depth", "-xdev", "-mount", "-follow")
_BARE = ("-empty", "-readable", "-writable", "-executable", "-nouser", "-nogroup", "-ls", "-delete", "-quit")
_EITHER = frozenset((True, False))


class FindSearch:
    shows_lines = False
    excludes_folders = True

    def __init__(self, command: Command, *, deep: bool = False) -> None:
        """`deep`: what it finds goes to a recursive search, so a folder stands for all that it holds."""
        self._command, self._deep = command, deep
        self._whole: set[str] = set()
        args = list(dropwhile(lambda word: word in ("-H", "-L", "-P"), command.args))
        self._starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), args))
        self._tests = args[len(self._starts) :]

    def files(self, enters: Enters, matters: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        follows = "-L" in self._command.args[:1]
        return walk(self._starts or ["."], self._command.cwd, self._admits, enters, matters, follows=follows)

    def without(self, spots: Sequence[Spot]) -> Exclusion | None:
        tests = dict.fromkeys(
            ("-path", f"*/{spot.below_place}/*") if spot.is_folder else ("-name", spot.name) for spot in spots
        )
        words = [word for test in tests for word in ("-not", *test)]
        argv = self._command.argv
        end = next((at for at, word in enumerate(argv) if word in _ACTIONS), len(argv))
        narrowed = self._command._replace(argv=(*argv[:end], *words, *argv[end:]))
        return Exclusion("find", shlex.join(words), FindSearch(narrowed, deep=self._deep))

    def deeply(self) -> FindSearch:
        return FindSearch(self._command, deep=True)

    def _admits(self, entry: Entry) -> bool:
        trial = _Trial(self._tests, entry)
        passes = True in trial.alternatives(may=True, must=True)
        acts = trial.acted if any(word in _ACTIONS for word in self._tests) else passes
        found = (acts and entry.depth >= trial.shallowest) or os.path.dirname(entry.path) in self._whole
        if entry.is_folder and found and self._deep:
            self._whole.add(entry.path)
            return True
        return not trial.pruned and entry.depth < trial.deepest if entry.is_folder else found


class _Trial:
    """Puts one entry to find's expression. A test that we cannot make may go either way.

    `may` and `must` say whether find can get this far in the expression, and whether it is sure to.
    """

    def __init__(self, words: Sequence[str], entry: Entry) -> None:
        self._words, self._entry, self._nesting = list(reversed(words)), entry, 0
        self.acted = self.pruned = False
        self.shallowest, self.deepest = 0, 10**9

    def alternatives(self, may: bool, must: bool) -> frozenset[bool]:
        results = self._all(may, must)
        while self._words[-1:] in (["-o"], ["-or"]):
            self._words.pop()
            other = self._all(may and False in results, must and True not in results)
            results = frozenset(left or right for left in results for right in other)
        return results

    def _all(self, may: bool, must: bool) -> frozenset[bool]:
        results = frozenset([True])
        while self._words and self._words[-1] not in ("-o", "-or", ")"):
            other = self._one(may and True in results, must and False not in results)
            results = frozenset(left and right for left in results for right in other)
        return results

    def _one(self, may: bool, must: bool) -> frozenset[bool]:
        word = self._next()
        if word in ("!", "-not", "("):
            self._nesting += 1
            check_nesting(self._nesting)
            results = self.alternatives(may, must) if word == "(" else self._one(may, must)
            self._nesting -= 1
            if word == "(":
                self._next()
            return results if word == "(" else frozenset(not result for result in results)
        self.acted |= may and word in _ACTIONS
        self.pruned |= must and word == "-prune"
        result = self._test(word)
        return _EITHER if result is None else frozenset([result])

    def _test(self, word: str) -> bool | None:
        if word in (*_TRUE, "-a", "-and", "-prune", "-print", "-print0"):
            return True
        if word in _RUNS:
            while self._words and self._next() not in (";", "+"):
                pass
            return None
        value = UNKNOWN if word in _BARE else self._next()
        if UNKNOWN in value:
            return None
        match word:
            case "-name" | "-iname" | "-path" | "-ipath" | "-wholename":
                text = self._entry.name if word in ("-name", "-iname") else self._entry.spelled
                return (
                    fnmatchcase(text.lower(), value.lower()) if word[1] == "i" else fnmatchcase(text, value)
                )
            case "-type":
                return ("d" if self._entry.is_folder else "f") in value
            case "-maxdepth" if value.isdecimal():
                self.deepest = int(value[:9])
                return True
            case "-mindepth" if value.isdecimal():
                self.shallowest = int(value[:9])
                return True
        return None

    def _next(self) -> str:
        return self._words.pop() if self._words else ""


class ChildItemSearch:
    """Get-ChildItem, restated as `ls PLACE/**/NAME`. Its -Exclude looks at a file's own name only."""

    shows_lines = False
    excludes_folders = False

    def __init__(self, command: Command) -> None:
        self._command, self._options = command, Options(command.args)

    def files(self, enters: Enters, matters: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        for operand in self._options.operands:
            place, _, name = operand.replace("\\", "/").rpartition("/**/")
            names = [name]
            if "*" in os.path.basename(place):
                place, names = os.path.dirname(place) or ".", [name, os.path.basename(place)]
            yield from walk([place], self._command.cwd, self._admitting(names), enters, matters)

    def without(self, spots: Sequence[Spot]) -> Exclusion | None:
        names = list(dict.fromkeys([*self._options.values("--ignore"), *(spot.name for spot in spots)]))
        argv = (*self._command.argv, *(f"--ignore={name}" for name in names))
        quoted = ",".join("'" + name.replace("'", "''") + "'" for name in names)
        return Exclusion("cmdlet", f"-Exclude {quoted}", ChildItemSearch(self._command._replace(argv=argv)))

    def _admitting(self, wanted: Sequence[str]) -> Callable[[Entry], bool]:
        def admits(entry: Entry) -> bool:
            if entry.is_folder:
                return entry.depth == 0 or self._options.has("-R")
            name = entry.name.lower()
            return all(fnmatchcase(name, glob.lower().replace(UNKNOWN, "*")) for glob in wanted) and not any(
                fnmatchcase(name, glob.lower()) for glob in self._options.values("--ignore")
            )

        return admits
