"""The edit ledger and the slop hook, driven as an agent drives them."""

import sqlite3
import time
from contextlib import closing

import pytest
from support import agent_runs, agent_writes, commit, git, write

from swarmhooks import Swarm

SWALLOWS = "def load(path):\n    try:\n        return read(path)\n    except Exception:\n        pass\n"
CLEAN = "def load(path):\n    return read(path)\n"
PLAN = "# Plan\n\n- [ ] Load the file\n- [ ] Save the file\n- [ ] Ship it\n"
CHUNKS = """def {name}({items}, size):
    chunk = []
    for item in {items}:
        chunk.append(item)
        if len(chunk) == size:
            yield chunk
            chunk = []
"""


@pytest.fixture
def root(project):
    write(project / ".swarm/plan.md", PLAN)
    write(project / "app.py", CLEAN)
    commit(project)
    return project


@pytest.fixture
def session(root):
    return start(root)


def start(root, name="one", **options):
    session = Swarm(root).session(name, **options)
    session.prompt("Go on")
    return session


def tick(session, root):
    plan = root / ".swarm/plan.md"
    return agent_writes(session, plan, plan.read_text().replace("[ ]", "[x]", 1)).context


def shell(session, command, effect):
    session.before_tool("bash", {"command": command})
    effect()
    return session.after_tool("bash", {"command": command}, "").context


def at_a_check(session, path, text):
    agent_writes(session, path, text)
    return agent_runs(session, "pytest").context


def lines(count, name="x"):
    return "".join(f"{name}{number} = {number}\n" for number in range(count))


def classes(*names):
    return "".join(f"class {name}:\n    size = 1\n" for name in names)


def commented(*kept):
    return "".join(f"# Reason number {n} for it\n" * (n in kept) + f"x{n} = {n}\n" for n in range(6))


def test_a_warning_names_rule_and_place_and_comes_once(session, root):
    assert "swallowed-error at app.py:4" in agent_writes(session, root / "app.py", SWALLOWS).context
    assert "swallowed-error" not in agent_writes(session, root / "app.py", SWALLOWS + "x = 1\n").context


def test_a_write_that_changed_nothing_is_not_judged_by_its_arguments(session, root):
    arguments = {"path": "app.py", "content": SWALLOWS}
    session.before_tool("write", arguments)
    assert "swallowed-error" not in session.after_tool("write", arguments, "denied", failed=True).context


def test_without_a_snapshot_git_gives_the_before(root):
    write(root / "app.py", "import os\n\nhome = os.getcwd()\n")
    commit(root)
    write(root / "app.py", "import os\n\nhome = '.'\n")
    session = Swarm(root).session("late")
    session.after_tool("write", {"path": "app.py"}, "ok")
    assert "unused-import at app.py:1" in agent_runs(session, "pytest").context


def test_without_a_snapshot_the_last_content_seen_outranks_git(root):
    write(root / "app.py", SWALLOWS)
    session = start(root)
    write(root / "app.py", SWALLOWS + "y = 1  # noqa\n")
    context = session.after_tool("write", {"path": "app.py"}, "ok").context
    assert "silenced-check" in context and "swallowed-error" not in context


def test_a_persons_uncommitted_changes_are_not_the_agents(root):
    write(root / "app.py", SWALLOWS + lines(300))
    session = start(root)
    write(root / "later.py", SWALLOWS)
    said = agent_writes(session, root / "notes.py", "a = 1\n").context
    said += shell(session, "python gen.py", lambda: write(root / "app.py", SWALLOWS + lines(301)))
    said += tick(session, root)
    assert "swallowed-error" not in said and "oversized-diff" not in said


def test_a_file_that_the_command_names_is_judged_at_once(session, root):
    said = shell(session, "cat draft > app.py", lambda: write(root / "app.py", SWALLOWS))
    assert "swallowed-error at app.py:4" in said


@pytest.mark.parametrize("then_commit", [False, True])
def test_other_shell_changes_are_judged_when_the_task_is_ticked(session, root, then_commit):
    shell(session, "python gen.py", lambda: write(root / "pkg/new.py", SWALLOWS + lines(250)))
    if then_commit:
        shell(session, "git commit -am done", lambda: commit(root))
    said = tick(session, root)
    assert "swallowed-error at pkg/new.py:4" in said and "oversized-diff" in said


def test_a_command_that_outlasts_a_tick_is_judged_at_the_next(session, root):
    shell(session, "make", lambda: None)
    session.before_tool("bash", {"command": "python gen.py"}, call_id="slow")
    write(root / "app.py", SWALLOWS)
    said = tick(session, root)
    session.after_tool("bash", {"command": "python gen.py"}, "", call_id="slow")
    assert "swallowed-error" in said + tick(session, root)


