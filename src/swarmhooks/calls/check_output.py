"""What test runners, compilers and linters print about how they did, as data."""

from __future__ import annotations

import re
from functools import cache
from typing import Literal, NamedTuple

MAX_READ_CHARS = 60_000
MAX_LINE_CHARS = 400
MAX_KEPT_CHARS = 500
_MAX_KEPT_LINE_CHARS = 160

Meaning = Literal["unstarted", "failed", "fault", "passed"]
"""`failed` and `passed` are a tool's own verdict. A passing run may print a `fault` too, in its logs."""


class Sign(NamedTuple):
    meaning: Meaning
    kinds: str
    """The kinds of check that print it. Empty for any."""
    pattern: str
    """From the start of a line."""


_N = r"[1-9]\d*"
_COMPILING = "types build test"
SIGNS = (
    Sign("unstarted", "", r".{0,80}(command not found|: not found$|[Cc]ommand \S+ not found)"),
    Sign("unstarted", "", r".{0,80}(is not recognized as|No rule to make target .(test|check|lint))"),
    Sign("unstarted", "", r".{0,40}(Missing script|Script not found|no task \S+ found)"),
    Sign("unstarted", "", r"\S*python[\d.]*(\.exe)?: No module named|error: Failed to spawn"),
    Sign("unstarted", "", r"(?i:(\w+: )?error:? (unrecognized|unknown) (subcommand|option|argument))"),
    Sign(
        "unstarted", "", r"error: could not find `Cargo\.toml`|go: (go\.mod file not found|cannot find main)"
    ),
    Sign(
        "unstarted", "", r"npm (error|ERR!) enoent Could not read package\.json|ERR_PNPM_NO_(SCRIPT|IMPORTER)"
    ),
    Sign("unstarted", "test", r"No test(s| files) found|The following filters did not match any test"),
    Sign("unstarted", "test", r"ERROR: (file or directory not found|not found:|usage:)"),
    Sign("unstarted", "", r"The user (doesn't want to proceed|rejected)|.{0,60}rejected by (the )?user"),
    # pytest, Jest, Vitest, Bun, Mocha, Playwright
    Sign(
        "failed",
        "test",
        rf"(=+ |(Tests?|Test (Files|Suites)):? +)?(\d+ \w+, )*{_N} (tests? )?fail(ed|ing)?\b",
    ),
    Sign("failed", "test", rf"(=+ )?(\d+ \w+, )*{_N} errors?(, \d+ \w+)* in \d"),
    Sign("failed", "test", r"FAILED \((failures|errors)=|FAILURES!|ERRORS!|test result: FAILED|FAIL$"),
    Sign("failed", "test", rf"FAIL\t|[#ℹ] fail {_N}|Failed! +- Failed:|\*\* TEST FAILED|FAILED \| \d"),
    # RSpec, Minitest, ExUnit, XCTest, Bats, JUnit, CTest, Dart
    Sign("failed", "test", rf"(Executed )?\d+ (doc)?(test|example|run)s?, .*\b{_N} (failure|error)s?\b"),
    Sign(
        "failed", "test", rf"(\[ERROR\] )?Tests run: \d+.*(Failures|Errors): {_N}|\d+ tests completed, {_N} f"
    ),
    Sign("failed", "test", rf"\d+% tests passed, {_N} tests failed|.*Some tests failed|. Test run .* failed"),
    Sign("failed", "test", r"error: (test|doctest|test run) failed"),
    Sign("failed", _COMPILING, r".{0,300}\berror (TS|CS|MSB)\d+|error: could not compile"),
    Sign("failed", _COMPILING, r"(\[\w+\] |\*\* )?BUILD FAIL(ED|URE)|Build FAILED|== Compilation error"),
    Sign("failed", "build", r"error during build|Failed to compile|ninja: build stopped|. Build failed"),
    Sign("failed", "types", rf"Found {_N} errors? in |{_N} errors?, \d+ warnings?|svelte-check found {_N} e"),
    Sign("failed", "lint", rf"Found {_N} errors?(\.$| \(\d+ fixed, {_N})|. \d+ problems? \({_N} error"),
    Sign("failed", "lint", rf"{_N} issues?:$|\d+ files? inspected, {_N} offense|. Some errors were emitted"),
    Sign("failed", "lint", rf"{_N} files? would be reformatted|.*Code style issues found|.+\.{{4}}Failed$"),
    # What starts a project's scripts.
    Sign("failed", "", r"error: (script )?\"[^\"]+\" exited with|ELIFECYCLE|ERR_PNPM_RECURSIVE_\w+_FAIL"),
    Sign("failed", "", r"npm (ERR!|error) (Lifecycle|Test failed|code ELIFE)|error Command failed with exit"),
    Sign("failed", "", r"g?make(\[\d+\])?: \*\*\* |ERROR +(task|run) failed|error: Recipe \S+ failed"),
    Sign("failed", "", r"task: Failed to run task|rake aborted!"),
    Sign("fault", "test", r"(--- )?FAIL(ED)?[: ]|\(fail\) |not ok \d|ERROR:? (test|\S+\.py)|E {3}\S|panic: "),
    Sign("fault", "test", r"● .+ › |[✕✗✘] |test \S+ \.\.\. FAILED|rspec \./|\w*AssertionError\b"),
    Sign("fault", "", r"error(\[E\d+\])?: |\S+:\d+(:\d+)?(:| -) (fatal )?error\b|\S+\.go:\d+:\d+: "),
    Sign("fault", "lint", r"\S+:\d+:\d+:? ([A-Z]+\d+ |lint/)|\d+:\d+ +error "),
    Sign("passed", "test", r"(=+ |(Tests?|Test (Files|Suites)):? +)?(\d+ \w+, )*\d+ pass(ed|ing)?\b"),
    Sign("passed", "test", r"ok +\t|PASS$|OK( \(.*\))?$|test result: ok|[#ℹ] fail 0|Passed! +- "),
    Sign("passed", "test", r"(Executed )?\d+ (doc)?(test|example|run)s?, .*\b0 failures|100% tests passed"),
    Sign("passed", "test", r".*All tests passed|. Test run .* passed|\*\* TEST SUCCEEDED|ok \| \d"),
    Sign("passed", _COMPILING, r"(\[INFO\] |\*\* )?BUILD SUCCE"),
    Sign(
        "passed", "build", r"Build (succeeded|complete)|. (built in|Compiled successfully)|Finished .* target"
    ),
    Sign("passed", "types", r"Success: no issues found|0 errors, \d+ warnings?"),
    Sign(
        "passed", "lint", r"All checks passed!|0 issues\.|.*no offenses detected|. \d+ problems? \(0 errors"
    ),
)

