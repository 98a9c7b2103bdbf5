"""What the user docs and `--help` show, which programs are written against.

public_surface.json gains an entry when the docs do; none may change or go. The code may offer more.
"""

import inspect
import json
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest
import typer
from support import agent_writes, commit, write

import swarmhooks
from swarmhooks import Swarm
from swarmhooks.cli.app import COMMANDS, build
from swarmhooks.core.project import Project
from swarmhooks.service.http import build_app

PINNED = json.loads(Path(__file__).with_name("public_surface.json").read_text())
FRAMEWORKS = {"langchain": "langchain", "openai_agents": "agents", "pydantic_ai": "pydantic_ai"}
# docs/python-api.md names the members of these that are public; they are not built by users.
PARTLY_PUBLIC = {
    "Event": """kind text messages failed cwd env tool.name tool.arguments tool.id tool.command tool.reads
        tool.writes""",
    "Scope": """project.root briefing preview task.id task.text task.files plan.path plan.tasks plan.current
        plan.done plan.total ticked edits session.id session.role session.model session.parent_id
        session.state.get session.state.set session.state.delete session.window.get session.window.set
        session.window.delete enabled report defer""",
    "Write": "path content deleted",
    "Edit": "path before after",
}
LESSON = "Rebuild the search index after each migration"
JSON_COMMANDS = [
    ["plan"],
    ["context"],
    ["check"],
    ["coupling", "a.py"],
    ["lessons", "add", LESSON],
    ["lessons", "list"],
    ["lessons", "search", "migration"],
    ["lessons", "promote", LESSON],
    ["lessons", "retract", LESSON],
    ["lessons", "restore", LESSON],
    ["guard", "git push -f"],
    ["run", "before_tool_dispatch", "--hooks", "hook.json"],
    ["log", "--verify"],
    ["status"],
    ["report"],
    ["handoff"],
    ["doctor"],
    ["trust", "--yes"],
    ["approve"],
    ["contract", "verify"],
    ["service", "status"],
    ["service", "stop"],
]


def parameters(function):
    listed = inspect.signature(function).parameters.values()
    return [
        ("*" if one.kind is one.KEYWORD_ONLY else "") + one.name + ("" if one.default is one.empty else "=")
        for one in listed
        if one.name != "self"
    ]


def broken_signatures(pinned, found):
    """Those that a call written against the pinned one would no longer fit. Optional additions are fine."""

    def fits(old, new):
        positional = [one for one in old if one[0] != "*"]
        added = [one for one in new if one not in old]
        return (
            new[: len(positional)] == positional and set(old) <= set(new) and all("=" in one for one in added)
        )

    return {
        name: found.get(name)
        for name, old in pinned.items()
        if name not in found or not fits(old, found[name])
    }


def missing(pinned, found):
    gone = [name for name in pinned if name not in found]
    return gone + [
        f"{name} {one}" for name in found for one in pinned.get(name, []) if one not in found[name]
    ]


def python_surface():
    surface = {}
    for name in swarmhooks.__all__:
        exported = getattr(swarmhooks, name)
        if name == "Kind":
            # Written like optional keywords: their order is free, and more may come.
            surface[name] = [f"*{kind.name}={kind.value}" for kind in exported]
        elif name in ("Session", "SwarmError", "Unreachable", *PARTLY_PUBLIC):
            surface[name] = []
        else:
            surface[name] = parameters(exported)
        if name in ("Swarm", "Session", "Candidate"):
            methods = inspect.getmembers(exported, inspect.isroutine)
            surface |= {f"{name}.{key}": parameters(one) for key, one in methods if key[0] != "_"}
    return surface


def framework_surface(name):
    module = import_module(f"swarmhooks.frameworks.{name}")
    return {exported: parameters(getattr(module, exported).__init__) for exported in module.__all__}


def command_surface(command=None, name="swarmhooks"):
    command = command or typer.main.get_command(build(list(COMMANDS)))
    surface = {name: [flag for one in command.params for flag in one.opts if flag.startswith("-")]}
    for key, below in getattr(command, "commands", {}).items():
        surface |= command_surface(below, f"{name} {key}")
    return surface


def keys_of(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, f"{path}[]")}
    if isinstance(value, dict):
        return {
            key
            for name, item in value.items()
            for key in {f"{path}.{name}"} | keys_of(item, f"{path}.{name}")
        }
    return set()


def json_surface(root, cli):
    for number in range(4):
        write(root / "a.py", f"a = {number}\n")
        write(root / "b.sql", f"-- {number}\n")
        commit(root)
    hook = {
        "name": "x",
        "events": ["before_tool_dispatch"],
        "handler": {"type": "command", "command": "true"},
    }
    write(root / "hook.json", json.dumps(hook))
    session = Swarm(root).session("one")
    session.system_transform()
    agent_writes(session, root / "a.py", "try:\n    run()\nexcept Exception:\n    pass\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}
    cli(
        "hook",
        "codex",
        stdin={"hook_event_name": "PreToolUse", "session_id": "two", "cwd": str(root), **call},
    )
    write(root / "AgentHook.md", "# Contract\n")
    cli("contract", "lock")
    return {
        " ".join(words): sorted(keys_of(cli(*words, "--json", stdin=call).json)) for words in JSON_COMMANDS
    }


def test_exported_names_and_signatures():
    assert broken_signatures(PINNED["python"], python_surface()) == {}


def test_what_a_hook_may_use(planned):
    seen = {}

    def hook(event, scope):
        if scope.edits:
            given = {"Event": event, "Scope": scope, "Write": event.tool.writes[0], "Edit": scope.edits[0]}
            seen.update({name: attrgetter(*PARTLY_PUBLIC[name].split())(one) for name, one in given.items()})

    outcome = agent_writes(Swarm(planned, hooks=[hook]).session("a", task="2.1"), planned / "a.py", "a = 1\n")
    assert list(seen) == list(PARTLY_PUBLIC), outcome.notices
    assert seen["Edit"][::2] == ("a.py", "a = 1\n")


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_framework_integrations(name):
    pytest.importorskip(FRAMEWORKS[name])
    assert broken_signatures(PINNED["frameworks"][name], framework_surface(name)) == {}


def test_commands_and_flags():
    assert missing(PINNED["commands"], command_surface()) == []


def test_json_keys(example, cli):
    assert missing(PINNED["json"], json_surface(example, cli)) == []


def test_routes(project):
    routes = build_app(Project(project), {}, "token").routes
    assert missing(PINNED["routes"], {route.path: route.methods for route in routes}) == []
