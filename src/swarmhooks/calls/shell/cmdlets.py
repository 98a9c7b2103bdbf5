"""Restates PowerShell's cmdlets as the POSIX commands that do the same, so each rule is written once."""

from __future__ import annotations

import re
from collections.abc import Sequence

from swarmhooks.calls.shell.script import program_name

_ALIASES = {
    "remove-item": "rm ri del erase rd rmdir",
    "set-content": "sc add-content ac clear-content clc out-file export-csv new-item ni",
    "tee-object": "tee",
    "get-content": "cat gc type import-csv",
    "get-childitem": "ls dir gci get-item gi",
    "copy-item": "cp copy cpi",
    "move-item": "mv move mi",
    "rename-item": "ren rni",
    "select-string": "sls",
    "set-location": "cd sl chdir",
    "push-location": "pushd",
    "pop-location": "popd",
    "get-location": "gl",
    "write-output": "echo write write-host write-information write-warning write-error",
    "invoke-expression": "iex",
    "invoke-webrequest": "iwr invoke-restmethod irm",
    "start-process": "start saps",
    "join-path": "",
    "out-string": """out-host sort-object select-object select where-object where ? format-table ft
        format-list fl convertto-json convertfrom-json""",
}
_CMDLETS = {alias: name for name, aliases in _ALIASES.items() for alias in (name, *aliases.split())}
_POSIX_TOO = "rm rmdir tee cat ls cp mv cd pushd popd echo".split()
_VALUED = """path literalpath filepath destination newname name value encoding itemtype filter include exclude
    pattern erroraction warningaction outfile inputobject totalcount tail depth
    childpath command foregroundcolor width delimiter"""
_SWITCHES = "recurse force whatif confirm"
_SHORT = {"r": "recurse", "rf": "recurse", "fr": "recurse", "f": "force", "ea": "erroraction", "lp": "path"}
_PARAMETER = re.compile(r"-([a-z]+)(?::(.*))?", re.I | re.S)
_START_PARAMETER = re.compile(r"-(filepath|arg|wait|nonewwindow|passthru)", re.I)
_ENVIRONMENT = re.compile(r"env:[\\/]?(.*)", re.I)


def is_cmdlet(program: str) -> bool:
    return "-" in program and program in _CMDLETS


def is_alias(program: str) -> bool:
    """Whether PowerShell knows the name, and a POSIX system has no such program."""
    return program in _CMDLETS and program not in _POSIX_TOO


def as_posix(argv: tuple[str, ...], stdin: str) -> tuple[str, ...]:
    cmdlet = _CMDLETS.get(program_name(argv[0]))
    if cmdlet is None:
        return argv
    if cmdlet == "start-process":
        return ("env", *" ".join(word for word in argv[1:] if not _START_PARAMETER.match(word)).split())
    named, loose = _bind(argv[1:])
    if "whatif" in named:
        return (":",)
    given = [path for name in ("path", "literalpath", "filepath") for path in named.get(name, [])]
    paths = given + loose or stdin.splitlines()
    variable = _ENVIRONMENT.fullmatch(paths[0]) if paths else None
    if variable and cmdlet in ("get-content", "get-childitem"):
        name = variable[1].upper()
        return ("sh", "-c", f"env | grep '{name}'") if "*" in name else ("printenv", *name.split())
    return _restated(cmdlet, named, paths) or _restated_other(cmdlet, named, given, loose, stdin)


def _restated(cmdlet: str, named: dict[str, list[str]], paths: list[str]) -> tuple[str, ...]:
    narrowed = named.get("filter", []) + named.get("include", [])
    match cmdlet:
        case "remove-item":
            targets = [f"{path}/**/{glob}" for path in paths for glob in narrowed] or paths
            return ("rm", "-r" if "recurse" in named else "-f", "--", *targets)
        case "get-childitem":
            options = [f"--ignore={glob}" for glob in named.get("exclude", [])]
            options += ["-R"] if "recurse" in named or "depth" in named else []
            globs = (f"{path}/**/{glob}" for path in paths or ["."] for glob in narrowed or ["*"])
            return ("ls", *options, *globs)
        case "set-content":
            names = [f"{folder}/{name}" for name in named.get("name", []) for folder in paths or ["."]]
            return ("sponge", "--", *(names or paths)[:1])
        case "tee-object":
            return ("tee", "--", *paths[:1])
        case "get-content":
            return ("cat", "--", *paths)
        case "copy-item" | "move-item":
            return ("cp" if cmdlet == "copy-item" else "mv", "--", *paths, *named.get("destination", []))
        case "rename-item" if paths:
            folder = re.sub(r"[^\\/]*[\\/]?$", "", paths[0], count=1)
            return ("mv", "-T", "--", paths[0], *(folder + name for name in named.get("newname", paths[1:])))
        case "set-location" | "push-location":
            return ("cd" if cmdlet == "set-location" else "pushd", *paths[:1])
        case "join-path":
            return ("echo", "/".join(paths + named.get("childpath", [])))
    return ()


def _restated_other(
    cmdlet: str, named: dict[str, list[str]], given: list[str], loose: list[str], stdin: str
) -> tuple[str, ...]:
    match cmdlet:
        case "select-string":
            options = [f"--{name}={glob}" for name in ("include", "exclude") for glob in named.get(name, [])]
            options += ["-q"] if "quiet" in named else []
            listed = [line for line in stdin.splitlines() if "/**/" in line]
            return ("grep", *options, "--", *named.get("pattern", [])[:1], *loose, *given, *listed)
        case "write-output":
            words = named.get("inputobject", []) + loose
            return ("echo", *words) if words else ("cat",)
        case "invoke-expression":
            return ("pwsh", "-command", " ".join(named.get("command", loose)) or stdin)
        case "invoke-webrequest":
            return ("curl", *(f"--output={path}" for path in named.get("outfile", [])), *loose)
    return ({"pop-location": "popd", "get-location": "pwd"}.get(cmdlet, "cat"),)


def _bind(args: Sequence[str]) -> tuple[dict[str, list[str]], list[str]]:
    """Parameters by full name, and the other arguments. PowerShell takes any unambiguous prefix."""
    named: dict[str, list[str]] = {}
    loose: list[str] = []
    words = iter(args)
    for word in words:
        if word.lower() in ("/s", "/q"):  # cmd's spelling
            named["recurse" if word.lower() == "/s" else "force"] = []
        elif parameter := _PARAMETER.fullmatch(word):
            typed = _SHORT.get(parameter[1].lower(), parameter[1].lower())
            name = next((name for name in f"{_SWITCHES} {_VALUED}".split() if name.startswith(typed)), typed)
            takes_value = name in _VALUED.split()
            named.setdefault(name, []).extend([parameter[2] or next(words, "")] if takes_value else [])
        else:
            loose.append(word)
    return named, loose
