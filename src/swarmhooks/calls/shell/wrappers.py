"""Commands that run other commands."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

from swarmhooks.calls.shell.expansion import MAX_EXPANSIONS
from swarmhooks.calls.shell.find import read_find
from swarmhooks.calls.shell.git import Git, read_git
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.python_code import is_python, module_run
from swarmhooks.calls.shell.script import UNKNOWN, Command, joined
from swarmhooks.calls.shell.syntax import Dialect, TooComplex


class Inner(NamedTuple):
    """A program with its arguments or, with `code`, a script with `$0` and the rest."""

    argv: Sequence[str] = ()
    code: str | None = None
    dialect: Dialect = "bash"
    cwd: str = "."
    assignments: Sequence[str] = ()
    same_shell: bool = False
    in_container: bool = False


# Each with its options that take a value, and the number of operands before the command.
_PREFIXES = {
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u --unset -C --chdir -S --split-string", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "gtimeout": ("-k -s --kill-after --signal", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "time": ("-f -o --format --output", 0),
    "exec": ("-a", 0),
    "stdbuf": ("-i -o -e", 0),
    "flock": ("-w -E --timeout", 1),
    "taskset": ("", 1),
    "strace": ("-e -o -p -s", 0),
    "xvfb-run": ("-s -n -f -e", 0),
    "npx": ("-p --package -c --call -w --workspace", 0),
    "dotenv": ("-e -f -v --file", 0),
    "env-cmd": ("-e -f --file", 0),
    **dict.fromkeys(("bunx", "pnpx", "proxychains", "proxychains4", "corepack"), ("-p --package -f", 0)),
    "uvx": ("--from --with -p --python", 0),
    "wsl": ("-d --distribution -u --user", 0),
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "coproc", "busybox", "noglob"), ("", 0)),
    **dict.fromkeys(("chronic", "unbuffer", "caffeinate", "winpty", "cross-env"), ("", 0)),
}
_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "pixi", "conda", "bundle", "mise", "direnv")
_JS_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_RUNNER_VALUED = """--with --from --spec -p --python --project --directory --extra --group -n --name -e
    --env-file --package --filter -F --workspace --prefix --cwd --dir -C"""
# They supply an environment to the command after `--`.
_INJECTORS = ("doppler", "op", "infisical", "dotenvx", "aws-vault", "chamber", "railway")
_CONTAINERS = ("docker", "podman", "nerdctl", "docker-compose", "podman-compose", "kubectl", "oc", "heroku")
_RTK_RUNS = ("proxy", "err", "test", "summary", "run")
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "ash", "fish")
_XARGS_VALUED = "-I -J -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter --arg-file --jobs"
_ASSIGNMENT = re.compile(r"\w+=")


def unwrap(command: Command, stdin: str, content_of: Callable[[str], str]) -> list[Inner]:
    """`content_of` gives the text of a file, where the script itself wrote it."""
    program, args = command.program, command.args
    if program in _PREFIXES:
        return _prefixed(program, args)
    if program in _SHELLS or program in ("source", "."):
        return _shell(command, stdin, content_of)
    if program in _RUNNERS or program in _JS_RUNNERS:
        return _runner(program, args)
    if is_python(program) and (module := module_run(args)):
        return [Inner(module)]
    if git := read_git(command):
        return _git(git)
    if program in _CONTAINERS:
        from swarmhooks.calls.shell.containers import contained

        return [Inner(argv, in_container=True)] if (argv := contained(program, args)) else []
    if program in _INJECTORS and args[:1] in (("run",), ("exec",)):
        return [Inner(argv)] if (argv := Options(args).after_dashes or list(args[1:])) else []
    match program:
        case "rtk":
            return _rtk(Options(args, in_order=True).operands)
        case "eval":
            return [Inner(code=" ".join(args), same_shell=True)]
        case "trap":
            return [Inner(code=code) for code in Options(args, in_order=True).operands[:1]]
        case "watch":
            return [Inner(code=" ".join(Options(args, "-n --interval", in_order=True).operands))]
        case "su" | "runuser" | "script":
            return [Inner(code=code) for code in Options(args, "-c --command").values("-c", "--command")]
        case "xargs" | "parallel":
            return _for_each_item(args, stdin)
        case "find":
            found = read_find(args)
            return [inner for argv in found.commands for inner in _substituted(argv, "{}", found.matches)]
        case "pwsh" | "powershell":
            return _powershell(args, stdin)
        case "cmd" if args and args[0].lower().lstrip("/") in ("c", "k"):
            return [Inner(code=" ".join(args[1:]), dialect="powershell")]
    script = content_of(command.argv[0]) if "/" in command.argv[0] else UNKNOWN
    return [Inner(command.argv, script)] if script.startswith("#!") and "sh\n" in script[:40] else []


def _prefixed(program: str, args: Sequence[str]) -> list[Inner]:
    valued, skipped = _PREFIXES[program]
    options = Options(args, valued, in_order=True)
    words = [word for word in options.operands[:1] if word != "-"] + options.operands[1:]
    words = words[skipped:]
    if program == "command" and options.has("-v", "-V"):
        return []
    if program == "env" and (split := options.values("-S", "--split-string")):
        return [Inner(code=f"{split[0]} {shlex.join(words)}")]
    if program == "npx" and (calls := options.values("-c", "--call")):
        return [Inner(code=calls[0])]
    if program == "dotenv" and words[:1] == ["run"]:
        words = Options(words[1:], in_order=True).operands
    if program == "flock" and words[:1] == ["-c"]:
        return [Inner(code=" ".join(words[1:]))]
    assignments = list(takewhile(_ASSIGNMENT.match, words))
    folders = options.values("--chdir", "-C" if program == "env" else "-D")
    argv = words[len(assignments) :]
    inner = Inner(argv, cwd=next(iter(folders), "."), assignments=assignments)
    return [inner._replace(same_shell=program in ("command", "builtin", "time"))] if argv else []


def _rtk(words: list[str]) -> list[Inner]:
    """It runs the command that it is given and shortens the output. `read` is its own `cat`."""
    if words[:1] == ["read"]:
        return [Inner(("cat", *Options(words[1:], "-l --level -m --max-lines --tail-lines").operands))]
    if words and words[0] in _RTK_RUNS:
        words = Options(words[1:], in_order=True).operands
    if len(words) == 1:
        return [Inner(code=words[0])]
    return [Inner(words)] if words else []


def _runner(program: str, args: Sequence[str]) -> list[Inner]:
    verb, *rest = Options(args, _RUNNER_VALUED, in_order=True).operands or [""]
    if verb == "tool" and rest[:1] == ["run"]:
        rest = rest[1:]
    elif verb not in (("exec", "dlx", "x") if program in _JS_RUNNERS else ("run", "exec")):
        return []
    words = Options(rest, _RUNNER_VALUED, in_order=True).operands
    return [Inner(words[1:] if program == "direnv" else words)]


def _shell(command: Command, stdin: str, content_of: Callable[[str], str]) -> list[Inner]:
    args = [f"-{word[1:]}" if word in ("+x", "+e", "+u", "+o", "+O") else word for word in command.args]
    options = Options(args, "-o -O --rcfile --init-file", in_order=True)
    operands = options.operands
    if options.has("-n"):
        return []
    if options.has("-c"):
        return [Inner(operands[1:], code) for code in operands[:1]]
    if options.has("-s") or operands[:1] in ([], ["-"], ["/dev/stdin"]):
        return [Inner((command.program, *operands), stdin)]
    code = content_of(operands[0])
    return [] if code == UNKNOWN else [Inner(operands, code, same_shell=command.program in ("source", "."))]


def _powershell(args: Sequence[str], stdin: str) -> list[Inner]:
    words = iter(args)
    for word in words:
        name = word.lower()
        if not name.startswith("-") or "-command".startswith(name):
            code = " ".join(words if name.startswith("-") else (word, *words))
            return [Inner(code=stdin if code in ("", "-") else code, dialect="powershell")]
        if name == "-ec" or "-encodedcommand".startswith(name):
            return [Inner(code=_decoded(next(words, "")), dialect="powershell")]
        if "-file".startswith(name):
            return []
        if name.startswith(("-ex", "-ep", "-w", "-o", "-inp")):
            next(words, "")
    return [Inner(code=stdin, dialect="powershell")]


def _decoded(encoded: str) -> str:
    import base64

    try:
        return base64.b64decode(encoded).decode("utf-16-le")
    except ValueError:
        return UNKNOWN


def _git(git: Git) -> list[Inner]:
    if alias := git.settings.get(f"alias.{git.subcommand}".lower()):
        code = alias[1:] if alias.startswith("!") else f"git {alias}"
        return [Inner(code=f"{code} {shlex.join(git.args)}", cwd=git.cwd)]
    verb, *rest = Options(git.args, in_order=True).operands or [""]
    match git.subcommand, verb:
        case "submodule", "foreach":
            words = Options(rest, in_order=True).operands
            code = words[0] if len(words) == 1 else shlex.join(words)
            return [Inner(code=code, cwd=joined(git.cwd, f"submodule{UNKNOWN}"))]
        case "bisect", "run":
            return [Inner(rest, cwd=git.cwd)]
        case "rebase", _:
            return [Inner(code=code, cwd=git.cwd) for code in git.options.values("-x", "--exec")]
    return []


def _for_each_item(args: Sequence[str], stdin: str) -> list[Inner]:
    options = Options(args, _XARGS_VALUED, in_order=True)
    argv = list(takewhile(lambda word: word != ":::", options.operands)) or ["echo"]
    items = options.operands[len(argv) + 1 :] or stdin.split() or [UNKNOWN]
    marker = next(filter(None, options.values("-I", "-J", "--replace")), "{}")
    if any(marker in word for word in argv):
        return _substituted(argv, marker, items)
    return [Inner((*argv, *items))]


def _substituted(argv: Sequence[str], marker: str, items: Sequence[str]) -> list[Inner]:
    if sum(word.count(marker) + 1 for word in argv) * len(items) > MAX_EXPANSIONS * 10:
        raise TooComplex("a word with too many or too long expansions")
    return [Inner([word.replace(marker, item) for word in argv]) for item in items]
