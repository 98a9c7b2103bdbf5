"""How each check of a call came out, from its exit status and its output."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from swarmhooks.calls.check_output import Found, signs_in
from swarmhooks.calls.checks import Started

Result = Literal["passed", "failed", "unknown", "unstarted"]
# A caller's own shell tool may give the exit status only as text.
_STATES_A_FAILURE = re.compile(r"(?i)\W{0,3}(exit|return)[ _]?(code|status)\W{1,3}[1-9]\d*\W{0,3}")


def results(started: Sequence[Started], output: str, failed: bool) -> list[Result]:
    """One for each check. Where several may be the one that failed, each of them is `failed`."""
    signs = signs_in(output)
    lines = output.strip().splitlines()
    failed = failed or any(map(_STATES_A_FAILURE.fullmatch, lines[:1] + lines[-1:]))
    verdicts = [sign for sign in signs if sign.meaning == "failed"]
    passes = [sign for sign in signs if sign.meaning == "passed"]
    if not passes and not any(sign.kinds for sign in verdicts) and _never_started(started, signs, failed):
        return ["unstarted"] * len(started)
    cleared = [one for one in started if any(sign.concerns(one.check.kind) for sign in passes)]
    suspects = [one for one in started if one not in cleared]
    # A passing run may print anything. Only where its exit status is lost does a mere fault count.
    exposed = [one for one in suspects if failed or one.masked]
    faults = [sign for sign in signs if sign.meaning == "fault"]
    blamed = _blamed(started, verdicts) or _blamed(exposed, faults)
    if not blamed and verdicts:
        blamed = suspects or list(started)
    if not blamed and faults:
        blamed = exposed
    if not blamed and failed and started[-1].last:
        blamed = suspects or [started[-1]]
    return [_result(one, started, blamed, one in cleared, failed, output) for one in started]


def _never_started(started: Sequence[Started], signs: list[Found], failed: bool) -> bool:
    return (failed or started[-1].masked) and any(sign.meaning == "unstarted" for sign in signs)


def _blamed(started: Sequence[Started], signs: list[Found]) -> list[Started]:
    """Those that a runner names, and those of a kind that prints such lines."""
    named = {name for sign in signs if not sign.kinds for name in re.findall(r'["`[]([\w:.-]+)', sign.line)}
    if by_name := [one for one in started if one.check.tool.rpartition(" ")[2] in named]:
        return by_name
    return [one for one in started if any(sign.kinds and sign.concerns(one.check.kind) for sign in signs)]


def _result(
    one: Started, started: Sequence[Started], blamed: list[Started], cleared: bool, failed: bool, output: str
) -> Result:
    if one in blamed:
        return "failed"
    if cleared:
        return "passed"
    if blamed and not one.masked:
        # In a chain of `&&`, what stands before the failure passed, and what follows it never ran.
        return "passed" if started.index(one) < started.index(blamed[0]) else "unstarted"
    if one.searched:
        return "passed"
    if failed or (one.masked and one.diverted):
        return "unknown"
    # Compilers and linters pass in silence. Tests say so, unless a pipe has cut that off.
    return "unknown" if one.masked and one.check.kind == "test" and output.strip() else "passed"
