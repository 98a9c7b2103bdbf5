"""What programs are written against. public_surface.json may gain entries; none may change or go."""

import inspect
import json
from importlib import import_module
from pathlib import Path

import pytest
import typer
from support import agent_writes, commit, write

import swarmhooks
from swarmhooks import Swarm
from swarmhooks.cli.app import COMMANDS, build
from swarmhooks.project.workspace import Project
from swarmhooks.service.http import build_app

PINNED = json.loads(Path(__file__).with_name("public_surface.json").read_text())
FRAMEWORKS = {"langchain": "langchain", "openai_agents": "agents", "pydantic_ai": "pydantic_ai"}
# docs/python-api.md names the members of these that are public; they are not built by users.
PARTLY_PUBLIC = {
    "Event": "kind text messages tool failed cwd env",
    "Scope": "project briefing preview task plan ticked edits session enabled report defer",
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


def python_surface():
    surface = {}
    for name in swarmhooks.__all__:
        exported = getattr(swarmhooks, name)
        if name == "Kind":
            surface[name] = [f"{kind.name}={kind.value}" for kind in exported]
        elif name in ("Session", "SwarmError", *PARTLY_PUBLIC):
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
    assert python_surface() == PINNED["python"]


def test_what_a_hook_may_use(planned):
    seen = []
    Swarm(planned, hooks=[lambda event, scope: seen.append({"Event": event, "Scope": scope})]).session(
        "a"
    ).prompt("go")
    for name, members in PARTLY_PUBLIC.items():
        assert [member for member in members.split() if not hasattr(seen[-1][name], member)] == []


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_framework_integrations(name):
    pytest.importorskip(FRAMEWORKS[name])
    assert framework_surface(name) == PINNED["frameworks"][name]


def test_commands_and_flags():
    assert command_surface() == PINNED["commands"]


def test_json_keys(example, cli):
    found = json_surface(example, cli)
    assert {name: sorted(set(keys) - set(found[name])) for name, keys in PINNED["json"].items()} == {
        name: [] for name in found
    }


def test_routes(project):
    routes = build_app(Project(project), {}, "token").routes
    assert {route.path: sorted(route.methods) for route in routes} == PINNED["routes"]
