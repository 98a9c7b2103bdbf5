import copy
import json

import pytest
import yaml
from features.declared.definitions import BLOCK, LS, errors, hook, plugin_file, prints, recorder, seen
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from swarmhooks.features.declared.loading import Declared
from swarmhooks.system.files import FileCache

EVENTS = """before_context_build after_context_build before_model_call after_model_call before_tool_dispatch
    after_tool_dispatch run_completed run_failed""".split()
CAPABILITIES = """rewrite_context rewrite_model_request rewrite_model_response rewrite_tool_request
    rewrite_tool_response suppress_output""".split()
KEYS = """name events matcher handler capabilities type command cwd timeout_seconds environment url method
    headers prompt model_ref agent task inline file extra hooks version""".split()
ODD = [None, True, 0, -1, 1, 2.0, 1.5, "", "x", "a b", "é", "(", "get", "http", "no", [], {}, ["x"], {"a": 1}]

TEXT = st.sampled_from(["x", "a b", "on", "2024-01-01", "12:30", "é"])
NAMED = st.dictionaries(TEXT, TEXT, max_size=2)
SOURCE = st.dictionaries(st.sampled_from(["inline", "file"]), TEXT, min_size=1, max_size=1)


def handler(kind, required, **optional):
    optional["timeout_seconds"] = st.integers(1, 10**6)
    return st.fixed_dictionaries({"type": st.just(kind), **required}, optional=optional)


VALID = st.fixed_dictionaries(
    {
        "name": st.text("aZ0._-", min_size=1, max_size=4).map("h".__add__),
        "events": st.lists(st.sampled_from(EVENTS), min_size=1, max_size=3, unique=True),
        "handler": handler("command", {"command": TEXT}, cwd=TEXT, environment=NAMED)
        | handler("http", {"url": st.just("http://127.0.0.1/x")}, method=st.just("PUT"), headers=NAMED)
        | handler("prompt", {"prompt": SOURCE}, model_ref=TEXT)
        | handler("agent", {"agent": TEXT, "task": SOURCE}),
    },
    optional={"matcher": TEXT, "capabilities": st.lists(st.sampled_from(CAPABILITIES), unique=True)},
)
JSON = st.recursive(
    st.sampled_from(ODD + EVENTS).map(copy.deepcopy),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYS, "PreToolUse", "bash"]), inner, max_size=3)
    ),
)


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


@st.composite
def definitions(draw):
    definition = draw(VALID)
    for _ in range(draw(st.integers(0, 2))):
        target = draw(st.sampled_from(list(containers(definition))))
        odd, change = copy.deepcopy(draw(st.sampled_from(ODD))), draw(st.sampled_from("+-="))
        if target and change != "+":
            key = draw(st.sampled_from(list(target if isinstance(target, dict) else range(len(target)))))
            target.pop(key) if change == "-" else target.__setitem__(key, odd)
        elif isinstance(target, dict):
            target[draw(st.sampled_from(KEYS))] = odd
        else:
            target.append(target[0] if target else odd)
    return definition


def test_the_loader_and_the_published_schema_agree(shared, tmp_path):
    from jsonschema import Draft202012Validator

    schema = Draft202012Validator(
        json.loads((shared / "reference/open-agent-harness-hook.schema.json").read_text())
    )
    verdicts = []

    @settings(max_examples=max(500, settings.default.max_examples))
    @given(definitions(), st.sampled_from([("hook.json", json.dumps), ("hook.yaml", yaml.safe_dump)]))
    def check(definition, form):
        found = Declared(write(tmp_path / form[0], form[1](definition)), FileCache(), {})
        verdicts.append(schema.is_valid(definition))
        assert bool(found.hooks) == verdicts[-1], found.problems

    check()
    assert min(verdicts.count(True), verdicts.count(False)) > 50


@given(JSON, st.sampled_from(["hooks.json", "plugin.json", "a.yaml"]), st.integers(0, 2))
def test_any_document_loads_or_names_its_file(tmp_path, document, name, depth):
    document = [document, {"hooks": document}, {"hooks": {"PreToolUse": [document]}}][depth]
    found = Declared(write(tmp_path / name, json.dumps(document)), FileCache(), {})
    assert all(problem.startswith(str(tmp_path)) for problem in found.problems)


