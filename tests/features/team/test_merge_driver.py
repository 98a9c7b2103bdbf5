"""Real merges, after `init`."""

import subprocess

import pytest
from support import commit, git, swarmhooks, write

PLAN, NOTES = ".swarm/plan.md", ".swarm/context.md"
TASKS = "- [ ] 1.1: Café tables\n- [ ] 1.2: Search\n- [ ] 1.3: Ranking\n"
DECISIONS = "# Notes\n\n## Decisions\n- Use SQLite\n"


def ticked(text, *ids, box="[x]"):
    for one in ids:
        text = text.replace(f"[ ] {one}", f"{box} {one}")
    return text


def diverge(root, path, base, ours, theirs, *init):
    if base is not None:
        write(root / path, base)
    assert swarmhooks("init", *init, cwd=root).code == 0
    commit(root)
    git(root, "checkout", "-qb", "side")
    write(root / path, theirs)
    commit(root, "theirs")
    git(root, "checkout", "-q", "main")
    write(root / path, ours)
    commit(root, "ours")


def merged(root, path, verb="merge"):
    """The file's text, or None after a conflict."""
    try:
        git(root, verb, "side")
    except subprocess.CalledProcessError:
        assert b"<<<<<<< " in (root / path).read_bytes()
        return None
    return (root / path).read_bytes().decode()


FORMS = {
    "plain": lambda text: text,
    "crlf and bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "unended": lambda text: text.replace("\n", "\r\n").rstrip(),
    "mixed ends": lambda text: text.replace("\n", "\r\n", 1),
    "numbered": lambda text: text.replace("- [", "1. ["),
}


@pytest.mark.parametrize(
    ("form", "verb"), [*((form, "merge") for form in FORMS), ("plain", "rebase"), ("plain", "cherry-pick")]
)
def test_neighbouring_ticks_merge_and_no_other_byte_changes(project, form, verb):
    saved = FORMS[form]
    diverge(project, PLAN, *map(saved, (TASKS, ticked(TASKS, "1.1", "1.3"), ticked(TASKS, "1.2"))))
    assert merged(project, PLAN, verb) == saved(ticked(TASKS, "1.1", "1.2", "1.3"))


TABLE = "| Task | State |\n|---|---|\n| Tables | {} |\n| Search | {} |\n"
CASES = {
    "remarks and notes": (
        PLAN,
        "- [ ] Task 1\n- [ ] Task 10\n",
        "- [x] Task 1 in abc123\n  - slow\n- [ ] Task 10\n",
        "- [ ] Task 1\n- [x] ~~Task 10~~\n  - fast\n",
        "- [x] Task 1 in abc123\n  - slow\n- [x] ~~Task 10~~\n  - fast\n",
    ),
    "a table": (
        PLAN,
        *(TABLE.format(*row) for row in (("todo", "todo"), ("✅", "todo"), ("todo", "done"), ("✅", "done"))),
    ),
    "a tick beside a new task": (
        PLAN,
        *(TASKS, ticked(TASKS, "1.3"), TASKS + "- [ ] 1.4: More\n"),
        ticked(TASKS, "1.3") + "- [ ] 1.4: More\n",
    ),
    "one editor changed the line ends": (
        PLAN,
        *(TASKS, ticked(TASKS, "1.1"), ticked(TASKS, "1.2").replace("\n", "\r\n")),
        ticked(TASKS, "1.1", "1.2").replace("\n", "\r\n"),
    ),
    "done or blocked": (PLAN, TASKS, ticked(TASKS, "1.2"), ticked(TASKS, "1.2", box="[BLOCKED]"), None),
    "done or reworded": (PLAN, TASKS, ticked(TASKS, "1.2"), TASKS.replace("Search", "Search photos"), None),
    "done or removed": (PLAN, TASKS, ticked(TASKS, "1.2"), TASKS.replace("- [ ] 1.2: Search\n", ""), None),
    "two new tasks": (PLAN, TASKS, TASKS + "- [ ] 1.4: A\n", TASKS + "- [ ] 1.4: B\n", None),
    "bullets": (
        NOTES,
        *(DECISIONS, DECISIONS + "- A\n  because\n- Both\n", DECISIONS + "- Both\n- B\n  because\n"),
        DECISIONS + "- A\n  because\n- Both\n- B\n  because\n",
    ),
    "each keeps its heading and its parent": (
        NOTES,
        *(DECISIONS, DECISIONS + "- A\n\n## Lessons\n- L\n", DECISIONS + "  - in WAL mode\n- B\n"),
        DECISIONS + "  - in WAL mode\n- A\n- B\n\n## Lessons\n- L\n",
    ),
    "both begin the notes": (
        NOTES,
        *(None, "# Notes\n\n## Lessons\n\n- A\n", "# Notes\n\n## Lessons\n\n- B\n"),
        "# Notes\n\n## Lessons\n\n- A\n- B\n",
    ),
    "a bullet after a changed one": (
        NOTES,
        *(DECISIONS, DECISIONS.replace("SQLite", "DuckDB"), DECISIONS + "* B\n"),
        DECISIONS.replace("SQLite", "DuckDB") + "* B\n",
    ),
    "one decision changed twice": (
        NOTES,
        *(DECISIONS, DECISIONS.replace("SQLite", "DuckDB"), DECISIONS.replace("SQLite", "MySQL"), None),
    ),
    "prose": (NOTES, DECISIONS, DECISIONS + "\nWe ship today.\n", DECISIONS + "\nWe never ship.\n", None),
    "code": (NOTES, "```\n- a\n```\n", "```\n- a\n- b\n```\n", "```\n- a\n- c\n```\n", None),
}


