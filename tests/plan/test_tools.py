"""Each planning tool's files, its rule for the next task, and its traps."""

import json

import pytest
from support import write

from swarmhooks.errors import SwarmError
from swarmhooks.plan import load_plan

TASK_MASTER = ".taskmaster/tasks/tasks.json"
BEADS = ".beads/issues.jsonl"
SPRINT = "_bmad-output/implementation-artifacts/sprint-status.yaml"
DATED = "docs/superpowers/plans/2026-03-01-export.md"
FLAT = ".superpowers/sdd/progress.md"
STEPS = "# Export\n## Global Constraints\n" + "".join(
    f"### Task {number}：{name}\n- Create: `src/{name}.py`\n"
    "- [ ] **Step 1: Test**\n- [ ] **Step 2: Commit**\n"
    for number, name in enumerate("abc", 1)
)
ROADMAP = (
    "# Roadmap\n- [ ] **Phase 1: Storage** - keep\n- [ ] **Phase 2: Export** - send\n- [~] Phase 3: Sync\n"
    "- [ ] **Phase 4: Search** - find\n### Phase 1: Storage\n- [ ] 01-01-PLAN.md — tables\n"
    "### Phase 2: Export\n- [ ] 02-01-PLAN.md — writer\n- [ ] 02-02-PLAN.md — button\n"
    "### Phase 4: Search\n- [ ] 04-01: TBD\n### Phase 999.1: Someday\n"
)
PHASE_2 = ".planning/phases/02-export"


def task(name, status="pending", needs=(), **more):
    return {"id": name, "title": f"t{name}", "status": status, "dependencies": list(needs), **more}


def tagged(*tasks):
    return {TASK_MASTER: {"master": {"tasks": tasks}}}


def issue(name, priority=2, day=1, status="open", links=(), **more):
    dependencies = [{"depends_on_id": other, "type": kind} for kind, other in links]
    fields = {"id": name, "title": name, "status": status, "priority": priority, "dependencies": dependencies}
    return json.dumps(
        {"issue_type": "task", "created_at": f"2026-01-0{day}T10:00:00.123456789Z"} | fields | more
    )


def beads(*issues):
    return {BEADS: "\n".join(issues) + "\n"}


def cards(*heads):
    return {
        f"backlog/tasks/task-{number} - T.md": f"---\nid: task-{number}\ntitle: t{number}\n{head}\n"
        "---\n- [ ] #1 fast\n"
        for number, head in enumerate(heads, 9)
    }


def gsd(state, *files, **texts):
    made = {f"{PHASE_2}/{name}.md": texts.get(name[-3:], "") for name in files}
    return {".planning/ROADMAP.md": ROADMAP, ".planning/STATE.md": state} | made


def track(name, plan):
    return {f"conductor/tracks/{name}/plan.md": plan}


def todos(*entries):
    return {
        ".cursor/plans/export_1a2b3c4d.plan.md": "---\nname: X\ntodos:\n"
        + "".join(entries)
        + "---\n- [ ] body\n"
    }


def todo(name, status, more=""):
    return f"  - id: {name}\n    content: Do: {name}\n    status: {status}\n{more}"


