"""Runs one linter, and remembers what it found so that the next run can be compared."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import PROJECT, SESSION, Key
from swarmhooks.events import Event
from swarmhooks.features.lint.findings import Finding, Mark, findings_in
from swarmhooks.features.lint.settings import LintCommand
from swarmhooks.system.processes import run_command
from swarmhooks.system.revisions import WorkTree
from swarmhooks.text.keys import key_of
from swarmhooks.text.secrets import redact

MAX_LINE_CHARS = 300
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FIXING_WORD = re.compile(
    r"(?<![\w.-])(?:--(?:fix|write|apply|in-place|auto-?correct)[\w-]*|-[wiaA]|fix|fmt|format|black|isort"
    r"|rustfmt|phpcbf)(?![\w-])"
)
_LOOKING_WORD = re.compile(r"--(?:check|diff|dry-run|verify)")


class Known(NamedTuple):
    version: str
    marks: list[Mark]


_KNOWN = Key("lint:known:", Known, SESSION, __name__)
_REWRITES = Key("lint:rewrites:", bool, PROJECT, __name__)


class Run:
    """One linter on one file or, if it takes none, on the project."""

    def __init__(self, linter: LintCommand, path: str, scope: Scope) -> None:
        self.linter, self.path, self._scope = linter, path, scope
        self.exit_code: int | None = None
        self.text = self._read()
        self._known = _KNOWN.of(key_of((linter.command, path if linter.takes_file else "")))
        self._rewrites = _REWRITES.of(key_of(linter.command))

    @property
    def source(self) -> Sequence[str]:
        """A linter of the whole project may speak of any file."""
        return self.text.split("\n") if self.linter.takes_file else ()

    @property
    def may_run_ahead(self) -> bool:
        """A fixer would change the text under the edit that is about to be made."""
        line = " ".join(self.linter.command)
        fixes = _FIXING_WORD.search(line) and not _LOOKING_WORD.search(line)
        return not (fixes or self._scope.project.shared.find(self._rewrites))

    def known_of(self, text: str | None) -> list[Mark] | None:
        """What the linter found when the file held that text; for None, when it last ran."""
        known = self._scope.session.state.find(self._known)
        if known is None or (text is not None and known.version != self._version(text)):
            return None
        return [(says, about) for says, about in known.marks]

    def findings(self, event: Event, seconds: float) -> list[Finding] | None:
        """None where it could not be run to its end, which is reported."""
        scope = self._scope
        # A file may be named like an option or a response file.
        argument = f"./{self.path}" if self.path.startswith(("-", "@", "+")) else self.path
        argv = [word.replace("{file}", argument) for word in self.linter.command]
        env = {**event.env, "NO_COLOR": "1"}
        try:
            finished = run_command(argv, cwd=scope.project.worktree, env=env, timeout=seconds)
        except OSError as error:
            scope.report(f"lint: {argv[0]} cannot be run: {error.strerror}")
            return None
        if finished.timed_out:
            scope.report(f"lint: {argv[0]} ran out of time and was stopped")
            return None
        self.exit_code = finished.exit_code
        if (text := self._read()) != self.text:
            self.text = text
            scope.project.shared[self._rewrites] = True
        output = redact(_COLOUR.sub("", f"{finished.stdout}\n{finished.stderr}")) if self.exit_code else ""
        lines = [line.rstrip()[:MAX_LINE_CHARS] for line in output.splitlines() if line.strip()]
        found = findings_in(lines or [""]) if self.exit_code else []
        source = self.source
        scope.session.state[self._known] = Known(
            self._version(self.text), [one.mark(source) for one in found]
        )
        return found

    @property
    def program(self) -> str:
        return os.path.basename(self.linter.command[0])

    def _read(self) -> str:
        return WorkTree(self._scope.project.worktree).read(self.path) or ""

    def _version(self, text: str) -> str:
        """People edit between turns, so what is known of the whole project holds until the next prompt."""
        return key_of(text if self.linter.takes_file else self._scope.session.last_prompt)
