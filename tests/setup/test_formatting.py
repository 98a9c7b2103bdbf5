"""However a settings file is laid out, wiring adds only ours and unwiring restores every byte."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmhooks.hosts.registry import wirings
from swarmhooks.setup.formats import format_of

GEMINI = format_of(wirings()["gemini"])
words = st.text(st.sampled_from('ab/*"\\{}[],: é\n'), max_size=6)
values = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)
groups = st.lists(st.builds(lambda command: {"hooks": [{"command": command}]}, words) | values, max_size=2)
hooks = st.dictionaries(st.sampled_from(["BeforeTool", "AfterTool", "Other"]), groups)
settings = st.fixed_dictionaries({}, optional={"a": values, "hooks": hooks, "z": values})
gaps = st.lists(st.sampled_from(["", "", " ", "\n", "\n\t", "\r\n  ", " // c,}\n", '/* "] */']), min_size=1)


def round_trip(text):
    wired = GEMINI.add("project", text)
    assert GEMINI.holds_ours(wired)
    assert GEMINI.add("project", wired) == wired
    assert GEMINI.remove(wired, GEMINI.empties(text)) == text
    return wired


@given(settings, st.sampled_from([None, 0, 2, 4, "\t"]), st.booleans(), st.booleans(), st.booleans())
def test_files_as_tools_write_them(value, indent, crlf, bom, final_newline):
    text = json.dumps(value, indent=indent, ensure_ascii=False) + "\n" * final_newline
    wired = round_trip("\ufeff" * bom + (text.replace("\n", "\r\n") if crlf else text))

    merged = json.loads(wired.encode())
    assert {**merged, "hooks": None} == {**value, "hooks": None}
    for event, theirs in value.get("hooks", {}).items():
        assert merged["hooks"][event][: len(theirs)] == theirs
    if crlf and "\n" in text:
        assert "\n" not in wired.replace("\r\n", "")


@given(settings, gaps)
def test_files_as_people_type_them(value, spacing):
    tokens = re.findall(r'"(?:[^"\\]|\\.)*"|[-\w]+|\S', json.dumps(value))
    round_trip("".join(token + spacing[index % len(spacing)] for index, token in enumerate(tokens)))


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_what_is_added_follows_the_files_indent(indent):
    wired = round_trip(json.dumps({"hooks": {"BeforeTool": [{"hooks": []}]}, "z": 1}, indent=indent))
    assert wired == json.dumps(json.loads(wired), indent=indent)


def test_a_comment_stays_on_its_line():
    assert '"a": 1, // why\n' in round_trip('{\n  "a": 1 // why\n}\n')


def test_a_comment_added_since_survives_uninstalling():
    wired = GEMINI.add("project", None).replace('"hooks": {', '"hooks": { // mine', 1)
    assert "// mine" in GEMINI.remove(wired, {})
