"""How programs say that they were called in the wrong way."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_READ_CHARS = 3000
NAMED_IN_CALL = ("program", "script", "flag")
"""The message names a word of the call, so no change to the code can have been the cure."""

_WORD = r"""["'`‘]?([\w@./:+-]*\w)["'`’]?"""
_FLAG = r"""["'`‘]?(-{0,2}\w[\w-]*)"""
_NAME = r"""["'`$]?((?-i:[A-Z][A-Z0-9_]{2,}))["'`]?"""
_MESSAGES = {
    "program": (
        rf"command not found: {_WORD}",
        rf"(?:^| ){_WORD}: (?:command )?not found",
        rf"(?:^| ){_WORD} is not recognized as",
        rf"\bCommand {_WORD} not found",
        rf"Failed to spawn: {_WORD}",
        rf"(?:sh|env)(?:: line \d+|: \d+)?: {_WORD}: (?:No such file or directory|Permission denied)",
        rf"(?:zsh|\(eval\))(?::\d+)?: (?:no such file or directory|permission denied): {_WORD}",
        rf"python[\d.]*(?:\.exe)?: No module named {_WORD}",
    ),
    "script": (
        rf"(?:Missing script:|Script not found|(?:Couldn't|Could not) find a script named) {_WORD}",
        rf"packages has an? {_WORD} script",
        rf"(?:No rule to make target|Don't know how to build task|does not contain recipes?) {_WORD}",
        rf"(?:unknown|unrecognized|no such) (?:sub)?command:? {_WORD}",
        rf"(?:Task|Command|no task) {_WORD} (?:not found|found|does not exist|is not defined)",
        rf"Task not found: {_WORD}",
    ),
    "target": (
        rf"package ID specification {_WORD} did not match|no (?:test|bin|example) target named {_WORD}",
        rf"(?:no such service|No workspaces found|Unknown workspace|Cannot find project):?\s+"
        rf"(?:npm \S+\s+--workspace=)?{_WORD}",
        rf"does not contain a scheme named {_WORD}|No package found with name {_WORD}",
        rf"Could not resolve to a Repository with the name {_WORD}",
        r"No projects matched the filters|no library targets found",
    ),
    "flag": (
        rf"(?:unknown|unrecogni[sz]ed|invalid|illegal|bad|no such|unexpected) "
        rf"(?:option|flag|argument|switch)s?:? (?:-- )?{_FLAG}",
        rf"flag provided but not defined: {_FLAG}",
    ),
    "folder": (
        r"could not find `Cargo\.toml`|go\.mod file not found|cannot find main module",
        r"does not contain main module|no makefile found|no justfile found|no tasks defined in",
        r"ENOENT.{0,200}package\.json|(?:Couldn't|could not) find a package\.json",
        r"NO_(?:IMPORTER|PKG)_MANIFEST",
        r"no configuration file provided|Could not locate Gemfile|there is no POM in this directory",
        r"(?:could not find a|No) `?pyproject\.toml|does not contain a Gradle build|MSB1003",
        r"Could not find a Mix\.Project|No pubspec\.yaml file found|No 'script_location' key",
        r"Could not find Package\.swift|no Go files in |does not appear to contain CMakeLists\.txt",
        r"No Rakefile found|Could not open input file: |could not find a composer\.json",
        r"can't open file '|file or directory not found: ",
    ),
    "variable": (
        rf"{_NAME}:? (?:env\w* var\w* )?(?:is |was )?"
        r"(?:not set|must be set|required|not defined|missing|unset)",
        rf"{_NAME}: (?:unbound variable|parameter (?:null or )?not set)",
        rf"(?:KeyError:|env\w* var\w*(?: not found)?:?|Missing(?: required)?:?|(?:please|must) set) {_NAME}",
    ),
    "import": (r"ModuleNotFoundError: No module named '(\w+)",),
    "selection": (r"^\W*(?:Error: )?No test(?:s| files) found",),
}


class Fault(NamedTuple):
    kind: str
    culprit: str


def faults_in(output: str) -> Iterator[Fault]:
    """A call that never got going says little, so the output's two ends are enough."""
    if len(output) > 2 * MAX_READ_CHARS:
        output = f"{output[:MAX_READ_CHARS]}\n{output[-MAX_READ_CHARS:]}"
    lines = (line[:400] for line in re.sub(r"\x1b\[[\d;]*m", "", output).splitlines())
    text = "\n".join(lines)
    for kind, messages in _MESSAGES.items():
        for message in messages:
            for found in re.finditer(message, text, re.IGNORECASE | re.MULTILINE):
                yield Fault(kind, found[found.lastindex] if found.lastindex else "")
