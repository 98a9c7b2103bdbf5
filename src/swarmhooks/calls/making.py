"""The files and folders that a command makes where they are missing."""

from __future__ import annotations

from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import UNKNOWN, Command, is_known, joined

_OUTPUT_OPTIONS = ("--out", "--outdir", "--out-dir", "--outDir", "--output-dir", "--target-dir")
_CLONE_VALUED = "-b --branch --depth -o --origin -c --config --reference --filter -j --initial-branch"


def made_by(command: Command) -> list[str]:
    """What is moved to a new name is as old as it was, and so is what a new link leads to."""
    if command.program in ("mv", "ln") or command.args[:1] == ("mv",):
        return []
    # An archive is unpacked to unknown names in a known folder.
    written = [one.path.removesuffix(f"/{UNKNOWN}") for one in command.files if one.mode == "write"]
    named = (joined(command.cwd, name) for name in _named(command) if name)
    return [path for path in (*written, *named) if is_known(path)]


def _named(command: Command) -> list[str]:
    match command.program, command.args:
        case ("git", ("clone", *rest)) | ("gh", ("repo", "clone", *rest)):
            source, *folder = Options(rest, _CLONE_VALUED).operands or [""]
            return folder[:1] or [source.rstrip("/").rpartition("/")[2].removesuffix(".git")]
        case ("git" | "uv", ("init", *rest)) | ("cargo", ("new", *rest)):
            return Options(rest, _CLONE_VALUED).operands[:1]
        case "sqlite3" | "duckdb" | "venv" | "virtualenv", args:
            return Options(args).operands[:1]
        case _, args if any(word.startswith(_OUTPUT_OPTIONS) for word in args):
            return Options(args, " ".join(_OUTPUT_OPTIONS)).values(*_OUTPUT_OPTIONS)
    return []