_STYLES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# mise, Turborepo, pnpm and Compose label each line with its task, and Gemini CLI the first one.
_LABEL = r"(?:\[[\w:.@/ -]{1,40}\] +|[\w@/.-]{1,60}[: ][\w:-]{1,30}: +|[\w.-]{1,40} +\| +|Output: )?"


class Found(NamedTuple):
    meaning: Meaning
    kinds: str
    line: str

    def concerns(self, kind: str) -> bool:
        return kind == "several" or kind in self.kinds


@cache
def _any_sign() -> re.Pattern[str]:
    signs = "|".join(f"(?P<s{number}>{sign.pattern})" for number, sign in enumerate(SIGNS))
    return re.compile(f"{_LABEL}(?:{signs})")


def plain(output: str) -> str:
    """Without colours. Verdicts stand at the end and first faults at the start, so the middle goes."""
    if len(output) > MAX_READ_CHARS:
        head, tail = output[: MAX_READ_CHARS // 3], output[-MAX_READ_CHARS * 2 // 3 :]
        output = head.rpartition("\n")[0] + "\n" + tail.split("\n", 1)[-1]
    return _STYLES.sub("", output)


def signs_in(output: str) -> list[Found]:
    found = []
    for line in dict.fromkeys(map(str.strip, output.splitlines())):
        if match := _any_sign().match(line[:MAX_LINE_CHARS]):
            sign = SIGNS[int((match.lastgroup or "")[1:])]
            found.append(Found(sign.meaning, sign.kinds, line))
    return found


def telling_lines(output: str) -> str:
    """The first faults and the last verdict, or else how the output ends."""
    signs = [sign for sign in signs_in(output) if sign.meaning in ("failed", "fault")]
    verdicts = [sign for sign in signs if sign.meaning == "failed"]
    last = [sign.line for sign in [sign for sign in verdicts if sign.kinds] or verdicts][-1:]
    others = [
        sign.line for sign in signs if sign.line not in last and (sign.kinds or sign.meaning == "fault")
    ]
    if others or any(sign.kinds for sign in verdicts):
        kept = _fitting([*last, *others])
        return "\n".join([*kept[len(last) :], *kept[: len(last)]])
    ending = [line.strip() for line in output.splitlines()[-40:] if any(map(str.isalnum, line))]
    return "\n".join(reversed(_fitting(ending[::-1])))


def _fitting(lines: list[str]) -> list[str]:
    kept: list[str] = []
    room = MAX_KEPT_CHARS
    for line in lines:
        line = re.sub(r"\s*[━─=⎯]{4,}\s*", " ", line).strip()[:_MAX_KEPT_LINE_CHARS]
        if (room := room - len(line) - 1) < 0:
            break
        kept.append(line)
    return kept
