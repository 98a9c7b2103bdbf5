"""The side that `-X ours` or `-X theirs` favours. Git tells no driver, so its command line is read."""

import os
import re
import shlex
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from swarmhooks.system.git import ask_git
from swarmhooks.system.processes import run_command

_SIDES = ("ours", "theirs")
_OPTIONS = ("-X", "--strategy-option")


def favoured_side(git_process: int) -> str | None:
    words = _command_line(git_process)
    if "--continue" in words or "--skip" in words:
        words = _remembered()
    values = [word if before in _OPTIONS else _joined_value(word) for before, word in pairwise(["", *words])]
    return next((value for value in reversed(values) if value in _SIDES), None)


def _joined_value(word: str) -> str:
    return found[1] if (found := re.fullmatch(r"(?:-X|--strategy-option=)(\w+)", word)) else ""


def _command_line(process: int) -> list[str]:
    with suppress(OSError):
        return os.fsdecode(Path(f"/proc/{process}/cmdline").read_bytes()).split("\0")
    with suppress(OSError):
        argv = ["ps", "-ww", "-o", "args=", "-p", str(process)]
        return run_command(argv, cwd=Path.cwd(), env=os.environ, timeout=5).stdout.split()
    return []


def _remembered() -> list[str]:
    """For `rebase --continue` and `cherry-pick --continue`."""
    folder = Path(ask_git(".", "rev-parse", "--absolute-git-dir") or ".git")
    values: list[str] = []
    with suppress(OSError, ValueError):
        values += shlex.split((folder / "rebase-merge/strategy_opts").read_text("utf-8"))
    with suppress(OSError, ValueError):
        values += re.findall(r"strategy-option = (\w+)", (folder / "sequencer/opts").read_text("utf-8"))
    return [f"-X{value.lstrip('-')}" for value in values]