CASES = {
    "task master: priority, not progress": (tagged(task(1, "in-progress"), task(2, priority="high")), "t2"),
    "task master: fewer dependencies": (tagged(task(1, "done"), task(2, needs=[1]), task(10)), "t10"),
    "task master: a cancelled dependency": (tagged(task(1, "cancelled"), task(2, needs=[1])), None),
    "task master: subtasks of a started task": (
        tagged(task(1, priority="high"), task(2, "in-progress", subtasks=[task(3, needs=[4]), task(4)])),
        "t4",
    ),
    "task master: subtasks of a done task": (tagged(task(1, "done", subtasks=[task(2)])), None),
    "task master: the tag": (
        {TASK_MASTER: {"master": {"tasks": [task(1)]}, "v2": {"tasks": [task("word")]}}}
        | {".taskmaster/state.json": {"currentTag": "v2"}},
        "tword",
    ),
    "task master: before tags": ({"tasks/tasks.json": {"tasks": [task(1, testStrategy="x")]}}, "t1"),
    "beads: urgent, then newest": (beads(issue("a", 1, 1), issue("b", 1, 2), issue("c", 2, 3)), "b"),
    "beads: claimed": (beads(issue("a", 0), issue("b", 3, status="in_progress")), "b"),
    "beads: links": (
        beads(issue("a", 0, links=[("blocks", "c")]), issue("b", 1, links=[("related", "c")]), issue("c")),
        "b",
    ),
    "beads: an umbrella": (
        beads(issue("a", 0, status="in_progress"), issue("b", links=[("parent-child", "a")])),
        "b",
    ),
    "beads: a blocked parent": (
        beads(
            issue("a", links=[("blocks", "c")]), issue("b", 0, links=[("parent-child", "a")]), issue("c", 4)
        ),
        "c",
    ),
    "beads: not work": (
        beads(
            issue("a", 0, status="tombstone"),
            issue("b", 0, issue_type="gate"),
            issue("c", 0, defer_until="2999-01-01T00:00:00Z"),
            issue("d", 0, pinned=True),
            issue("e", 0, links=[("blocks", "b")]),
            issue("f", 4, defer_until="2001-01-01T00:00:00Z", links=[("blocks", "a")]),
        ),
        "f",
    ),
    "backlog: by number": (cards("status: Todo", "status: To Do"), "t9"),
    "backlog: priority": (cards("status: To Do", "status: To Do\npriority: low"), "t10"),
    "backlog: ordinal": (cards("status: To Do\npriority: high", "status: To Do\nordinal: 5"), "t10"),
    "backlog: under way": (cards("status: To Do\nordinal: 1", "status: In Progress\nassignee: @me"), "t10"),
    "backlog: dependencies": (
        cards("status: In Progress\ndependencies: [TASK-010]", "status: pending"),
        "t10",
    ),
    "backlog: nothing open": (
        cards("status: Completed", "status: Draft") | {"backlog/tasks/x.md": "- [ ] x"},
        None,
    ),
    "backlog: own columns": (
        cards("status: Fertig!", "status: Neu", "status: Bauen")
        | {"backlog/config.yml": "statuses: [Neu, Bauen, Fertig!]"},
        "t11",
    ),
    "bmad: state before number": (
        {
            SPRINT: "at: {project-root}/x\ndevelopment_status:\n  epic-1: in-progress\n"
            "  1-1-a: drafted\n  1-2-b: review\n"
        },
        "1-2-b",
    ),
    "bmad: by number": (
        {SPRINT: "development_status:\n  1-10-a: backlog\n# x\n  1-9-b: backlog # y\nz: ["},
        "1-9-b",
    ),
    "bmad: finished": (
        {SPRINT: "development_status:\n  epic-1: backlog\n  1-1-a: done\n  epic-1-retrospective: optional"},
        None,
    ),
    "ralph: stories": (
        {
            "prd.json": {
                "userStories": [
                    {"id": "a", "title": "a", "priority": 10, "passes": False},
                    {"id": "b", "title": "b", "priority": 1, "passes": "cancelled"},
                    {"id": "c", "title": "c", "priority": 2, "passes": False},
                    {"id": "d", "title": "d", "priority": 0, "passes": True},
                ]
            }
        },
        "c",
    ),
    "ralph: the newer place": ({".ralph/fix_plan.md": "- [ ] a", "@fix_plan.md": "- [x] b\n- [ ] c"}, "a"),
    "cursor: under way": (todos(todo("a", "pending"), todo("b", "in_progress")), "Do: b"),
    "cursor: dependencies": (
        todos(todo("a", "pending", "    dependencies:\n      - b\n"), todo("b", "pending")),
        "Do: b",
    ),
    "cursor: finished": (todos(todo("a", "completed"), todo("b", "cancelled")), None),
    "cursor: no todos": (todos(), None),
    "cursor: boxes": (
        {".cursor/plans/a.plan.md": "<!-- 1 -->\n# A\n- [ ] x\n### To-dos\n- [x] a\n- [ ] b"},
        "b",
    ),
    "conductor: the track under way": (
        {
            "conductor/tracks.md": "## [ ] Track: A\n[x](./conductor/tracks/a/)\n- [~] **Track: B**\n"
            "  [x](./tracks/b/)"
        }
        | track("a", "- [ ] Task: a")
        | track(
            "b",
            "- [x] Task: x\n  - [ ] y\n- [ ] Task: Conductor - User Manual Verification\n"
            "- [x] z\n- [ ] Task: b",
        ),
        "b",
    ),
    "conductor: a registry that lags": (
        {"conductor/tracks.md": "- [ ] [A](tracks/a/)\n- [x] [B](tracks/b/)\n- [ ] [C](tracks/c/)"}
        | track("a", "- [x] a")
        | track("b", "- [~] b")
        | track("c", "- [ ] c"),
        "c",
    ),
    "execplans: only Progress": (
        {".agent/PLANS.md": "## Progress\n- [ ] sample", ".agent/TEMPLATE.md": "## Progress\n- [ ] sample"}
        | {
            ".agent/a.md": "## Validation\n- [ ] v\n## Progress\n- [x] (2026-01-01) a\n"
            "- [ ] (2026-01-02 10:00Z) b"
        },
        "b",
    ),
    "execplans: a stray box in an older one": (
        {
            ".agent/plans/a.md": "## Progress\n- [x] (2026-01-01) a\n- [ ] b",
            ".agent/plans/b.md": "## Progress\n- [x] (2026-02-01) a",
        },
        None,
    ),
    "execplans: where AGENTS.md says": (
        {".agent/PLANS.md": "Rules.", "AGENTS.md": "Keep ExecPlans in `work/now/`."}
        | {"work/now/a.md": "This ExecPlan lives.\n## Progress\n- [ ] a"},
        "a",
    ),
    "superpowers: steps": ({DATED: STEPS.replace("[ ]", "[x]", 3) + "## Review\n- [ ] x"}, "b"),
    "superpowers: its ledger": (
        {
            DATED: STEPS,
            ".superpowers/sdd/2026-03-01-export/progress.md": "Task 1: complete\nTask 2: fix round 1",
        },
        "b",
    ),
    "superpowers: a range in UTF-16": (
        {DATED: STEPS, FLAT: "- Task 1–2: complete (ok)\r\n".encode("utf-16")},
        "c",
    ),
    "superpowers: another plan's ledger": (
        {DATED: STEPS, FLAT: "Plan: docs/plans/old.md\nTask 1: complete"},
        "a",
    ),
    "superpowers: a ledger by title": (
        {DATED: STEPS, DATED.replace("03-01-export", "02-01-login"): STEPS.replace("Export", "Login")}
        | {FLAT: "# Login progress\nTask 1: complete"},
        "a",
    ),
    "superpowers: numbering restarts": ({DATED: STEPS, FLAT: "Task 1-3: complete\nTask 1: complete"}, "b"),
    "superpowers: all logged": (
        {DATED: STEPS, FLAT: "- [x] Task 1: a\nTask 2 (b): DONE\nTask 3: c — complete"},
        None,
    ),
    "gsd: the first without a summary": (
        gsd("Phase: 2 of 4", "02-01-PLAN", "02-export-01-SUMMARY", "02-02-PLAN"),
        "button",
    ),
    "gsd: front matter leads": (gsd("---\ncurrent_phase: 02\n---\nPhase: 1"), "writer"),
    "gsd: the next phase, unplanned": (
        gsd("**Phase:** 2", "02-01-SUMMARY", "02-02-SUMMARY"),
        "Phase 4: Search",
    ),
    "gsd: depends_on": (gsd("Phase: 2", "02-01-PLAN", LAN='---\ndepends_on: ["02-02"]\n---\n'), "button"),
    "gsd: gaps first": (gsd("Phase: 2", "02-UAT", UAT="status: diagnosed"), "Export: diagnosed gaps"),
    "gsd: between milestones": (gsd("Phase: 2\nStatus: Awaiting next milestone"), None),
    "openspec: nested": (
        {"openspec/changes/auth/login/tasks.md": "- [ ] a", "openspec/changes/archive/x/tasks.md": "- [-] b"},
        "a",
    ),
    "planning-with-files: headings": (
        {"task_plan.md": "### P0: a\n### P1: b\n## Best practices (checklist)\n- [ ] x"},
        "a",
    ),
    "planning-with-files: done in front matter": (
        {"task_plan.md": "---\nstatus: completed\n---\n- [ ] a"},
        None,
    ),
}


