"""The manual's examples, missing extras, and a server that never stops."""

import re
import subprocess
import sys

import pytest
from frameworks.script import say
from support import REPOSITORY

from swarmhooks import Kind
from swarmhooks.frameworks._roster import MAX_OPEN_CONVERSATIONS, Roster

LIBRARIES = {"LangChain": "langchain", "OpenAI Agents SDK": "agents", "Pydantic AI": "pydantic_ai"}


def run_examples(text, **names):
    examples = re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)
    assert examples
    for example in examples:
        exec(example, names)
    return names


def test_the_examples_of_the_python_api(example, monkeypatch):
    monkeypatch.chdir(example)
    run_examples((REPOSITORY / "docs/python-api.md").read_text())


@pytest.mark.parametrize("heading", LIBRARIES)
def test_the_examples_of_each_framework(heading, planned, monkeypatch):
    pytest.importorskip(LIBRARIES[heading])
    from importlib import import_module

    from frameworks.script import Actor, call

    module = {"agents": "openai_agents"}.get(LIBRARIES[heading], LIBRARIES[heading])
    actor, ran = Actor([call("bash", command="make deploy"), say(), say()]), []
    (planned / ".swarm/config.toml").write_text(
        '[[guard.commands]]\nprefix = "make deploy"\ndecision = "ask"\nreason = "Deploys need a person."'
    )

    def bash(command: str) -> str:
        """Runs a command."""
        ran.append(command)
        return "ok"

    monkeypatch.chdir(planned)
    section = (REPOSITORY / "docs/frameworks.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    run_examples(section, model=import_module(f"frameworks.drive_{module}").scripted(actor), bash=bash)
    assert ran == ["make deploy"]
    assert "[swarmhooks brief]" in actor.sent[-1].system


@pytest.mark.parametrize("module", ["langchain", "openai_agents", "pydantic_ai"])
def test_a_missing_extra_is_named(module):
    code = f"import sys; sys.path.insert(0, sys.argv[1]); import swarmhooks.frameworks.{module}"
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", code, REPOSITORY / "src"], capture_output=True, text=True
    )
    assert f'pip install ".[{module.replace("_", "-")}]"' in done.stderr.splitlines()[-1]


def test_a_run_without_a_conversation_closes_its_session(driver, framework, events):
    if framework == "pydantic_ai":
        pytest.skip("there every run has a conversation id, which a later one may continue")
    driver.run(driver.agent("architect", say(), resumable=False), "Go", None)
    assert events[-1].kind is Kind.SESSION_END


def test_the_longest_idle_conversation_is_closed(swarm, events):
    roster = Roster.of(swarm)
    for name in ("busy", "idle"):
        roster.open(name, None).end_run(failed=False)
    for number in range(MAX_OPEN_CONVERSATIONS):
        Roster.of(swarm).open(str(number), None)
        roster.open("busy", None)
    assert [event.session_id for event in events if event.kind is Kind.SESSION_END] == ["idle"]
