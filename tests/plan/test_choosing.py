"""Which plan, among several."""

import os
import time

import pytest
from support import agent_runs, commit, eventually, git, write

from swarmhooks import Swarm
from swarmhooks.core.project import Project
from swarmhooks.plan import Why, choose_plan, list_plans, load_candidate, load_plan

DEFAULT = ".swarm/plan.md"
NEW, BEGUN, DONE = "- [ ] a\n- [ ] b\n", "- [x] a\n- [ ] b\n", "- [x] a\n- [x] b\n"
HEADINGS = "### Task 1: a\n### Task 2: b\n"
PINNED = ".specify/feature.json"


def spec(name):
    return f"specs/{name}/tasks.md"


def change(name):
    return f"openspec/changes/{name}/tasks.md"


def dated(name):
    return f"docs/superpowers/plans/2026-{name}.md"


def kiro(name):
    return f".kiro/specs/{name}/tasks.md"


CASES = [
    ({spec("009-a"): BEGUN, spec("010-b"): DONE}, spec("010-b"), Why.DATE),
    (
        {spec("001-a"): DONE, spec("002-b"): BEGUN, PINNED: {"feature_directory": "specs/001-a"}},
        spec("001-a"),
        Why.POINTER,
    ),
    (
        {spec("001-a"): NEW, spec("002-b"): NEW, PINNED: {"feature_directory": "C:\\x\\specs\\001-a"}},
        spec("001-a"),
        Why.POINTER,
    ),
    (
        {spec("001-a"): BEGUN, "specs/002-b/spec.md": "#", PINNED: {"feature_directory": "specs/002-b"}},
        spec("002-b"),
        Why.POINTER,
    ),
    ({spec("001-a"): BEGUN, PINNED: {"feature_directory": "../gone"}}, spec("001-a"), Why.ONLY),
    (
        {spec("001-a"): DONE, spec("999-template"): NEW, spec("998-b"): "# [FEATURE NAME]\n" + NEW},
        spec("001-a"),
        Why.DATE,
    ),
    ({change("a"): BEGUN, change("b"): NEW, change("c"): DONE}, change("a"), Why.BEGUN),
    ({change("a"): BEGUN, change("b"): BEGUN}, None, Why.UNDECIDED),
    ({change("a"): NEW, change("b"): NEW}, None, Why.UNDECIDED),
    (
        {change("a"): DONE, change("b"): DONE}
        | {
            "openspec/changes/a/.openspec.yaml": "created: 2026-02-01",
            "openspec/changes/b/.openspec.yaml": "created: 2026-01-01",
        },
        change("a"),
        Why.FINISHED,
    ),
    ({dated("01-01-a"): BEGUN, dated("02-01-b"): HEADINGS}, dated("02-01-b"), Why.DATE),
    ({dated("01-01-a"): BEGUN, dated("02-01-design"): "# Prose\n## Idea"}, dated("01-01-a"), Why.DATE),
    ({dated("01-01-email-template"): NEW}, dated("01-01-email-template"), Why.ONLY),
    ({kiro("a"): HEADINGS, kiro("b"): DONE}, None, Why.UNDECIDED),
    (
        {
            ".planning/2026-01-01-a/task_plan.md": DONE,
            "task_plan.md": BEGUN,
            ".planning/.active_plan": "gone",
        },
        ".planning/2026-01-01-a/task_plan.md",
        Why.DATE,
    ),
    ({spec("001-a"): NEW, "TODO.md": BEGUN, "PLAN.md": BEGUN}, spec("001-a"), Why.USUAL),
    ({spec("001-a"): BEGUN, change("a"): BEGUN}, None, Why.UNDECIDED),
    ({spec("001-a"): BEGUN, DEFAULT: DONE}, DEFAULT, Why.NAMED),
]


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize(("files", "path", "why"), CASES)
def test_the_choice_does_not_depend_on_file_times(workspace, choose, files, path, why, is_committed):
    choose(files)
    if is_committed:
        git(workspace.root, "init", "-q", "-b", "main")
        commit(workspace.root)
    for names in (sorted(files), sorted(files, reverse=True)):
        for place, name in enumerate(names):
            os.utime(workspace.root / name, (1000 + place, 1000 + place))
        choice = choose({})
        assert (None if choice.plan.rivals else choice.plan.path, choice.why) == (path, why)
        assert path or (choice.plan.current is None and set(choice.plan.rivals) <= set(files))


@pytest.mark.parametrize("variable", ["SPECIFY_FEATURE", "SPECIFY_FEATURE_DIRECTORY", "PLAN_ID"])
def test_a_tools_variable_chooses(choose, variable):
    home = ".planning/{}/task_plan.md" if variable == "PLAN_ID" else spec("{}")
    value = "specs/001-a" if variable.endswith("Y") else "001-a"
    choice = choose({home.format("001-a"): NEW, home.format("002-b"): BEGUN}, **{variable: value})
    assert (choice.plan.path, choice.why, choice.source) == (home.format("001-a"), Why.VARIABLE, variable)


