"""docs/configuration.md against the schema and the source, and the check of `disable`."""

import dataclasses
import json
import re
import tomllib
import typing
from pathlib import Path

from features.declared.manual import write_first_hook
from support import REPOSITORY

import swarmhooks
from swarmhooks.core.feature import switches
from swarmhooks.core.settings.opencode_swarm import KEYS
from swarmhooks.core.settings.validation import file_schema, find_problems

PAGE = (REPOSITORY / "docs/configuration.md").read_text(encoding="utf-8")
ROWS = {row[0]: row[1].strip() for row in re.findall(r"^\| `([\w.]+)` \|([^|]*)\|", PAGE, re.M)}
SOURCE = "\n".join(
    path.read_text(encoding="utf-8")
    for pattern in ("*.py", "*.js")
    for path in Path(swarmhooks.__file__).parent.rglob(pattern)
)


def settings(section, prefix=""):
    hints = typing.get_type_hints(section)
    for field in dataclasses.fields(section):
        hint, key = hints[field.name], prefix + field.name
        inner = next((one for one in (hint, *typing.get_args(hint)) if dataclasses.is_dataclass(one)), None)
        named = ".NAME" if typing.get_origin(hint) is dict else ""
        yield from settings(inner, f"{key}{named}.") if inner else [(key + named, field.default)]


def test_every_setting_has_a_row_with_its_default():
    for key, default in settings(file_schema()):
        assert key in ROWS
        if default not in (None, "", (), dataclasses.MISSING):
            assert json.loads(ROWS[key].strip("`")) == json.loads(json.dumps(default)), key
    assert {key for key in ROWS if "." in key} - set(KEYS) <= dict(settings(file_schema())).keys()


def test_the_example_is_valid():
    assert find_problems(tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])) == []


def test_every_switch_variable_and_borrowed_key_is_named():
    variables = set(re.findall(r"SWARMHOOKS_[A-Z_]+", SOURCE))
    assert [name for name in (*switches(), *variables, *KEYS) if f"`{name}`" not in PAGE] == []


def test_the_switches_hold_every_name_that_the_hooks_ask_about():
    asked = set(re.findall(r'(?:\.enabled|Remark)\("([\w-]+)"', SOURCE))
    constants = set(re.findall(r"\.enabled\(([A-Z_]+)\)", SOURCE))
    asked |= set(re.findall(rf'^(?:{"|".join(constants)}) = "([\w-]+)"', SOURCE, re.M))
    assert "stale-file" in asked
    assert asked <= switches()


def test_doctor_reports_a_name_that_switches_nothing_off(project, configure_user, cli):
    write_first_hook(project)
    configure_user('disable = ["force_push", "git-clean", "slop", "no-publish", "delivery"]')
    findings = [one for one in cli("doctor", "--json").json["findings"] if "`disable`" in one["message"]]
    assert [re.search(r'"(.*)"', one["message"])[1] for one in findings] == ["force_push", "delivery"]
    assert (findings[0]["status"], findings[0]["fix"]) == ("warning", 'Did you mean "force-push"?')
