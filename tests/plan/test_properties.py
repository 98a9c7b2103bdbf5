"""What holds for any plan. For a longer run, add --hypothesis-profile=fuzz."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from swarmhooks.core.notes import parse_notes
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.plan import load_plan

PIECES = [
    *(
        "\n",
        "\n",
        "\n\n",
        "\n- ",
        "\n  - ",
        "\n1. ",
        "\n# ",
        "\n## ",
        "\n### ",
        "\n> ",
        "\n---",
        "\n===",
        "\n```",
    ),
    *(
        "[ ] ",
        "[x] ",
        "[-] ",
        "[ ]* ",
        "[BLOCKED] ",
        "1.1: ",
        "T001 ",
        "Phase 1",
        "Phase: 2",
        "Task 2",
        "(depends: 1.1, T001)",
        "阶段一",
    ),
    *("**Status:** ", "done", "blocked", " - ", "(", ")", "**", "~~", "`", "<!--", "-->", "✅", "← CURRENT"),
    *(
        "\n| Task | Status |\n|-|-|\n",
        "|",
        "Decisions",
        "Acceptance criteria:",
        "\t",
        " ",
        "\xa0",
        "a/b.py",
        "work",
    ),
]
soup = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=40).map("".join)
words = st.sampled_from(["Add the café menu", "编写测试", "Fix src/a.py", "Re-index - twice"])
checklists = st.lists(st.tuples(st.booleans(), words), min_size=1, max_size=12)


@pytest.fixture(scope="module")
def parse_plan(tmp_path_factory):
    root = tmp_path_factory.mktemp("plans")

    def save_and_load(text, path):
        write(root / path, text.encode(errors="replace"))
        return load_plan(Project(root), path)

    return save_and_load


def render(items, bullet="-", indent="  "):
    lines = (f"{bullet} [{'x' if done else ' '}] {text}\n{indent}{bullet} detail\n" for done, text in items)
    return "## Phase 1: Work\n" + "".join(lines)


@given(soup, st.sampled_from([".swarm/plan.md", "tasks.md"]))
def test_any_text_gives_a_consistent_plan_or_a_refusal(parse_plan, text, path):
    with suppress(SwarmError):
        parse_notes(text)
        plan = parse_plan(text, path)
        assert len({task.key for task in plan.tasks}) == plan.total >= plan.done
        assert all(1 <= task.line <= text.count("\n") + text.count("\r") + 1 for task in plan.tasks)
        assert (plan.current is not None) == any(task.is_open and not task.waits_on for task in plan.tasks)
        assert plan.ready()[:1] == ((plan.current,) if plan.current else ())
        assert plan.current not in plan.upcoming(plan.current, 3)


@given(
    checklists,
    st.sampled_from("-*+•"),
    st.sampled_from(["  ", "\t", " " * 8]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_the_way_a_file_is_saved_does_not_matter(parse_plan, items, bullet, indent, newline):
    body = render(items, bullet, indent).replace("## Phase 1: Work", "Phase 1: Work\n---")
    saved = f"\ufeff---\ntitle: x\n---\n{body}".replace("\n", newline).rstrip()
    plan = parse_plan(saved, "tasks.md")
    assert [(task.status == "done", task.text) for task in plan.tasks] == items
    assert plan.digest == parse_plan(render(items), "tasks.md").digest


@given(checklists)
def test_keys_survive_ticks_and_insertions(parse_plan, items):
    before = parse_plan(render(items), ".swarm/plan.md")
    after = parse_plan(render([(False, "New"), *((True, text) for _, text in items)]), ".swarm/plan.md")
    assert [task.key for task in after.tasks[1:]] == [task.key for task in before.tasks]
    assert after.digest != before.digest
