"""Most tests run the command with every module imported beforehand. These show that it needs no such help."""

import subprocess
import sys

import pytest
from support import eventually, swarmhooks

EACH_COMMAND_FIRST = """
import sys
from swarmhooks.cli.app import COMMANDS

for command in COMMANDS:
    for name in [name for name in sys.modules if name.startswith("swarmhooks")]:
        del sys.modules[name]
    from swarmhooks.cli.app import main

    assert main([command, "--help"]) == 0, command
"""


def test_each_command_can_be_the_first_to_be_imported():
    done = subprocess.run([sys.executable, "-c", EACH_COMMAND_FIRST], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "words", [["context"], ["plan", "--json"], ["guard", "git push -f"], ["plan", "--no"]]
)
def test_the_installed_script_answers_as_the_fork_does(example, words):
    cold = swarmhooks(*words, cwd=example, cold=True)
    assert cold.out or cold.err
    assert swarmhooks(*words, cwd=example) == cold


def test_the_hook_before_a_command_parses_no_markdown(example):
    def imports(event, **fields):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(example), **fields}
        env = {"PYTHONPROFILEIMPORTTIME": "1"}
        return swarmhooks("hook", "claude-code", cwd=example, stdin=payload, env=env, cold=True).err

    def spares_the_parser():
        """A start may find the files too new for their times to be trusted."""
        assert "markdown_it" in imports("SessionStart", source="startup")
        return "markdown_it" not in imports("PreToolUse", tool_name="Bash", tool_input={"command": "make"})

    eventually(spares_the_parser)
