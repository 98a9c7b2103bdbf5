"""Follows a script's tree as a shell would, running nothing, and lists every command it could start."""

from __future__ import annotations

import os
from collections.abc import Sequence

from swarmhooks.calls.shell import syntax
from swarmhooks.calls.shell.cmdlets import as_posix, is_cmdlet
from swarmhooks.calls.shell.expansion import MAX_WORD_CHARS, Expander, Shell
from swarmhooks.calls.shell.file_use import files_used
from swarmhooks.calls.shell.find import read_find
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.output import content_of, only_counts, output_of, secret_files_shown
from swarmhooks.calls.shell.parsing import parse
from swarmhooks.calls.shell.script import (
    CONTAINER,
    DISKS,
    PRIVATE,
    SECRET,
    UNKNOWN,
    Access,
    Command,
    Script,
    joined,
)
from swarmhooks.calls.shell.searchers import SEARCHERS
from swarmhooks.calls.shell.secret_files import may_be_secret
from swarmhooks.calls.shell.syntax import Node, TooComplex
from swarmhooks.calls.shell.wrappers import Inner, unwrap

MAX_STEPS = 10_000
MAX_NESTED_SCRIPTS = 200
_MAX_TEXT_CHARS = 5 * MAX_WORD_CHARS
_LISTERS = ("ls", "git", *SEARCHERS)
_TERMINAL = "/dev/tty"
_FOLDER_STACK = "folder stack"