def saved_on_windows(content):
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
    return text if isinstance(text, bytes) else ("\ufeff" + text.replace("\n", "\r\n")).encode()


@pytest.mark.parametrize("save", [lambda content: content, saved_on_windows], ids=["plain", "windows"])
@pytest.mark.parametrize("case", CASES)
def test_the_next_task(choose, case, save):
    files, expected = CASES[case]
    plan = choose({name: save(content) for name, content in files.items()}).plan
    assert (plan.current and plan.current.text) == expected
    assert not (plan.rivals or plan.problem)
    assert plan.ready()[:1] == ((plan.current,) if expected else ())


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("beads: claimed", "`bd close ID`. Never edit"),
        ("task master: the tag", "task-master set-status"),
        ("backlog: by number", "backlog task edit"),
        ("ralph: stories", "`passes` to true in prd.json"),
        ("ralph: the newer place", "tick it in .ralph/fix_plan.md"),
        ("gsd: front matter leads", "SUMMARY.md"),
        ("superpowers: numbering restarts", f"`Task N: complete` to {FLAT}"),
    ],
)
def test_the_brief_says_how_the_tool_records_progress(project, cli, case, words):
    for name, content in CASES[case][0].items():
        write(project / name, saved_on_windows(content))
    brief = cli("context")
    assert words in brief.out
    assert CASES[case][1] in brief.out


