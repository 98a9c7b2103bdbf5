"""Whether one check takes in all that another checks, so that its result is the other's too."""

from __future__ import annotations

import posixpath
import re

from swarmhooks.calls import check_table as table
from swarmhooks.calls.checks import Check, words_of

_ECOSYSTEM = {program: name for name, programs in table.ECOSYSTEMS.items() for program in programs.split()}
_RUNNERS = {program for runner in table.RUNNERS for program in runner.programs.split()}
_GENERAL = {*" ".join(table.SCRIPT_WORDS.values()).split(), *table.SAYS_NOTHING.split()}
_APART = frozenset(table.SUITES_APART.split())


def covers(wide: Check, narrow: Check) -> bool:
    return _same_work(wide, narrow) and _reaches(wide, narrow)


def ecosystem(check: Check) -> str | None:
    """None for what may run anything, such as `make`."""
    return _ECOSYSTEM.get(check.tool.partition(" ")[0])


def places(check: Check) -> list[str]:
    """The files and folders it is held to, absolute."""
    folder = next((value for name, value in _options(check) if name in table.NAMES_A_FOLDER.split()), "")
    base = posixpath.join(check.cwd, folder)
    named = [part.removesuffix("...") for part in check.scope if not part.startswith("-")]
    return [posixpath.normpath(posixpath.join(base, part)) for part in named or [""]]


def _same_work(wide: Check, narrow: Check) -> bool:
    if wide.tool == narrow.tool:
        return True
    ours, theirs = ecosystem(wide), ecosystem(narrow)
    if ours and theirs and ours != theirs:
        return False
    if ours == theirs and ours in table.COMPILED.split() and narrow.kind in ("build", "types"):
        return wide.kind != "lint" or wide.tool in table.COMPILING_LINTERS
    if not (_is_script(wide) or _is_script(narrow)):
        return False
    if wide.kind != narrow.kind and narrow.kind not in table.TAKES_IN.get(wide.kind, "").split():
        return False
    own, other = _qualifiers(wide), _qualifiers(narrow)
    return own <= other and own & _APART == other & _APART


def _is_script(check: Check) -> bool:
    program = check.tool.partition(" ")[0]
    return program in _RUNNERS or program.endswith((".sh", ".bash", ".ps1"))


def _qualifiers(check: Check) -> set[str]:
    """What sets `test:e2e` or `lint:css` apart from plain `test` or `lint`."""
    program, _, name = check.tool.partition(" ")
    words = words_of(name or program) if _is_script(check) else set()
    if {program, *words} & set(table.BROWSER_TESTS.split()):
        words.add("e2e")
    return words - (_GENERAL - _APART)


def _reaches(wide: Check, narrow: Check) -> bool:
    had = _filters(narrow)
    for name, value in _filters(wide):
        if not any(_selects(name, value, other) for option, other in had if option == name):
            return False
    ours, theirs = _packages(wide), _packages(narrow)
    if not ours and all(_is_within(place, places(wide)) for place in places(narrow)):
        return True
    # A package is asked for by its name from anywhere in the workspace, or by going to its folder.
    if ours and theirs:
        same = theirs <= ours
    elif ours:
        same = all(not ours.isdisjoint(place.split("/")) for place in places(narrow))
    else:
        same = theirs == {posixpath.basename(wide.cwd)}
    named, others = _named(wide), _named(narrow)
    return same and (not named or (bool(others) and others <= named))


def _is_within(place: str, roots: list[str]) -> bool:
    return any(re.match(rf"{re.escape(root)}($|/|::|:\d)", place) for root in roots)


def _named(check: Check) -> set[str]:
    return {posixpath.basename(part) for part in check.scope if not part.startswith("-")}


def _options(check: Check) -> list[tuple[str, str]]:
    return [part.partition(" ")[::2] for part in check.scope if part.startswith("-")]


def _packages(check: Check) -> set[str]:
    """Without the `@scope/`, which a filter may leave out."""
    options = table.NAMES_A_PACKAGE.get(ecosystem(check) or "", "").split()
    return {value.rpartition("/")[2] for name, value in _options(check) if name in options}


def _filters(check: Check) -> list[tuple[str, str]]:
    others = f"{table.NAMES_A_FOLDER} {table.NAMES_A_PACKAGE.get(ecosystem(check) or '', '')}".split()
    return [(name, value) for name, value in _options(check) if name not in others]


def _selects(option: str, wide: str, narrow: str) -> bool:
    """A pattern for tests' names takes in every longer one."""
    if option not in table.NAMES_TESTS.split() or "not " in wide:
        return wide == narrow
    ours, theirs = (re.split(r"\|| or ", re.sub(r"[()^$]", "", text)) for text in (wide, narrow))
    return all(any(part in other for part in ours) for other in theirs)