class Walk:
    """Each step returns what it would print, which becomes the next stage's input or a word."""

    def __init__(self) -> None:
        self.met_powershell = False
        self._commands: list[Command] = []
        self._unparsed: list[str] = []
        self._leaks = self._shows = False
        self._private: list[str] = []
        self._source_of_secret = ""
        self._written: dict[str, str] = {}
        self._uncalled: dict[str, Node] = {}
        self._running: list[str] = []
        self._steps = self._depth = self._scripts = self._chars = 0

    def script(self, source: str, shell: Shell) -> Script:
        refusal = None
        try:
            self._store([_TERMINAL], self._run(parse(source, shell.dialect), shell, ""))
            # The shell may outlive this command, and a later one call what was only defined here.
            while self._uncalled:
                self._function(next(iter(self._uncalled)), (UNKNOWN,), shell.child(), "")
        except TooComplex as limit:
            refusal = str(limit)
        leak = self._source_of_secret if self._leaks else None
        shown = tuple(dict.fromkeys(self._private)) if self._shows else ()
        return Script(tuple(self._commands), leak, tuple(self._unparsed), refusal, shown)

    def _enter(self) -> None:
        self._steps += 1
        self._depth += 1
        syntax.check_nesting(self._depth)
        if self._steps > MAX_STEPS or self._scripts > MAX_NESTED_SCRIPTS or self._chars > _MAX_TEXT_CHARS:
            raise TooComplex("too many commands, loop rounds or nested scripts")

    def _run(self, node: Node, shell: Shell, stdin: str) -> str:
        self._enter()
        output = self._step(node, shell, stdin)
        self._chars += len(output) if isinstance(node, syntax.Call) else 0
        self._depth -= 1
        return output

    def _step(self, node: Node, shell: Shell, stdin: str) -> str:
        match node:
            case syntax.Call():
                return self._call(node, shell, stdin)
            case syntax.Block():
                return self._block(node, shell, stdin)
            case syntax.Redirected():
                return self._redirected(node, shell, stdin)
            case syntax.Pipeline(stages):
                first = last = len(self._commands)
                for stage in stages:
                    last = len(self._commands)
                    stdin = self._run(stage, shell.child() if shell.dialect == "bash" else shell, stdin)
                if len(self._commands) == last + 1 and only_counts(self._commands[last]):
                    self._mute(first, last)
                return stdin
            case syntax.Loop(variable, words, body):
                rounds = []
                for value in self._expander(shell, stdin).arguments(words):
                    shell.assign(variable, (value,))
                    rounds.append(self._run(body, shell, stdin))
                return "".join(rounds)
            case syntax.Function(name, body):
                shell.functions = {**shell.functions, name: body}
                self._uncalled[name] = body
            case syntax.Unparsed(text):
                self._unparsed.append(text)
        return ""

    def _mute(self, first: int, end: int) -> None:
        if not any(command.program == "tee" for command in self._commands[first:end]):
            self._commands[first:end] = (
                command._replace(muted=True) for command in self._commands[first:end]
            )

    def _expander(self, shell: Shell, stdin: str) -> Expander:
        return Expander(shell, lambda body: self._run(body, shell.child(), stdin))

    def _block(self, block: syntax.Block, shell: Shell, stdin: str) -> str:
        inner = shell.child() if block.subshell or block.conditional else shell
        output = "".join([self._run(step, inner, stdin) for step in block.steps])
        if block.conditional and inner.variables is not shell.variables:
            for name, values in inner.variables.items():
                if values != shell.variables.get(name):
                    shell.assign(name, tuple(dict.fromkeys(shell.variables.get(name, ()) + values)))
        return output

    def _redirected(self, node: syntax.Redirected, shell: Shell, stdin: str) -> str:
        files: list[Access] = []
        sinks: list[str] = []
        for redirect in node.redirects:
            targets = self._expander(shell, stdin).unsplit(redirect.target)
            paths = [_placed(joined(shell.cwd, target), shell) for target in targets]
            if redirect.kind == "text":
                stdin = "\n".join(targets)
            elif redirect.kind == "read":
                stdin = "".join(content_of(path, self._written) for path in paths)
                files += (Access(path, "read") for path in paths)
                if private := list(filter(may_be_secret, paths)):
                    self._private += private
                    stdin += PRIVATE
            elif redirect.kind == "write":
                files += (Access(path, "write") for path in paths)
                sinks = paths if redirect.descriptor == 1 else sinks
            elif redirect.descriptor == 1 and targets == ("2",):
                sinks = [_TERMINAL]
        first = len(self._commands)
        cwd, output = shell.cwd, self._run(node.body, shell, stdin)
        kept = [one for one in files if not one.spelled.startswith("/dev/") or one.spelled.startswith(DISKS)]
        self._attach(kept, first, cwd)
        self._store(sinks, output)
        if sinks == ["/dev/null"]:
            self._mute(first, len(self._commands))
        return output if sinks in ([], ["/dev/stdout"]) else ""

    def _attach(self, files: list[Access], first: int, cwd: str) -> None:
        if files and len(self._commands) == first:
            self._commands.append(Command((), cwd))
        if files:
            last = self._commands[-1]
            self._commands[-1] = last._replace(files=(*last.files, *files))

    def _store(self, paths: Sequence[str], text: str) -> None:
        for path in paths:
            if path not in ("/dev/null", "/dev/stdout"):
                self._leaks |= SECRET in text
                self._shows |= PRIVATE in text and path in (_TERMINAL, "/dev/stderr")
                self._written[os.path.normpath(path)] = text

    def _call(self, call: syntax.Call, shell: Shell, stdin: str) -> str:
        argv = self._expander(shell, stdin).arguments(call.words)
        self.met_powershell |= any(map(_names_env_drive, call.words))
        own = shell.child() if call.words and call.assignments else shell
        for name, word in call.assignments:
            own.assign(name, self._expander(own, stdin).unsplit(word))
        if argv and argv[0] in shell.functions and argv[0] not in self._running:
            self._uncalled[argv[0]] = shell.functions[argv[0]]
            return self._function(argv[0], argv[1:], own, stdin)
        return self._start(
            as_posix(argv, stdin) if argv and shell.dialect == "powershell" else argv, own, stdin
        )

    def _function(self, name: str, args: Sequence[str], shell: Shell, stdin: str) -> str:
        self._running.append(name)
        _set_arguments(shell, (name, *args))
        output = self._run(self._uncalled.pop(name), shell, stdin)
        self._running.pop()
        return output

    def _start(self, argv: Sequence[str], shell: Shell, stdin: str) -> str:
        if not argv:
            return ""
        self._chars += sum(map(len, argv))
        self._enter()
        cwd = _placed(shell.cwd, shell)
        command = Command(tuple(argv), cwd, shell.variables, input=stdin, in_container=shell.in_container)
        self.met_powershell |= is_cmdlet(command.program)
        inners = unwrap(command, stdin, lambda path: content_of(joined(shell.cwd, path), self._written))
        files = () if inners else files_used(command, stdin)
        if shell.in_container:
            files = tuple(access._replace(spelled=_placed(access.spelled, shell)) for access in files)
        command = command._replace(files=files, wraps=bool(inners))
        if command.program == "find":
            command = command._replace(lists=read_find(command.args).matches)
        self._commands.append(command)
        if inners:
            output = "".join([self._inner(inner, shell, stdin) for inner in inners])
        else:
            output = (
                "" if _builtin(command, shell, stdin) else output_of(command, stdin, shell, self._written)
            )
            private = secret_files_shown(command)
            self._private += private
            if command.program in _LISTERS:
                self._commands[-1] = command._replace(lists=tuple(output.splitlines()))
            output += f"{UNKNOWN}{PRIVATE}\n" if private else ""
        if (
            SECRET in output
            and not (self._leaks or inners)
            and (SECRET not in stdin or not self._source_of_secret)
        ):
            self._source_of_secret = command.text
        if command.program == "cp" and len(files) == 2 and may_be_secret(files[0].spelled):
            self._private.append(files[0].spelled)
            self._store([files[1].spelled], PRIVATE)
        if command.program in ("tee", "sponge"):
            self._store([access.spelled for access in command.files], stdin)
        self._depth -= 1
        return output

    def _inner(self, inner: Inner, shell: Shell, stdin: str) -> str:
        if not inner.same_shell:
            shell = shell.child()
            shell.cwd = shell.cwd if inner.cwd == "." else joined(shell.cwd, inner.cwd)
            shell.dialect = inner.dialect
        if inner.in_container:
            shell = Shell(CONTAINER, "bash", {}, in_container=True)
        for name, _, value in (assignment.partition("=") for assignment in inner.assignments):
            shell.assign(name, (value,))
        if inner.code is None:
            return self._start(inner.argv, shell, stdin)
        self._scripts += 1
        self._chars += 20 * len(inner.code)  # Parsing costs far more than copying.
        if inner.argv:
            _set_arguments(shell, inner.argv)
        return self._run(parse(inner.code, shell.dialect), shell, "" if inner.code == stdin else stdin)


