import pytest
from support import write

from swarmhooks.core.notes import load_notes


@pytest.mark.parametrize(
    ("text", "decisions"),
    [
        ("## Decisions\n- [decision]: Use SQLite\n## Other\n- no\n", ["Use SQLite"]),
        ("Architecture Decisions\n---\n* Use\n  SQLite:\n\t+ small\n\t+ fast\n", ["Use SQLite: small; fast"]),
        ("## Decisions\n### Storage\n1. Use SQLite\n2. ~~Use files~~\n", ["Use SQLite"]),
        ("## Decisions\n### ADR-1 SQLite\nIt is small.\n", ["ADR-1 SQLite: It is small."]),
        (
            "## Key Decisions\n| Date | Decision | Rationale | Status |\n|-|-|-|-|\n"
            "| Monday | SQLite | small | Accepted |\n| Friday | Files | easy | Superseded |\n",
            ["SQLite: small"],
        ),
        ("**Decisions:**\n- Use SQLite\n\nOther prose.\n- no\n", ["Use SQLite"]),
        ("## Decisions\n- (none yet)\n<!-- - hidden -->\n## Open decisions\n- Which OCR?\n", []),
    ],
)
def test_decisions(workspace, text, decisions):
    write(workspace.swarm / "context.md", text)
    assert list(load_notes(workspace).decisions) == decisions


def test_patterns(workspace):
    assert load_notes(workspace).patterns == ()
    write(
        workspace.swarm / "context.md", "## Patterns Identified\n- Factories\n## Anti-patterns\n- Globals\n"
    )
    assert load_notes(workspace).patterns == ("Factories",)
