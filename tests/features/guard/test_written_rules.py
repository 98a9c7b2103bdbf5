"""`doctor` shows the guard rule for a path that AGENTS.md forbids editing."""

import re

import pytest
from support import write

from swarmhooks import Swarm


def suggested(project, cli, text):
    for path in ("src/core.py", "src/engine/a.py", "dist/app.js", "schema.json"):
        write(project / path, "")
    write(project / "AGENTS.md", text)
    fixes = "\n".join(finding["fix"] for finding in cli("doctor", "--json").json["findings"])
    return re.findall(r'glob = "(.*)"', fixes)


@pytest.mark.parametrize(
    ("text", "globs"),
    [
        ("- Never edit src/core.py or `schema.json`.", ["src/core.py", "/schema.json"]),
        ("1. **Do not modify the engine** (`src/engine/`) without being asked.", ["src/engine/**"]),
        ("Don't edit files in `dist/`; change `src/core.py` instead.", ["dist/**"]),
        ("`dist/` is built from `src/core.py`, never edit it by hand.", ["dist/**"]),
        (
            "## Do not touch\r\n\r\n* `**/*.pb.go`: from `schema.json`\r\n\r\n## Run\r\n* `dist/`",
            ["**/*.pb.go"],
        ),
        (
            "- The linter does not modify `src/core.py`.\n- Never edit `dist/` while the server runs.\n"
            "- Do not change the port in `schema.json`.\n- Never edit `gone.py`.\n```\nNever edit dist/\n```",
            [],
        ),
    ],
)
def test_forbidden_paths(project, cli, text, globs):
    assert suggested(project, cli, text) == globs


def test_the_rule_as_printed_stops_the_edit_and_ends_the_finding(project, cli):
    text = "Never edit `dist/`."
    suggested(project, cli, text)
    rule = re.search(r"\[\[guard\.paths.*?reason.*?\n", cli("doctor").out, re.DOTALL)[0]
    write(project / ".swarm/config.toml", rule)
    call = Swarm(project).session("one").before_tool("write", {"path": "dist/app.js", "content": "x"})
    assert "AGENTS.md forbids" in call.reason
    assert suggested(project, cli, text) == []