def test_without_a_plan_shell_changes_are_judged_after_the_next_prompt(project):
    session = start(project)
    shell(session, "python gen.py", lambda: write(project / "new.py", SWALLOWS))
    said = session.prompt("Next").context + shell(session, "ls", lambda: None)
    assert "swallowed-error at new.py:4" in said


def test_a_shell_change_is_not_lost_under_a_later_write(session, root):
    shell(session, "python gen.py", lambda: write(root / "app.py", SWALLOWS))
    assert "swallowed-error" in agent_writes(session, root / "app.py", SWALLOWS + "x = 1\n").context


@pytest.mark.parametrize("command", ["git switch other", "./switch.sh"])
def test_a_branch_switch_is_not_an_edit(root, command):
    git(root, "switch", "-qc", "other")
    write(root / "app.py", SWALLOWS + lines(300))
    commit(root)
    git(root, "switch", "-q", "main")
    session = start(root)
    agent_writes(session, root / "app.py", CLEAN + "a = 1\n")
    git(root, "checkout", "app.py")
    said = shell(session, command, lambda: git(root, "switch", "-q", "other")) + tick(session, root)
    said += agent_writes(session, root / "app.py", SWALLOWS + lines(301)).context
    assert "swallowed-error" not in said and "oversized-diff" not in said


def test_a_peers_edit_during_a_command_is_the_peers(session, root):
    peer = start(root, "two")
    shell(session, "pytest", lambda: agent_writes(peer, root / "app.py", SWALLOWS))
    assert "swallowed-error" not in tick(session, root)


def test_a_linked_worktree_is_judged_by_its_own_files(root, tmp_path):
    git(root, "worktree", "add", "-q", str(tmp_path / "linked"))
    write(root / "app.py", SWALLOWS)
    session = start(tmp_path / "linked")
    assert "swallowed-error" in agent_writes(session, tmp_path / "linked/app.py", SWALLOWS).context


def test_a_project_without_git_is_judged_too(tmp_path):
    write(tmp_path / ".swarm/plan.md", PLAN)
    write(tmp_path / "util.py", CHUNKS.format(name="chunked", items="items"))
    said = at_a_check(start(tmp_path), tmp_path / "a.py", CHUNKS.format(name="batches", items="rows"))
    assert "`chunked` at util.py:1" in said


def test_size_adds_up_over_a_task_and_starts_again_after_it(session, root):
    assert "oversized-diff" not in agent_writes(session, root / "a.py", lines(200, "a")).context
    assert "201 lines" in agent_writes(session, root / "b.py", "b = 1\n").context
    assert "oversized-diff" not in agent_writes(session, root / "c.py", lines(250, "c")).context
    tick(session, root)
    assert "oversized-diff" not in agent_writes(session, root / "d.py", lines(150, "d")).context
    assert "oversized-diff" in agent_writes(session, root / "e.py", lines(150, "e")).context


def test_without_a_plan_task_size_is_not_spoken_of(project):
    write(project / "c.py", commented(*range(6)))
    session = start(project)
    outcomes = [
        agent_writes(session, project / "a.py", classes(*"ABCDE") + lines(300)),
        agent_writes(session, project / "c.py", commented()),
        session.run_end(),
    ]
    assert not any(" at " in text for one in outcomes for text in (one.context, *one.notices))


@pytest.mark.parametrize(
    ("path", "counts"),
    [("docs/A.MD", False), ("a.rst", False), ("LICENSE", False), ("CMakeLists.txt", True), ("a.yml", True)],
)
def test_prose_has_no_size(session, root, path, counts):
    assert ("oversized-diff" in agent_writes(session, root / path, lines(300)).context) is counts


def test_comments_stripped_adds_up_and_needs_unchanged_logic(root):
    write(root / "a.py", commented(*range(6)))
    write(root / "b.py", commented(*range(6)))
    session = start(root)
    assert "comments-stripped" not in agent_writes(session, root / "b.py", commented() + "y = 1\n").context
    tick(session, root)
    assert "comments-stripped" not in agent_writes(session, root / "a.py", commented(0, 1)).context
    assert "comments-stripped at a.py" in agent_writes(session, root / "a.py", commented(0)).context


def test_the_agent_may_remove_its_own_comments(session, root):
    agent_writes(session, root / "a.py", commented(*range(6)))
    assert "comments-stripped" not in agent_writes(session, root / "a.py", commented()).context


