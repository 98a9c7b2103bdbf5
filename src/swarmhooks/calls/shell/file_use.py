"""The files that common programs read, write and delete."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from swarmhooks.calls.shell.find import read_find
from swarmhooks.calls.shell.git import Git, read_git
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.python_code import effects_of, is_python
from swarmhooks.calls.shell.script import UNKNOWN, Access, Command, joined
from swarmhooks.calls.shell.searchers import SEARCHERS

Mode = Literal["read", "write", "delete", "mention"]
_Use = tuple[Iterable[str], Mode, bool]

# Each program with its options that take a value.
_READERS = {
    **dict.fromkeys(("cat", "tac", "nl", "less", "more", "bat", "wc", "strings", "xxd", "od", "rev"), ""),
    **dict.fromkeys(("hexdump", "base64", "diff", "cmp", "comm", "zcat", "source", "."), ""),
    **dict.fromkeys(("head", "tail"), "-n -c --lines --bytes"),
    **dict.fromkeys(("cut", "paste"), "-d -f -c -b"),
    "sort": "-k -t -o --output",
    "column": "-s -c",
    "uniq": "-f -s -w",
    "split": "-l -b -n -a -C",
}
# Their first operand is a pattern or a program, unless an option gives that.
_SCRIPTED = {
    **{program: searcher.valued for program, searcher in SEARCHERS.items()},
    **dict.fromkeys(("sed", "gsed"), "-e -f --expression --file"),
    **dict.fromkeys(("awk", "gawk"), "-F -v -f -i"),
    **dict.fromkeys(("perl", "ruby"), "-e -E -M -I"),
    **dict.fromkeys(("jq", "yq"), "-f"),
}
_WRITERS = {
    **dict.fromkeys(("tee", "sponge", "vi", "vim", "nvim", "nano", "ed", "ex", "dos2unix", "unix2dos"), "-c"),
    "touch": "-d -t -r --date --reference",
    "truncate": "-s -r --size --reference",
    "mkdir": "-m --mode",
}
_COPIERS = {
    **dict.fromkeys(("cp", "mv", "ln"), "-t -S --target-directory"),
    "install": "-t -m -o -g --target-directory",
    "rsync": "-e --exclude --include --filter --exclude-from",
    "scp": "-P -i -o -F",
}
_DOWNLOADERS = {
    "curl": ("-o --output", "--output-dir"),
    "wget": ("-O --output-document", "-P --directory-prefix"),
}
_AWK_OUTPUT = re.compile(r'\bprintf?\b(?:[^;}">]|"[^"]*"){0,200}+>>?\s*"([^"]+)"')
# These name files, or text that looks like one, and never open them.
_INERT = frozenset(
    {"echo", "printf", "ls", "tree", "stat", "file", "du", "test", "[", ":", "cd", "pushd", "gh", "which"}
    | {"basename", "dirname", "realpath", "readlink", "mktemp", "export", "test-path"}
)


def only_handles_files(program: str) -> bool:
    """Whether the files that it uses say all there is to say about it."""
    tables = (_READERS, _SCRIPTED, _WRITERS, _COPIERS, ("echo", "printf", "rm", "unlink", "rmdir", "dd"))
    return program not in ("perl", "ruby", "source", ".") and any(program in table for table in tables)


def prints_files(command: Command) -> bool:
    """Whether it prints lines of the files that it reads."""
    is_reader = command.program in _READERS or command.program in _SCRIPTED
    changes = any(access.mode == "write" for access in command.files)
    return is_reader and not changes and command.program not in ("wc", "cmp", "source", ".")


def files_used(command: Command, stdin: str) -> tuple[Access, ...]:
    return tuple(
        Access(joined(command.cwd, path), mode, tree)
        for paths, mode, tree in _uses(command, stdin)
        for path in paths
        if path not in ("", "-", "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr")
    )


def _uses(command: Command, stdin: str) -> Iterator[_Use]:
    program, args = command.program, command.args
    if program in _INERT or args == ("--help",):
        return
    if program in _READERS:
        options = Options(args, _READERS[program])
        inputs = 1 if program in ("uniq", "split") else len(options.operands)
        yield options.operands[:inputs], "read", program == "diff"
        yield options.operands[inputs:] + options.values("-o", "--output"), "write", False
    elif program in _SCRIPTED:
        yield from _scripted(program, Options(args, _SCRIPTED[program]))
    elif program in _WRITERS:
        yield Options(args, _WRITERS[program] if program != "tee" else "").operands, "write", False
    elif program in _COPIERS:
        yield from _copied(command, Options(args, _COPIERS[program]))
    elif git := read_git(command):
        yield from _git(git, stdin)
    else:
        if is_python(program):
            yield from (([path], mode, False) for path, mode in effects_of(args, stdin).files)
        yield from _other(command, stdin)


def _scripted(program: str, options: Options) -> Iterator[_Use]:
    if searcher := SEARCHERS.get(program):
        recurses = searcher.recurses_with is None or options.has(*searcher.recurses_with.split())
        recurses |= "recurse" in options.values("-d", "--directories")
        yield options.operands[not options.values(*searcher.no_pattern.split()) :], "read", recurses
        yield options.values("-f", "--file"), "read", False
        return
    own_script = ("-e", "--expression", "-f", "--file", *(("-E",) if program == "perl" else ()))
    # The sed of macOS is given an empty backup suffix as a word of its own.
    operands = options.operands[program == "sed" and options.operands[:1] == [""] :]
    files = operands if options.values(*own_script) else operands[1:]
    if program.endswith("awk"):
        yield _AWK_OUTPUT.findall("".join(operands[:1])), "write", False
    yield files + options.values("-f", "--file"), "read", False
    if options.has("-i", "--in-place", "--inplace"):
        yield files, "write", False


def _copied(command: Command, options: Options) -> Iterator[_Use]:
    program = command.program
    folders = options.values("-t", "--target-directory") if program not in ("rsync", "scp") else []
    *sources, target = [*options.operands, *folders] or [""]
    if not sources or (program == "rsync" and options.has("-n", "--dry-run")):
        return
    yield sources, "mention" if program == "ln" else "read", True
    if program == "mv":
        yield sources, "delete", True
    is_folder = (
        folders or len(sources) > 1 or target.endswith("/") or os.path.isdir(joined(command.cwd, target))
    )
    if is_folder and not options.has("-T"):
        # To rsync, `source/` means what is in it.
        names = (os.path.basename(source if program == "rsync" else source.rstrip("/")) for source in sources)
        yield [f"{target}/{name}" for name in names], "write", True
    else:
        yield [target], "write", True


def _git(git: Git, stdin: str) -> Iterator[_Use]:
    options, operands = git.options, git.options.operands
    yield git.paths(options.values("--output")), "write", False
    match git.subcommand:
        case "show" | "cat-file":
            yield git.paths([spec.partition(":")[2] for spec in operands if ":" in spec]), "read", False
        case "log" if ranges := options.values("-L"):
            yield git.paths([spec.rpartition(":")[2] for spec in ranges]), "read", False
        case "diff" | "blame" | "grep":
            yield git.paths(operands[git.subcommand == "grep" :]), "mention", True
        case "config" if git.writes_config:
            yield git.paths(options.values("-f", "--file")), "write", False
        case _ if git.changes_nothing:
            return
        case "rm" if not options.has("--cached"):
            yield git.paths(operands), "delete", True
        case "mv":
            yield from _copied(Command(("mv",), git.cwd), Options(git.paths(operands)))
        case "clean":
            yield git.paths(operands), "delete", False
        case "apply" if not options.has("--check", "--stat", "--cached"):
            yield _patched(stdin, git.cwd), "write", False
    yield git.overwritten, "write", False


def _other(command: Command, stdin: str) -> Iterator[_Use]:
    program, args = command.program, command.args
    options = Options(args)
    match program:
        case "rm" | "unlink" | "shred" | "rmdir" | "trash":
            yield options.operands, "delete", program == "trash" or options.has("-r", "-R", "--recursive")
        case "rimraf":
            yield options.operands, "delete", True
        case "find":
            found = read_find(args)
            yield found.matches if found.deletes else (), "delete", True
        case "chmod" | "chown" | "chgrp":
            # A mode such as -w looks like an option.
            yield options.operands[not options.has("-w", "-x", "-r") :], "write", False
        case "dd":
            yield [word[3:] for word in args if word.startswith("if=")], "read", False
            yield [word[3:] for word in args if word.startswith("of=")], "write", False
        case "gzip" | "gunzip" | "bzip2" | "xz":
            yield options.operands, "read" if options.has("-c", "-l", "-t", "--stdout") else "write", False
        case "tar":
            yield from _tar(args)
        case "unzip":
            yield _inside(Options(args, "-d").values("-d")), "write", False
            yield options.operands[:1], "read", False
        case "zip":
            yield options.operands[:1], "write", False
            yield options.operands[1:], "read", True
        case "curl" | "wget":
            yield from _download(program, args)
        case "patch" | "apply_patch" | "applypatch" if not options.has("--dry-run"):
            yield _patched("\n".join((*args, stdin)), command.cwd), "write", False
            yield Options(args, "-p -i -d -o").operands[:1] if program == "patch" else (), "write", False
        case _:
            yield [word.rpartition("=")[2] for word in args if "\n" not in word], "mention", False


def _tar(args: tuple[str, ...]) -> Iterator[_Use]:
    dashed = [word if index or word.startswith("-") else f"-{word}" for index, word in enumerate(args)]
    options = Options(dashed, "-f --file -C --directory --exclude")
    creates = options.has("-c", "--create", "-r", "-u")
    yield options.values("-f", "--file"), "write" if creates else "read", False
    if creates:
        folder = next(iter(options.values("-C", "--directory")), ".")
        yield [joined(folder, path) for path in options.operands], "read", True
    elif options.has("-x", "--extract"):
        yield _inside(options.values("-C", "--directory") or ["."]), "write", False


def _download(program: str, args: tuple[str, ...]) -> Iterator[_Use]:
    to_file, to_folder = _DOWNLOADERS[program]
    options = Options(args, f"{to_file} {to_folder} -T --upload-file")
    names, folders = options.values(*to_file.split()), options.values(*to_folder.split())
    keeps_remote_name = options.has("-O", "--remote-name") if program == "curl" else not names
    yield names + _inside(folders or (["."] if keeps_remote_name else [])), "write", False
    yield options.values("-T", "--upload-file") + [word.partition("@")[2] for word in args], "mention", False


def _inside(folders: list[str]) -> list[str]:
    return [f"{folder}/{UNKNOWN}" for folder in folders]


def _patched(text: str, cwd: str) -> list[str]:
    from swarmhooks.calls.patch import parse_patch

    return [path for write in parse_patch(text, cwd) for path in (write.path, write.moved_from) if path]