GOOD = hook("bad", "before_tool_dispatch", "true")
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40))


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ({**GOOD, "events": ["before_tool"]}, "events[0]: must be one of"),
        ({**GOOD, "priority": 1}, "priority: unknown key"),
        ({**GOOD, "handler": {"type": "http"}}, "handler.url: is missing"),
        ({**GOOD, "name": "a-good"}, "name: a-good is already taken"),
        ({**GOOD, "matcher": "(Bash"}, "matcher: not a regular expression"),
        (hook("bad", "run_failed", "${env.NOT_SET}"), "handler.command: the environment variable NOT_SET"),
        ("name: [", "not valid YAML at line 1"),
        ("name: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("", "is empty"),
        ("name: é".encode("latin-1"), "not UTF-8"),
        pytest.param("[" * 5000, "not valid YAML", id="deep"),
        pytest.param(BOMB, "more than 20,000 values", id="aliases"),
        pytest.param(MERGES, "bad.yaml: ", id="merges"),
        pytest.param("#" * 300_000, "over the limit", id="large"),
    ],
)
def test_a_bad_definition_is_named_and_the_others_load(content, named, project, declare):
    write(project / ".swarm/hooks/bad.yaml", json.dumps(content) if isinstance(content, dict) else content)
    session = declare(
        hook("a-good", "before_tool_dispatch", "true"), hook("z", "before_tool_dispatch", prints(BLOCK))
    )

    outcome = session.before_tool(*LS)

    assert outcome.decision == "deny"
    (notice,) = outcome.notices
    assert notice.startswith(".swarm/hooks/bad.yaml") and named in notice
    assert named in errors(project)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffname: no\r\nevents:\r\n- before_tool_dispatch\r\nhandler: {type: command, command: exit 2}",
        json.dumps(hook("no", "before_tool_dispatch", "exit 2"), indent="\t"),
    ],
)
def test_files_as_people_save_them(text, project, declare):
    write(project / ".swarm/hooks/saved.YML", text)
    assert declare().before_tool(*LS).rule == "no"


def test_variables_are_expanded(declare, monkeypatch):
    monkeypatch.setenv("WHY", "frozen")
    handler = {"type": "command", "command": 'echo "$A" >&2; exit 2', "environment": {"A": "${env.WHY}!"}}
    session = declare(hook("h", "before_tool_dispatch", handler))
    assert session.before_tool(*LS).reason == "h: frozen!"
    monkeypatch.setenv("WHY", "thawed")
    assert session.before_tool(*LS).reason == "h: thawed!"


@pytest.mark.parametrize(
    ("matcher", "tool", "arguments", "expected"),
    [
        ("Bash", "run_shell_command", {"command": "ls"}, True),
        ("^Write$", "create", {"path": "a.py", "file_text": ""}, True),
        ("Edit", "apply_patch", "*** Begin Patch\n*** Update File: a\n@@\n-a\n+b\n*** End Patch", True),
        ("Read", "view", {"path": "a.py"}, True),
        ("ploy", "deploy", {}, True),
        ("Deploy", "deploy", {}, False),
        ("Bash", "Read", {"path": "a.py"}, False),
        (r"^(?<twice>\w)\k<twice>[^]$", "aab", {}, True),
    ],
)
def test_matchers(matcher, tool, arguments, expected, project, declare):
    declare(recorder("before_tool_dispatch", matcher=matcher)).before_tool(tool, arguments)
    assert bool(seen(project)) == expected


def test_a_matcher_tests_the_model_and_the_trigger_and_ignores_context(project, declare):
    events = "before_context_build before_model_call run_completed"
    session = declare(recorder(events, "a", matcher="^platform/"), recorder(events, "b", matcher="message"))
    session.messages_transform([])
    session.run_end()
    assert [one["hook_event_name"] for one in seen(project)] == ["before_context_build", *events.split()]


def test_a_runaway_matcher_is_given_up(declare):
    outcome = declare(recorder("before_tool_dispatch", matcher="^(a|aa)+$")).before_tool("a" * 80 + "!", {})
    assert "matcher ran for more than" in outcome.notices[0]


def test_nothing_runs_until_trusted_nor_after_a_change(project, declare, trust):
    session = declare()
    write(project / ".swarm/hooks/hooks.json", plugin_file("PreToolUse", "touch ran; exit 2"))
    outcome = session.before_tool(*LS)
    assert (outcome.decision, (project / "ran").exists()) == ("none", False)
    assert "swarmhooks trust" in outcome.notices[0]
    trust()
    assert session.before_tool(*LS).decision == "deny"
    write(project / ".swarm/hooks/hooks.json", plugin_file("PreToolUse", "echo new >&2; exit 2"))
    assert session.before_tool(*LS).decision == "none"
    trust()
    assert session.before_tool(*LS).reason == "hooks: new"


@pytest.mark.parametrize("name", ["h", "declared"])
def test_switching_off(name, declare):
    session = declare(hook("h", "before_tool_dispatch", "exit 2"), config=f'disable = ["{name}"]')
    outcome = session.before_tool(*LS)
    assert (outcome.decision, outcome.notices) == ("none", ())