@pytest.mark.parametrize(
    ("path", "header"),
    [("tests/test_a.py", ""), ("api_pb2.py", ""), ("a.py", "# Code generated by x. DO NOT EDIT.\n")],
)
def test_tests_and_generated_files_have_no_size(session, root, path, header):
    said = agent_writes(session, root / path, header + classes(*"ABCDE") + lines(300)).context
    assert "oversized-diff" not in said and "too-many-classes" not in said


@pytest.mark.parametrize(
    ("setting", "text", "rule"),
    [
        ("class_threshold = 0", classes("A") + commented(*range(6)), "too-many-classes"),
        ("comment_strip_threshold = 1", commented(*range(5)), "comments-stripped"),
        ("diff_line_threshold = 2", lines(3, "y") + commented(*range(6)), "oversized-diff"),
    ],
)
def test_thresholds_are_settings(root, setting, text, rule):
    write(root / ".swarm/config.toml", f"slop.{setting}\n")
    write(root / "a.py", commented(*range(6)))
    assert rule in agent_writes(start(root), root / "a.py", text).context


@pytest.mark.parametrize(
    "setting", ['disable = ["slop"]', 'disable = ["swallowed-error"]', 'slop.exempt = ["a*.py"]']
)
def test_a_rule_or_a_path_can_be_switched_off(root, setting):
    write(root / ".swarm/config.toml", setting + "\n")
    assert "swallowed-error" not in agent_writes(start(root), root / "app.py", SWALLOWS).context


def test_code_moved_in_two_steps_is_not_new(root):
    write(root / "app.py", SWALLOWS + lines(150))
    session = start(root)
    said = agent_writes(session, root / "app.py", "x = 1\n").context
    said += agent_writes(session, root / "moved.py", SWALLOWS + lines(150)).context
    said += agent_writes(session, root / "more.py", lines(100, "m")).context + tick(session, root)
    assert not any(rule in said for rule in ("swallowed-error", "oversized-diff", "dead-export"))


def test_a_duplicate_is_named_only_while_its_original_exists(root):
    write(root / "lib/util.py", CHUNKS.format(name="chunked", items="items"))
    session = start(root)
    for name in ("batches", "groups"):
        said = at_a_check(session, root / f"{name}.py", CHUNKS.format(name=name, items="rows"))
        assert f"duplicate-function at {name}.py:1" in said
        (root / f"{name}.py").unlink()
    (root / "lib/util.py").unlink()
    said = at_a_check(session, root / "last.py", CHUNKS.format(name="last", items="rows"))
    assert "duplicate-function" not in said


def test_a_large_project_is_indexed_by_a_process_of_its_own(root):
    write(root / "lib/util.py", CHUNKS.format(name="chunked", items="items"))
    for number in range(501):
        write(root / f"notes/{number}.txt", "text")
    commit(root)
    session = start(root)
    said = at_a_check(session, root / "a.py", CHUNKS.format(name="batches", items="rows"))
    assert "`chunked` at lib/util.py:1" in said
    (root / "a.py").unlink()
    with closing(sqlite3.connect(root / ".swarm/local/state.db")) as database:
        for _ in range(1200):
            if database.execute("SELECT 1 FROM state WHERE key = 'built'").fetchall():
                break
            time.sleep(0.1)
    git(root, "rm", "-q", "--cached", "lib/util.py")
    write(root / ".gitignore", "lib/\n")  # Now no search could find the original.
    said = at_a_check(session, root / "b.py", CHUNKS.format(name="groups", items="rows"))
    assert "`chunked` at lib/util.py:1" in said


def test_without_git_a_write_is_still_judged_and_the_gap_is_reported(session, root, monkeypatch):
    shell(session, "python gen.py", lambda: None)
    monkeypatch.setenv("PATH", "")
    assert "swallowed-error" in agent_writes(session, root / "new.py", SWALLOWS).context
    outcome = agent_writes(session, root / ".swarm/plan.md", PLAN.replace("[ ]", "[x]", 1))
    assert any("through the shell were not checked" in notice for notice in outcome.notices)


def test_an_export_is_dead_only_when_the_task_is_ticked(session, root):
    text = "export function used() { return 1; }\nexport function spare() { return 2; }\n"
    assert "dead-export" not in agent_writes(session, root / "src/util.ts", text).context
    agent_writes(session, root / "src/main.ts", "import { used } from './util';\nused(); // not spare\n")
    agent_writes(session, root / "src/index.ts", "export const version = 1;\n")
    said = tick(session, root)
    assert "dead-export at src/util.ts:2" in said and said.count("dead-export") == 1


