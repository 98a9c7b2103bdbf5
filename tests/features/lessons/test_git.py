"""Git works as it would without us, and no bullet is lost for that."""

import subprocess

import pytest
from support import agent_writes, commit, git, write

NOTES = ".swarm/context.md"
FIRST = "Pin the base image by its digest."
THEIRS = "Vacuum the database after bulk deletes."
MINE = "Warm the search cache before a release."


def notes(*bullets):
    return "## Lessons Learned\n" + "".join(f"- {bullet}\n" for bullet in bullets)


def listed(cli):
    return {one["lesson"]: one["status"] for one in cli("lessons", "list", "--json").json}


@pytest.fixture
def agent(knowledge, project):
    """On `main`, with a stored lesson. On `theirs`, a teammate added a bullet and did not store it."""
    knowledge.note(FIRST)
    write(project / "a.txt", "base\n")
    commit(project)
    git(project, "switch", "-qc", "theirs")
    write(project / NOTES, notes(FIRST, THEIRS))
    write(project / "a.txt", "theirs\n")
    commit(project)
    git(project, "switch", "-q", "main")
    for name, value in (("user.name", "T"), ("user.email", "t@example.com"), ("core.editor", "true")):
        git(project, "config", name, value)
    session = knowledge.briefed()
    session.prompt("go")
    return session


@pytest.fixture
def run(agent, project):
    def run(command, code=0):
        agent.before_tool("bash", {"command": command})
        done = subprocess.run(["sh", "-c", command], cwd=project, capture_output=True, text=True)
        agent.after_tool("bash", {"command": command}, done.stdout, failed=bool(done.returncode))
        assert done.returncode == code, done.stderr

    return run


@pytest.mark.parametrize(
    "command",
    [
        "git switch -q theirs",
        "git merge -q theirs",
        "git merge -q --squash theirs",
        "git pull -q --rebase . theirs",
        "git cherry-pick -n theirs",
        "git checkout theirs -- .swarm",
        "git diff main theirs | git apply",
        "git bisect start theirs main; git checkout -q theirs",
        "echo 'git merge -q theirs' > .git/sync.sh; sh .git/sync.sh",
    ],
)
def test_a_bullet_that_git_brings_is_used_and_listed_but_not_stored(agent, run, knowledge, cli, command):
    before = knowledge.path().read_bytes()
    run(command)
    run("git status")
    agent.run_end()
    assert THEIRS in knowledge.brief("Vacuum the database")
    assert THEIRS in listed(cli)
    assert knowledge.path().read_bytes() == before


@pytest.mark.parametrize("operation", ["rebase", "merge", "cherry-pick"])
def test_what_an_agent_writes_in_a_conflict_is_stored_when_git_is_done(
    agent, run, knowledge, project, operation
):
    other = "Rotate the access logs every night."
    agent_writes(agent, project / NOTES, notes(FIRST, other))
    commit(project)
    run(f"git {operation} theirs", code=1)
    agent_writes(agent, project / NOTES, notes(FIRST, THEIRS, other, MINE))
    assert MINE in knowledge.brief("Warm the search cache")
    assert MINE not in knowledge.texts()
    run(f"git add {NOTES} && git {operation} --continue")
    assert knowledge.texts() == [FIRST, other, MINE]


@pytest.mark.parametrize(
    "command",
    [
        f"echo '- {MINE}' >> {NOTES}",
        f"cat .git/bullet >> {NOTES}",
        f"git merge -q theirs && printf -- '- {MINE}\\n' >> {NOTES}",
    ],
)
def test_a_bullet_written_through_the_shell_is_stored_at_once(run, knowledge, project, command):
    write(project / ".git/bullet", f"- {MINE}\n")
    run(command)
    assert knowledge.texts() == [FIRST, MINE]


def test_a_bullet_that_is_committed_as_it_is_written_lets_the_pull_through(agent, run, knowledge):
    run("git switch -qc side && git commit -q --allow-empty -m side && git switch -q main")
    run(f"echo '- {MINE}' >> {NOTES} && git commit -qam learn")
    run("git pull -q --rebase . side")
    agent.run_end()
    assert knowledge.texts() == [FIRST, MINE]


def test_autosaves_while_commands_run_leave_one_whole_lesson(agent, knowledge, project):
    whole = "Delete the build cache only when the lockfile changes"
    for length in (22, 32, 45, len(whole)):
        agent.before_tool("bash", {"command": "pytest"})
        write(project / NOTES, notes(FIRST, whole[:length]))
        agent.after_tool("bash", {"command": "pytest"})
    agent.run_end()
    assert knowledge.texts() == [FIRST, whole]


def test_another_agent_seeing_the_bullet_first_does_not_keep_it_from_the_store(agent, knowledge, project):
    arguments = {"path": NOTES, "content": notes(FIRST, MINE)}
    agent.before_tool("write", arguments)
    write(project / NOTES, arguments["content"])
    knowledge.notice()
    agent.after_tool("write", arguments)
    assert knowledge.texts() == [FIRST, MINE]


def test_a_write_that_is_a_sessions_first_event_is_stored(agent, knowledge, project):
    write(project / NOTES, notes(FIRST, MINE))
    knowledge.session().after_tool("write", {"path": NOTES, "content": notes(FIRST, MINE)})
    assert knowledge.texts() == [FIRST, MINE]


def test_of_a_persons_autosaves_only_the_last_counts_and_a_stash_comes_back(
    agent, run, knowledge, project, cli
):
    whole = "Delete the build cache only when the lockfile changes."
    for length in (22, 32, 45, len(whole)):
        write(project / NOTES, notes(FIRST, whole[:length]))
        assert cli("context").code == 0
        run("ls")
    agent.run_end()
    assert set(listed(cli)) == {FIRST, whole}
    run("git stash -q")
    assert set(listed(cli)) == {FIRST}
    run("git stash pop -q")
    assert whole in knowledge.brief("Clear the build cache")
    assert git(project, "status", "--porcelain").split() == ["M", NOTES]


def test_restoring_the_store_does_not_lose_the_lesson(agent, run, knowledge, project):
    agent_writes(agent, project / NOTES, notes(FIRST, MINE))
    run("git restore .swarm/knowledge.jsonl")
    assert MINE in knowledge.brief("Warm the search cache")
    assert knowledge.texts() == [FIRST]


def test_a_retraction_that_git_brings_holds_without_a_write_and_can_be_undone(agent, knowledge, project, cli):
    write(
        project / NOTES, notes(FIRST, THEIRS, "RETRACT: Pin the base image", "RETRACT: Vacuum the database")
    )
    commit(project)
    assert "digest" not in knowledge.brief("Change the base image")
    assert listed(cli) == {FIRST: "quarantined", THEIRS: "quarantined"}
    assert git(project, "status", "--porcelain") == ""
    cli("lessons", "restore", FIRST)
    assert listed(cli) == {FIRST: "candidate", THEIRS: "quarantined"}


def test_an_unstored_bullet_keeps_its_id_when_it_is_stored_and_can_be_retracted(agent, project, cli):
    write(project / NOTES, notes(FIRST, THEIRS, MINE))
    ids = {one["lesson"]: one["id"] for one in cli("lessons", "list", "--json").json}
    assert cli("lessons", "add", THEIRS, "--json").json["id"] == ids[THEIRS]
    cli("lessons", "retract", ids[MINE])
    assert listed(cli) == {FIRST: "candidate", THEIRS: "candidate", MINE: "quarantined"}