def _placed(path: str, shell: Shell) -> str:
    is_here = not shell.in_container or path.startswith((CONTAINER, "/dev/"))
    return path if is_here else CONTAINER + path


def _names_env_drive(word: syntax.Word) -> bool:
    """Bash reads `$env:NAME` as a variable called env."""
    return any(isinstance(part, syntax.Variable) and part.name in ("env", "Env") for part in word)


def _set_arguments(shell: Shell, argv: Sequence[str]) -> None:
    for position, value in enumerate(argv[:10]):
        shell.assign(str(position), (value,))
    shell.assign("@", tuple(argv[1:]))
    shell.assign("*", (" ".join(argv[1:]),))


def _builtin(command: Command, shell: Shell, stdin: str) -> bool:
    """Applies a command that changes the shell itself."""
    stack = shell.variables.get(_FOLDER_STACK, ())
    match command.program:
        case "cd" | "pushd":
            target = next(iter(Options(command.args).operands), None)
            folder = (
                shell.lookup("HOME" if target is None else "OLDPWD") if target in (None, "-") else (target,)
            )
            shell.assign("OLDPWD", (shell.cwd,))
            if command.program == "pushd":
                shell.assign(_FOLDER_STACK, (*stack, shell.cwd))
            shell.cwd = joined(shell.cwd, (folder and folder[0]) or UNKNOWN)
        case "popd":
            shell.cwd = stack[-1] if stack else UNKNOWN
            shell.assign(_FOLDER_STACK, stack[:-1])
        case "read":
            for name in Options(command.args, "-d -p -n -t -u").operands:
                shell.assign(name, tuple(dict.fromkeys(stdin.splitlines()))[:100] or (UNKNOWN,))
        case "set" if command.args[:1] == ("--",):
            _set_arguments(shell, (UNKNOWN, *command.args[1:]))
        case "unset":
            for name in Options(command.args).operands:
                shell.assign(name, ("",))
        case _:
            return False
    return True