def test_an_export_that_an_open_task_mentions_is_judged_when_that_one_is_ticked(session, root):
    write(root / ".swarm/plan.md", "- [ ] Load\n- [ ] Save\n  - Call `spare()` from main\n- [ ] Ship\n")
    agent_writes(session, root / "extra.py", "def spare():\n    return work()\n\ndef spar():\n    return 2\n")
    said = tick(session, root)
    assert "`spar`" in said and "`spare`" not in said
    assert "`spare`" in tick(session, root)


def test_a_subagents_exports_are_looked_at_when_its_parent_ticks(session, root):
    child = start(root, "child", parent=session)
    agent_writes(child, root / "extra.py", "def spare():\n    return work()\n")
    child.close()
    assert "dead-export at extra.py:1" in tick(session, root)


def test_a_file_that_breaks_the_parser_is_only_skipped(session, root):
    deep = "".join(" " * depth + "if x:\n" for depth in range(1100)) + " " * 1100 + "'a'\n"
    agent_writes(session, root / "deep.py", deep)
    assert "swallowed-error" in agent_writes(session, root / "app.py", SWALLOWS).context


def test_line_ends_and_a_bom_are_no_change(root):
    write(root / "app.py", SWALLOWS + lines(300))
    session = start(root)
    said = agent_writes(session, root / "app.py", "\ufeff" + (SWALLOWS + lines(301)).replace("\n", "\r\n"))
    assert " at app.py" not in said.context


def test_secrets_and_files_outside_the_project_are_not_kept(session, root, tmp_path):
    write(tmp_path / "outside.py", "key = 'outside-value'\n")
    (root / "link.py").symlink_to(tmp_path / "outside.py")
    for name in (".env", "link.py"):
        write(root / ".env", "KEY=inside-value\n")
        session.before_tool("edit", {"path": name, "old_string": "a", "new_string": "b"})
    kept = b"".join(path.read_bytes() for path in (root / ".swarm/local").glob("state.db*"))
    assert b"snapshot:.env" in kept and b"side-value" not in kept


def test_a_name_that_no_file_can_have_is_no_error(session):
    name = "n" * 5000
    shell(session, "make", lambda: None)
    for tool, arguments in (
        ("write", {"path": name, "content": "x"}),
        ("bash", {"command": f"echo > {name}"}),
    ):
        outcomes = session.before_tool(tool, arguments), session.after_tool(tool, arguments, "", failed=True)
        assert not any("hook edits" in notice for outcome in outcomes for notice in outcome.notices)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", "for record in rows{}:\n    use(record)\n"),
        ("a.c", "struct stat info{};\n"),
        ("a.go", "var record Row{}\n"),
    ],
)
def test_using_a_record_or_a_struct_declares_no_class(session, root, path, line):
    text = "".join(map(line.format, range(5)))
    assert "too-many-classes" not in agent_writes(session, root / path, text).context


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.ts", "export default class A{} extends B {{}}\n"),
        ("a.rs", "pub(crate) struct A{}(u8);\n"),
        ("A.java", "public record A{}(int a) {{}}\n"),
        ("A.cs", "public sealed class A{}\n{{\n}}\n"),
        ("a.go", "type A{} struct {{}}\n"),
        ("a.rb", "class A{} < B\nend\n"),
    ],
)
def test_the_fourth_class_is_too_many(session, root, path, line):
    said = [agent_writes(session, root / path, "".join(map(line.format, range(n)))).context for n in (3, 4)]
    assert ["too-many-classes" in text for text in said] == [False, True]


def test_a_large_checkout_is_surveyed_by_a_process_of_its_own(root):
    for number in range(800):
        write(root / ("n" * 200) / f"{number}.txt", "text")
    commit(root)
    write(root / "app.py", SWALLOWS)
    session = start(root)
    with closing(sqlite3.connect(root / ".swarm/local/state.db")) as database:
        for _ in range(1200):
            if database.execute("SELECT 1 FROM state WHERE key LIKE 'edits:%:checkout'").fetchall():
                break
            time.sleep(0.05)
    shell(session, "make fix", lambda: write(root / "app.py", SWALLOWS + "x = load(1)  # noqa\n"))
    said = tick(session, root)
    assert "silenced-check" in said
    assert "swallowed-error" not in said


@pytest.mark.parametrize("original_goes", [True, False])
def test_a_move_that_begins_with_the_copy_has_no_size(root, original_goes):
    text = lines(300) + classes(*"ABCD")
    write(root / "old.py", text)
    commit(root)
    session = start(root)
    assert agent_writes(session, root / "new.py", text).context == ""
    said = agent_writes(session, root / ("old.py" if original_goes else "other.py"), "y = 1\n").context
    assert ("oversized-diff" in said) != original_goes