REFUSED = {
    "not valid JSON": (TASK_MASTER, '{"master": {"tasks": ['),
    "not valid YAML": (SPRINT, "development_status:\n  a: done\n b\n\t- c"),
    r"issues\.jsonl:2 is not valid": (BEADS, issue("a") + "\n{"),
    "merge-conflict": (BEADS, "<<<<<<< a\n{}\n=======\n{}\n>>>>>>> b\n"),
    "more than 32 deep": (SPRINT, "development_status: " + "[" * 40 + "]" * 40),
    "nested more": (TASK_MASTER, '{"tasks": ' + "[" * 40 + "]" * 40 + "}"),
    "25,000 tasks": (BEADS, '{"id": "a"}\n' * 25_001),
    "4,096 KiB": (BEADS, " " * 5_000_000),
    "not in a plan format": ("work.json", '{"cards": []}'),
    "is not in a plan format": ("work.yaml", "cards:\n  - [ ] a"),
    "db is not in a plan format": (".beads/beads.db", "SQLite format 3\0"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause_and_suggests_no_removal(workspace, cause):
    path, text = REFUSED[cause]
    write(workspace.root / path, text)
    with pytest.raises(SwarmError, match=cause) as refusal:
        load_plan(workspace, path)
    assert path in str(refusal.value)
    assert "remove" not in str(refusal.value).lower()


@pytest.mark.parametrize("files", [{BEADS: ""}, {".beads/config.yaml": "# x"}])
def test_beads_without_an_export_is_named(choose, files):
    assert "bd export" in choose(files).plan.problem


def test_files_of_other_programs_are_no_plans(choose):
    files = {
        "prd.json": "{",
        "tasks/tasks.json": '{"tasks": [{"label": "build"}]}',
        ".agent/rules.md": "- [ ] a",
    }
    assert choose(files) is None


@pytest.mark.parametrize("junk", [None, 7, "x", [], [None, [], {}], {"a": []}, True])
def test_a_field_of_the_wrong_type_is_no_crash(choose, junk):
    names = "id title status priority dependencies subtasks passes created_at defer_until issue_type".split()
    for name in names:
        entry = {"id": 1, "title": "t", "status": "open", name: junk}
        head = "\n".join(f"{key}: {json.dumps(value)}" for key, value in entry.items())
        files = {
            TASK_MASTER: {"tasks": [entry, task(2)]},
            BEADS: f"{json.dumps(entry)}\n{issue('b')}",
            "prd.json": {"userStories": [entry, task(2)]},
            "backlog/tasks/a.md": f"---\n{head}\n---\n",
        }
        for path in (TASK_MASTER, BEADS, "prd.json"):
            assert choose(files, path).plan.current
        assert choose({}, "backlog/tasks").plan
