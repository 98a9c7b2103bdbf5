"""Seeded properties of the shell analysis. The generated commands are never run."""

import shlex
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmhooks.calls.effects import Effects
from swarmhooks.calls.shell import analyse
from swarmhooks.calls.site import Site
from swarmhooks.core.settings.schema import Config
from swarmhooks.events import ToolCall
from swarmhooks.features.guard import RULES
from swarmhooks.features.guard.memory import Known
from swarmhooks.features.guard.settings import CommandRule, GuardConfig, PathRule
from swarmhooks.features.guard.verdict import judge

ENV = {"HOME": "/home/u"}
NEW_SESSION = SimpleNamespace(known=Known(), note_lease=lambda branches: None)
CONFIG = Config(
    sections={
        "guard": GuardConfig(
            paths=(PathRule("gen/**", ("read", "write")),), commands=(CommandRule("make x"),)
        )
    }
)
GUARDED = {"git push -f": "force-push", "gh auth token >&2": "print-token", "rm -rf /p/src": "rm-recursive"}
WORDS = r"""git push -f rm -rf find -exec {} xargs -I bash -c pwsh eval env sudo cd echo printf cat tee cp tar
    if then fi for in do done case esac function f() EOF << <<- <<< < > >> 2>&1 >& | || && & ; ;; ( ) { }
    (( )) [[ ]] $( ${ $(( ` ' " \ $ $a $@ a= a=( # ~ * , :- é @' '@ @{ @( $env:A Remove-Item -Path
    Set-Content foreach % [IO.File]:: read gh auth token config checkout submodule -- gen/a .. / [ ] = =="""
FRAGMENTS = [*WORDS.split(), "\n", "\t", "\\\n", "\0", "\ud800"]

texts = st.text(
    st.characters(codec="utf-8", min_codepoint=32) | st.sampled_from("'\"`$\\(){};|&<>#\n"), max_size=20
)
soups = st.lists(
    st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from(["", " ", " "])).map("".join), max_size=20
).map("".join)
WRAPPINGS = [
    lambda inner: f"bash -c {shlex.quote(inner)}",
    lambda inner: f"sudo timeout 5 sh -c {shlex.quote(inner)}",
    lambda inner: f"eval {shlex.quote(inner)}",
    lambda inner: f"echo {shlex.quote(inner)} | sh",
    lambda inner: f"git submodule foreach {shlex.quote(inner)}",
    lambda inner: f"( {inner}\n)",
    lambda inner: f"{{ {inner}\n}} 2>/dev/null",
    lambda inner: f'echo "$( {inner}\n)"',
    lambda inner: f"if true; then {inner}\nfi",
    lambda inner: f"for i in 1; do {inner}\ndone",
    lambda inner: f"case a in a) {inner}\n;; esac",
    lambda inner: f"ls 2>&1 && {inner}",
    lambda inner: f"cat <<E{len(inner)}\nit's\nE{len(inner)}\n{inner}",
    lambda inner: f"bash <<'E{len(inner)}'\n{inner}\nE{len(inner)}",
]


def rule_for(command, shell="bash"):
    call = ToolCall(shell, {}, cwd="/p", command=command, shell=shell)
    effects = Effects(call, Site(("/p",), ENV, lambda *_: ""))
    assert effects.action.activity
    assert all(check.tool for check in effects.checks)
    finding = judge(effects, CONFIG, NEW_SESSION)
    return finding and finding.rule


def wrapped(command, wrappings):
    for wrap in wrappings:
        command = wrap(command)
    return command


@given(st.sampled_from(sorted(GUARDED)), st.lists(st.sampled_from(WRAPPINGS), max_size=4))
def test_no_wrapping_hides_a_command(command, wrappings):
    assert rule_for(wrapped(command, wrappings)) == GUARDED[command]


@given(st.sampled_from(sorted(GUARDED)), texts, texts, st.lists(st.sampled_from(WRAPPINGS), max_size=2))
def test_a_mention_is_never_a_command(command, before, after, wrappings):
    assert rule_for(wrapped(shlex.join(["git", "commit", "-m", before + command + after]), wrappings)) is None


@given(st.lists(texts, max_size=4))
def test_quoted_arguments_come_back_as_they_were(arguments):
    escaped = [
        '"' + "".join("\\" + c if c in '\\"$`' else c for c in argument) + '"' for argument in arguments
    ]
    for spelled in (map(shlex.quote, arguments), escaped):
        script = analyse(" ".join(["prog", *spelled]))
        assert ([command.argv for command in script.commands], script.unparsed) == (
            [("prog", *arguments)],
            (),
        )


@given(st.lists(texts, max_size=4))
def test_powershell_arguments_come_back_as_they_were(arguments):
    script = analyse(
        " ".join(["prog", *("'" + one.replace("'", "''") + "'" for one in arguments)]), shell="powershell"
    )
    assert [arg for command in script.commands for arg in command.args] == arguments


@pytest.mark.parametrize("shell", ["bash", "powershell"])
@given(soup=soups)
def test_nothing_that_follows_makes_a_force_push_pass(shell, soup):
    assert rule_for(f"git push -f\n{soup}", shell) is not None


@pytest.mark.parametrize("shell", ["bash", "powershell"])
@given(soup=soups)
def test_any_text_gets_a_verdict(shell, soup):
    assert rule_for(soup, shell) in (None, *RULES)


def test_a_path_that_no_file_can_have():
    assert rule_for("Remove-Item -Recurse (Join-Path \ud800 a)", "powershell") == "rm-recursive"