def test_a_running_process_follows_the_branch_and_new_plans(project):
    workspace = Project(project)
    assert load_plan(workspace, DEFAULT) is None
    for name in (spec("001-a"), spec("002-b"), change("add-x")):
        write(project / name, NEW if "add" in name else BEGUN)
    choice = choose_plan(workspace, DEFAULT)
    assert (choice.plan.path, choice.on_branch) == (spec("002-b"), False)
    for branch, path in (("feat/001-fix", spec("001-a")), ("me/add-x", change("add-x"))):
        git(project, "checkout", "-qb", branch)
        choice = choose_plan(workspace, DEFAULT)
        assert (choice.plan.path, choice.why, choice.on_branch) == (path, Why.BRANCH, True)
    assert choose_plan(workspace, change("add-x")).on_branch


@pytest.mark.parametrize(
    ("older", "newer"), [(kiro("b"), kiro("a")), ("plans/b.md", "plans/a.md"), ("TODO.md", spec("a"))]
)
def test_leftovers_lose_to_a_plan_that_git_shows_was_finished_later(project, older, newer):
    for name, text in ((older, BEGUN), (newer, DONE)):
        write(project / name, text)
        commit(project)
    os.utime(project / newer, (1000, 1000))
    assert load_plan(Project(project), DEFAULT).path == newer
    write(project / older, BEGUN + "- [ ] c\n")
    assert load_plan(Project(project), DEFAULT).path == older


def test_a_pointer_yields_once_work_has_gone_on_elsewhere(project):
    write(project / spec("001-a"), DONE)
    write(project / PINNED, '{"feature_directory": "specs/001-a"}')
    commit(project)
    write(project / spec("002-b"), BEGUN)
    assert choose_plan(Project(project), DEFAULT)[1:2] == (Why.HISTORY,)


def test_a_change_among_many_plans_is_noticed(workspace):
    for number in range(60):
        write(workspace.root / change(f"c{number}"), BEGUN if number == 0 else NEW)
    time.sleep(0.05)
    first = load_plan(workspace, DEFAULT)
    assert load_plan(workspace, DEFAULT) is first
    write(workspace.root / first.path, BEGUN + "- [ ] c\n")
    assert load_plan(workspace, DEFAULT).total == 3
    time.sleep(0.05)
    load_plan(workspace, DEFAULT)
    write(workspace.root / change("c30"), BEGUN)
    eventually(lambda: load_plan(workspace, DEFAULT).rivals)


def test_a_call_that_names_a_crowded_folder_is_followed_at_once(project):
    card = "---\nid: task-{0}\ntitle: Work {0}\nstatus: {1}\n---\n"
    for number in range(200):
        write(project / f"backlog/tasks/task-{number}.md", card.format(number, "To Do"))
    time.sleep(0.05)
    session = Swarm(project).session("one", role="coder")
    assert "Current task: task-0 " in session.system_transform()
    write(project / "backlog/tasks/task-90.md", card.format(90, "In Progress"))
    assert "Current task: task-90 " in agent_runs(session, "backlog task edit 90 -s 'In Progress'").context


def test_what_an_earlier_process_worked_out_is_checked_before_use(workspace):
    def in_new_process():
        time.sleep(0.05)
        project = Project(workspace.root)
        return load_plan(project, DEFAULT, project.shared).path

    write(workspace.root / change("a"), BEGUN)
    write(workspace.root / change("b"), NEW)
    assert in_new_process() == in_new_process() == change("a")
    write(workspace.root / change("a"), DONE)
    write(workspace.root / change("b"), BEGUN)
    assert in_new_process() == change("b")


def test_every_candidate_can_be_loaded_by_its_path(workspace, choose):
    card = "---\nid: task-1\ntitle: a\n---\n"
    choose({spec("001-a"): BEGUN, spec("002-b"): DONE, "backlog/tasks/a.md": card, "todo.md": NEW})
    found = list_plans(workspace)
    assert [(plan.path, plan.unfinished) for plan in found] == [
        (spec("001-a"), True),
        (spec("002-b"), False),
        ("backlog/tasks", True),
        ("todo.md", True),
    ]
    assert [load_candidate(workspace, plan.path).total for plan in found] == [2, 2, 1, 2]
    assert len(list_plans(workspace, spec("*"))) == 2
    assert load_candidate(workspace, DEFAULT) is None


def test_the_command_says_why_and_lists_the_others(project, cli):
    write(project / change("a"), BEGUN)
    write(project / change("b"), NEW)
    assert change("b") not in cli("plan").out
    shown = cli("plan", "--all").out
    assert "only plan that is begun" in shown
    assert f"{change('b')} (OpenSpec, 0 of 2 tasks done)" in shown
    assert cli("plan", "--all", "--json").json["why"] == "begun"


def test_when_undecided_the_plans_are_listed_and_no_task_is_claimed(project, cli):
    write(project / change("a"), BEGUN)
    write(project / change("b"), BEGUN)
    assert cli("plan", "--json").json["current"] is None
    for shown in (cli("plan").out, cli("context").out):
        assert all(words in shown for words in (change("a"), change("b"), "no task is current"))
        assert "Current" not in shown
