"""Each family of plans, and the ways people bend them."""

import pytest

from swarmhooks.plan import Status

SWARM = ".swarm/plan.md"
KIRO = ".kiro/specs/search/tasks.md"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        *[
            (f"{box} Work", Status.PENDING)
            for box in ("- []", "- [pending]", "• [ ]", "1. [ ]", "[ ]", "- [?]")
        ],
        *[
            (f"{box} Work", Status.DONE)
            for box in ("-[x]", "* [X]", "+ [v]", "- [✓]", "- [done]", "- **[x]**")
        ],
        *[(f"- {box} Work", Status.IN_PROGRESS) for box in ("[-]", "[~]", "[in_progress]", "[ ] 🔄")],
        ("- [ ] Work (in progress)", Status.IN_PROGRESS),
        ("- [ ] Work [SMALL] ← CURRENT", Status.IN_PROGRESS),
        ("- [N/A] Work", Status.SKIPPED),
        ("- [ ] Work [SKIP]", Status.SKIPPED),
        ("- [-] Work (cancelled)", Status.SKIPPED),
        ("- [blocked] Work", Status.BLOCKED),
        ("- [WHATEVER] 1.1: Work", Status.PENDING),
    ],
)
def test_boxes(read, line, status):
    assert [(task.text, task.status) for task in read(line).tasks] == [("Work", status)]


@pytest.mark.parametrize(
    "text",
    [
        "Skip empty rows",
        "Show blocked users",
        "Complete the form",
        "Add states (active, closed)",
        "Handle `(blocked)` in titles",
        "Add an optional flag",
    ],
)
def test_everyday_words_are_not_states(read, text):
    task = read(f"- [ ] {text}\n").current
    assert (task.text, task.status) == (text, Status.PENDING)


@pytest.mark.parametrize(
    "noise",
    [
        "```\n- [ ] Example\n```",
        "- note\n\n      ~~~\n      - [ ] Example\n      ~~~",
        "- ```\n  - [ ] Example\n  ```",
        "<!--\n- [ ] Example\n\n- [ ] Another\n-->",
        "Some text <!-- see\n- [ ] Example\n-->",
        "- [P] tasks = different files",
        "- [ ] Not started\n- [x] Completed\n- [~] = being worked on",
        "- [x](https://example.org) is a link",
        "## Success Criteria\n- [ ] It is fast\n## Tasks",
        "**Acceptance criteria:**\n- [ ] It is fast\n\n**Tasks:**",
        "---\ntodo:\n- [ ] Example\n---",
        "<details><summary>More</summary>",
    ],
)
def test_what_is_not_a_task(read, noise):
    plan = read(f"{noise}\n- [ ] Real\n")
    assert [(task.text, task.line) for task in plan.tasks] == [("Real", noise.count("\n") + 2)]


@pytest.mark.parametrize(
    ("text", "current"),
    [
        ("- [ ] a\n- [-] b\n", "b"),
        ("- [BLOCKED] a\n  - [ ] b\n- [N/A] c\n- [ ]* d\n- [ ] ~~e~~\n- [ ] f (optional)\n- [ ] g\n", "g"),
        ("- [ ] Already completed: a\n- [ ] b\n", "b"),
        ("Phase: 2\n## Phase 1\n- [ ] a\n## Phase 2\n- [ ] b\n", "b"),
        ("Phase: 1\n## Phase 1\n- [x] a\n## Phase 2\n- [ ] b\n## Phase 3\n- [ ] c\n", "b"),
        ("Phase: 9\n## Phase 1\n- [ ] a\n", "a"),
        ("## Current Phase\nPhase 2\n### Phase 1: A\n- [ ] a\n### Phase 2: B\n- [ ] b\n", "b"),
        ("### 阶段1：甲 `complete`\n- [ ] a\n### 阶段2：乙 `in_progress`\n- [ ] b\n", "b"),
        (
            "### Phase 1\n- [ ] a\n-**Status:** complete\n### Phase 2\n- [ ] b\n-**Status:** in_progress\n",
            "b",
        ),
        (
            "## Current Phase\nPhase 1\n### Phase 1\n- [ ] a\n- **Status:** complete\n"
            "### Phase 2\n- [ ] b\n\n**Status:** in_progress\n---\n",
            "b",
        ),
        (
            "### Phase 1: A\n**Status:** complete\n### Phase 2: B\n- Do it\n- **Status:** pending\n",
            "Phase 2: B",
        ),
        ("## Wave 1 — A\n### Task 1.1 — a\nProse.\n## Success Criteria\n- [ ] Fast\n", "a"),
        ("## Phase 1\n### 1.1: a\n**Status**: [x]\n### 1.2: b\n- **Status**: [ ]\n", "b"),
        ("## Phase 1\n### 1.1: a [SMALL] ✅\n### 1.2: b [SMALL]\n", "b"),
        ("| ID | Task | Status |\n|-|-|-|\n| 1 | a | ✅ Done |\n| 2 | b | Todo |\n", "b"),
        ("1. a (complete for now)\n2. b (in progress)\n", "b"),
        ("1. a (done)\n2. b\n", "b"),
        ("- ✅ a\n- ⬜ b\n", "b"),
        ("## Success criteria\n- [ ] a\n", "a"),
        ("- [-] 1. a\n  - [x] 1.1 b\n  - [-] 1.2 c\n", "c"),
        ("- [x] a\n## Future work\n- [ ] b\n", None),
        ("## Phase 1 [CLOSED]\n- [ ] a\n", None),
        ("- [x] a\n", None),
    ],
)
def test_current_task(read, text, current):
    plan = read(text)
    assert plan.tasks
    assert (plan.current and plan.current.text) == current


