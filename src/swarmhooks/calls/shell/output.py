"""What a command will print, as far as that can be known: enough to follow paths, code and credentials."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from swarmhooks.calls.shell import credentials
from swarmhooks.calls.shell.expansion import MAX_WORD_CHARS, Shell
from swarmhooks.calls.shell.file_use import prints_files
from swarmhooks.calls.shell.find import read_find
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.python_code import effects_of, is_python
from swarmhooks.calls.shell.script import PRIVATE, SECRET, UNKNOWN, Command, joined
from swarmhooks.calls.shell.searchers import SEARCHERS
from swarmhooks.calls.shell.secret_files import may_be_secret, seeks_plain_settings
from swarmhooks.calls.shell.syntax import TooComplex, decode_escapes

_GREPS = ("grep", "egrep", "fgrep", "rg", "findstr")
_GREP_VALUED = "-e -A -B -C -m"
_SELECTORS = ("cat", "tee", "head", "tail", "sort", "uniq", "tac", "less", "more", "bat", *_GREPS)
_REWRITERS = ("cut", "tr", "sed", "awk", "rev", "base64", "xxd", "od", "hexdump", "jq", "yq", "json.tool")
_LAYOUT = ("fold", "fmt", "column", "strings", "paste", "nl")
_AFTER_SECRETS = re.compile(r"token|secret|key|pass|aws|azure|github|gh_", re.I)
_NAMES_ONLY = re.compile(
    r"-d ?= -f ?1(?!\S)|-f ?1 -d ?=(?!\S)|-F ?= [^{]{0,80}\{ ?print \$1[^$]{0,40}\}|\bs.=\.[*+]"
)
_NO_LINES = frozenset("-q --brief --quiet --stat --name-only --name-status --numstat -l -c -e".split())
_SHOWS_OTHER_LINES = "-v -A -B -C -z --invert-match --context --after-context --before-context".split()
_FIRST_CHARS = re.compile(r"-c ?(?:1?-)?(\d{1,4})$")
_FORMAT = re.compile(r"%[-\d.]*[a-zA-Z]")
_DUMPS = re.compile(r"(?:env|printenv)(?: -0| --null)?|set|(?:export|declare|typeset)(?: -[px]+)?")


def output_of(command: Command, stdin: str, shell: Shell, written: Mapping[str, str]) -> str:
    """`written` holds the content of files that the script has written so far."""
    program, args = command.program, command.args
    if credentials.prints_credential(command):
        return SECRET + "\n"
    if len(args) < 2 and _DUMPS.fullmatch(" ".join((program, *args))):
        return _environment(shell)
    if is_python(program):
        return _values(effects_of(args, stdin).printed_variables, shell) or UNKNOWN + "\n"
    if program in _GREPS and Options(args, _GREP_VALUED).has("-l", "-L", "--files", "--files-with-matches"):
        return _listed([access.spelled for access in command.files if access.mode == "read"] or [command.cwd])
    if program in _SELECTORS or program in _REWRITERS or program in _LAYOUT:
        files = [content_of(access.spelled, written) for access in command.files if access.mode == "read"]
        return _filtered(command, "".join(files) + stdin)
    match program, args:
        case "echo", _:
            text = " ".join(arg for arg in args if not re.fullmatch("-[neE]+", arg))
            return (decode_escapes(text) if args[:1] == ("-e",) else text) + "\n"
        case "printf", (template, *values):
            return _printf(template, values)
        case "printenv" | "declare", _:
            return _values(Options(args).operands, shell)
        case "git", ("ls-files", *rest):
            return _listed(joined(command.cwd, path) for path in Options(rest, "-x -X").operands or ["."])
        case "git", ("grep", *rest) if Options(rest, _GREP_VALUED).has("-l", "--name-only"):
            return _listed([command.cwd])
        case "mktemp", _:
            return _temporary(command) + "\n"
        case "pwd", _:
            return command.cwd + "\n"
        case "git", ("rev-parse", "--show-toplevel"):
            return _repository_root(command.cwd) + "\n"
        case "git", ("branch", "--show-current") | ("rev-parse", "--abbrev-ref", "HEAD"):
            return "HEAD\n"
        case "find", _:
            return "".join(f"{path}\n" for path in read_find(args).matches)
        case "which" | "command" | "realpath" | "readlink" | "ls", _ if Options(args).operands:
            return "".join(f"{path}\n" for path in Options(args).operands)
    return "" if program in ("", ":", "true", "[", "test") else UNKNOWN + "\n"


def secret_files_shown(command: Command) -> list[str]:
    """Those that it names and prints values of. A search of a whole folder names none."""
    program, args = command.program, command.args
    paths = [one.spelled for one in command.files if one.mode in ("read", "mention")]
    searcher = SEARCHERS.get(program)
    if searcher:
        options = Options(args, searcher.valued)
        globs = options.values("--include", "-g", "--glob", "--iglob")
        paths += (joined(command.cwd, f"**/{glob}") for glob in globs if not glob.startswith("!"))
    if not (paths := list(filter(may_be_secret, paths))):
        return []
    shows: object
    if searcher:
        shows = not options.values(*searcher.no_lines.split()) and PRIVATE in _searched(options, PRIVATE)
    elif program == "git":
        shows = {"show", "cat-file", "diff", "blame", "grep"} & {*args} and not _NO_LINES.intersection(args)
    elif is_python(program):
        opened = effects_of(args, command.input).files
        shows = opened and re.search(
            r"print\(.{0,200}(read|open|line|content|text)", f"{args} {command.input}"
        )
    elif program in ("diff", "comm"):
        shows = not _NO_LINES.intersection(args)
    else:
        shows = (prints_files(command) or program == "findstr") and PRIVATE in _filtered(command, PRIVATE)
    return paths if shows else []


def only_counts(command: Command) -> bool:
    """Whether it shows no line of its input."""
    if command.program in _GREPS:
        return Options(command.args, _GREP_VALUED).has("-q", "--quiet", "-c", "--count")
    return command.program in ("wc", "out-null", "measure-object", "measure")


def content_of(path: str, written: Mapping[str, str]) -> str:
    if path.startswith("/dev/fd/"):
        return path.removeprefix("/dev/fd/") + "\n"
    return (
        SECRET + "\n" if credentials.holds_credentials(path) else written.get(os.path.normpath(path), UNKNOWN)
    )


def _values(names: Iterable[str], shell: Shell) -> str:
    return "".join(f"{value}\n" for name in names for value in shell.lookup(name) or (UNKNOWN,))


def _listed(places: Iterable[str]) -> str:
    """Some of the files at these places."""
    return "".join(f"{path}/{UNKNOWN}\n" if os.path.isdir(path) else f"{path}\n" for path in places)


def _environment(shell: Shell) -> str:
    """Lists the usual names even when they are not set, so that a search for them is noticed."""
    unset = dict.fromkeys(credentials.USUAL_VARIABLES, UNKNOWN)
    held = {name: SECRET for name, value in shell.env.items() if value and credentials.names_a_secret(name)}
    assigned = {name: "".join(values) for name, values in shell.variables.items()}
    return "".join(f"{name}={value}\n" for name, value in (unset | held | assigned).items())


def _filtered(command: Command, text: str) -> str:
    program, arguments = command.program, " ".join(command.args)
    if program in _GREPS:
        return _searched(Options(command.args, _GREP_VALUED), text)
    few = _FIRST_CHARS.search(arguments)
    if _NAMES_ONLY.search(arguments) or (few and int(few[1]) <= credentials.HARMLESS_CHARS):
        return UNKNOWN + "\n"
    if program in _SELECTORS:
        return text
    queries = Options(command.args).operands[:1] if program == "jq" else []
    marks = [mark for mark in (SECRET, PRIVATE) if mark in text]
    return (marks[0] if marks and all(map(credentials.may_select_secret, queries)) else UNKNOWN) + "\n"


def _searched(options: Options, text: str) -> str:
    patterns = "|".join(options.values("-e") or options.operands[:1])
    shows_no_value = options.has("-o") and not re.search(r"=[^\]]|\.[*+]$", patterns)
    if shows_no_value or options.has("-q", "--quiet", "-c", "--count"):
        return UNKNOWN + "\n"
    if PRIVATE in text and seeks_plain_settings(patterns) and not options.has(*_SHOWS_OTHER_LINES):
        text = text.replace(PRIVATE, UNKNOWN)
    if f"{credentials.USUAL_VARIABLES[0]}=" not in text:
        return text
    wanted = [re.sub(r"[^\w=]", "", pattern).lower() for pattern in patterns.split("|")]
    inverted = options.has("-v")
    lines = [line for line in text.split("\n") if any(word in line.lower() for word in wanted) != inverted]
    sought = not inverted and lines and _AFTER_SECRETS.search(patterns)
    return "\n".join(lines).replace(UNKNOWN, SECRET if sought else UNKNOWN) + "\n"


def _printf(template: str, values: list[str]) -> str:
    template = decode_escapes(template)
    slots = len(_FORMAT.findall(template))
    rounds = -(-len(values) // slots) if slots and values else 1
    if rounds * len(template) > MAX_WORD_CHARS:
        raise TooComplex("a word with too many or too long expansions")
    remaining = iter(values)
    return _FORMAT.sub(lambda _: next(remaining, ""), template * rounds)


def _temporary(command: Command) -> str:
    """A fresh name, which is as disposable in the project as in the temporary folder."""
    options = Options(command.args, "-p -t --suffix")
    folders = [
        *options.values("-p", "--tmpdir"),
        *(os.path.dirname(name) or "." for name in options.operands),
    ]
    return joined(joined(command.cwd, next(iter(folders), "") or "/tmp"), "XXXXXXXX.tmp")


def _repository_root(cwd: str) -> str:
    folder = os.path.normpath(cwd)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return cwd
        folder = os.path.dirname(folder)
    return folder