@pytest.mark.parametrize("case", CASES)
def test_only_a_real_disagreement_conflicts(project, case):
    path, *versions, expected = CASES[case]
    diverge(project, path, *versions)
    assert merged(project, path) == expected


@pytest.mark.parametrize(
    ("command", "word"),
    [
        (("merge", "-X", "ours", "side"), "Find"),
        (("merge", "-Xtheirs", "side"), "Seek"),
        (("pull", "--no-rebase", "--strategy-option=theirs", ".", "side"), "Seek"),
        (("rebase", "-X", "theirs", "side"), "Find"),
        (("cherry-pick", "-X", "theirs", "side"), "Seek"),
    ],
)
def test_a_favoured_side_settles_a_conflict_as_it_does_without_us(project, command, word):
    diverge(project, PLAN, TASKS, TASKS.replace("Search", "Find"), TASKS.replace("Search", "Seek"))
    git(project, *command)
    assert (project / PLAN).read_text("utf-8") == TASKS.replace("Search", word)


def test_a_rebase_that_is_continued_still_favours_its_side(project):
    diverge(project, PLAN, TASKS, TASKS.replace("Search", "Find"), TASKS.replace("Search", "Seek"))
    git(
        project,
        "-c",
        'sequence.editor=f() { (echo break; cat "$1") >"$1.new"; mv "$1.new" "$1"; }; f',
        "rebase",
        "-i",
        "-Xtheirs",
        "side",
    )
    git(project, "rebase", "--continue")
    assert (project / PLAN).read_text("utf-8") == TASKS.replace("Search", "Find")


def test_a_conflict_holds_only_the_disputed_task(project):
    theirs = ticked(ticked(TASKS, "1.2"), "1.3", box="[!]")
    diverge(project, PLAN, TASKS, ticked(TASKS, "1.1", "1.3"), theirs)
    assert merged(project, PLAN) is None
    assert (project / PLAN).read_text().startswith("- [x] 1.1: Café tables\n- [x] 1.2: Search\n<<<<<<< ")


def test_any_plan_of_a_project_in_a_subfolder_merges_in_a_worktree(project, tmp_path):
    root, path = project / "my app", "specs/001 shop/tasks.md"
    (root / ".swarm").mkdir(parents=True)
    diverge(root, path, TASKS, ticked(TASKS, "1.1"), ticked(TASKS, "1.2"), "--plan", "specs/*/tasks.md")
    git(project, "worktree", "add", "-qb", "third", str(tmp_path / "third"))
    assert merged(tmp_path / "third/my app", path) == ticked(TASKS, "1.1", "1.2")


@pytest.mark.parametrize("path", ["docs/TODO.md", "openspec/changes/search/tasks.md"])
def test_a_plan_that_turns_up_after_init_merges(project, cli, path):
    cli("init")
    write(project / path, TASKS)
    commit(project)
    for branch, task in (("side", "1.2"), ("other", "1.1")):
        git(project, "checkout", "-qb", branch, "main")
        write(project / path, ticked(TASKS, task))
        commit(project)
    assert merged(project, path) == ticked(TASKS, "1.1", "1.2")


@pytest.mark.parametrize(("other", "expected"), [("1.2", None), ("1.3", ticked(TASKS, "1.1", "1.3"))])
def test_without_the_program_git_merges_as_usual(project, other, expected):
    diverge(project, PLAN, TASKS, ticked(TASKS, "1.1"), ticked(TASKS, other))
    config = project / ".git/config"
    config.write_text(config.read_text().replace("swarmhooks merge-driver", "gone merge-driver"))
    assert merged(project, PLAN) == expected


def test_uninstall_restores_gits_files_and_doctor_follows(project, cli):
    def status():
        return next(
            one["status"] for one in cli("doctor", "--json").json["findings"] if one["check"] == "merging"
        )

    files = [write(project / ".git/info/attributes", "*.bin -text"), project / ".git/config"]
    before = [file.read_bytes() for file in files]
    cli("init", "--dry-run")
    assert [file.read_bytes() for file in files] == before
    cli("init")
    assert status() == "ok"
    write(project / ".swarm/config.toml", 'plan.path = "TODO.md"')
    assert status() == "warning"
    cli("uninstall")
    assert [file.read_bytes() for file in files] == before
    assert status() == "note"


def test_the_users_own_merge_rule_stays(project, cli):
    write(project / ".gitattributes", "context.md merge=union\nTODO.md merge=union\n")
    cli("init")
    assert git(project, "check-attr", "merge", NOTES, "TODO.md", PLAN).split()[2::3] == [
        "union",
        "union",
        "swarmhooks",
    ]