def test_opencode_swarm(read):
    plan = read(
        "# Box\nSwarm: default\nPhase: 14 | Updated: 2026-01-05\n---\n"
        "## Phase 14: Phase 14: Search [IN PROGRESS]\n### Sprint 1: Index [CRITICAL]\n"
        "- [x] 2.2.1: Re-index - twice [SMALL]\n"
        "- [BLOCKED] 14.2: Read photos - no OCR key [LARGE] (depends: 1.1, 2.1)\n"
        "### phase 15\n- [ ] No id\n1. Numbered\n## Release checklist\n- [ ] Not a task\n",
        SWARM,
    )
    assert [(task.id, task.text) for task in plan.tasks] == [
        ("2.2.1", "Re-index - twice"),
        ("14.2", "Read photos"),
        ("15.1", "No id"),
        ("15.2", "Numbered"),
    ]
    assert [(task.blocked_reason, task.depends) for task in plan.blocked] == [("no OCR key", ("1.1", "2.1"))]
    assert [phase[:2] for phase in plan.phases] == [("Phase 14: Search", 14), ("phase 15", 15)]
    assert plan.title == "Box"


def test_spec_kit(read):
    plan = read(
        "## Phase 3: Albums\n- [X] T003 Set up\n- [ ] T004 [P] [US1] Add src/album.py on Node.js\n"
        "  and wrap\n  - **Acceptance:** it loads\n  - See `docs/a.md`\n"
        "## Validation Checklist\n- [ ] Parallel\n"
    )
    task = plan.current
    assert (plan.total, task.id, task.text) == (2, "T004", "Add src/album.py on Node.js and wrap")
    assert (task.files, task.acceptance) == (("src/album.py", "docs/a.md"), "it loads")
    assert plan.find("t004") is task


def test_kiro(read):
    plan = read(
        "- [x] 1. a\n- [ ]* 1.1 b\n  - [ ] 1.1.1 c\n- [ ] 1. d\n  - _Requirements: 2_\n- [~] 2. e\n", KIRO
    )
    assert (plan.total, plan.done, plan.current.text) == (5, 1, "d")
    assert plan.current.details == ("_Requirements: 2_",)
    assert plan.find("1") is plan.current
    assert [task.text for task in plan.upcoming(plan.current, 3)] == ["e"]
    assert [task.text for task in plan.upcoming(plan.find("2"), 3)] == ["d"]


def test_pasted_spaces_and_colour_codes(read):
    plan = read("\x1b[1m##\xa0Phase\xa02\x1b[0m\n-\xa0[\xa0]\xa0Real\xa0work\n")
    assert (plan.current.phase, plan.current.text) == ("Phase 2", "Real work")


def test_prose_yields_its_outline(read):
    plan = read(
        "# Plan\n## Goal\n- ✅ Small\n- ❌ Slow\n## Order\n1. Think.\n2. Do.\n### 2.1 Background\n", SWARM
    )
    assert (plan.total, plan.current, plan.outline) == (0, None, ("Goal", "Order", "2.1 Background"))
