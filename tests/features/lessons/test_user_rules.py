import json
import shutil

import pytest
from support import agent_runs, commit, git, swarmhooks, write

from swarmhooks import Swarm

CORE = "never touch src/core.py, remember that"
RULES = [
    CORE,
    "Never edit src/core.py.",
    "From now on, run the linter before every commit.",
    "from now on use pnpm instead of npm",
    "Going forward, don't add Co-authored-by lines to commits",
    "Remember: we use uv, not pip.",
    "Remember that the staging database lives in deploy/staging.env",
    "remember to always run make fmt before pushing",
    "Never use pip in this repo",
    "In this project we always write tests first.",
    "Don't ever push to main.",
    "Remember, the e2e tests need docker running.",
    "New rule: no force pushes.",
    "From now on always run ruff before committing, ok?",
    "from now on no more mocks in tests",
    "In this repo, use yarn, not npm.",
    "Never, ever delete files in data/",
    "Whenever you finish a task, always run the type checker.",
    "src/legacy is off limits, never edit it",
    "Note for future sessions: the staging db is read-only",
    "never force-push",
    "Always run the tests before committing.",
    "always use pnpm",
    "Write commit messages in English from now on.",
    "In the future, ask me before installing dependencies.",
    "From now on I want you to keep answers short",
    "New rule: no touching the migrations folder",
    "You should never commit .env",
    "Don't modify package-lock.json in this repo",
    "From now on, when you change the schema, run make generate",
    "For future reference, prefer small commits.",
    "Please never run `terraform apply`.",
    "A partir de ahora, nunca toques src/core.py",
    "I told you already: never edit src/db.py",
    "src/core.py is off limits from now on",
    "From now on, every PR needs a changelog entry.",
    "Ab jetzt immer pnpm benutzen",
]
LOOK_ALIKES = [
    "The refresh button should always sync with the remote",
    "Always show the total at the bottom of the cart",
    "Never return null from the parser",
    "Never use the current user's name for old entries",
    "Always use the cached value when the network is down",
    "Always run the migration on startup",
    "it never loads, and always shows the spinner",
    "From now on the API should return 404 for drafts",
    "From now on, show prices with tax",
    "make it abstract so that we can use redis in the future",
    "Add a ticket so that these are tracked going forward.",
    "Should we never touch src/core.py?",
    "do you remember which service we use for logs",
    "I remember we use pnpm somewhere",
    "Remember that bug we fixed yesterday, it is back",
    "Remember to update the changelog",
    "No tests are running from now on, why",
    "In this repo, use of pip is broken",
    "Never write to logs/ from the worker",
    "remember, the build is still failing",
    "Don't touch src/core.py",
    "Never touch src/core.py for now",
    "For this task, never edit src/core.py",
    "never mind, use npm",
    "Never do that again",
    'The README says "never edit src/core.py by hand".',
    "My colleague said, never push to main",
    "Add this to the docs: never push to main",
    "Here is the review:\n\nNever push to main.\nAlways run the tests before committing.",
    "> From now on, use tabs\n\nwhat does he mean",
    "```\nremember: never touch src/core.py\n```",
    "# Guide\nNever push to main.",
    "You are a reviewer. Never edit src/core.py.",
    "The exporter should read the file, and never write to src/out.json",
    "Write a hook that runs lint and never commits",
    "we always get a timeout in this repo",
    "Run the tests in this repo",
    "Don't change anything in this repo, just explain it",
    "I never use npm, so that is odd",
    "Build a CLI that syncs notes. Never modify notes.db.",
    "In the future we will use Postgres",
    "from now on, add a timestamp to the export",
    "Always merge the branch configs with the defaults",
    "Add a remember me checkbox",
    "Remember the last tab that was open",
    "<task-notification>Never push to main.</task-notification>",
]


def learned(outcome):
    return [line for line in outcome.notices if line.startswith("learned")]


def edit(session, path="src/core.py"):
    return session.before_tool("write", {"path": path, "content": "x = 1\n"})


def run(session, command):
    return session.before_tool("bash", {"command": command})


def listed(cli):
    return json.loads(cli("lessons", "list", "--json").out)


def test_standing_rules_are_learned(knowledge):
    assert [text for text in RULES if len(learned(knowledge.session().prompt(text))) != 1] == []


def test_look_alikes_are_not(knowledge):
    assert [text for text in LOOK_ALIKES if learned(knowledge.session().prompt(text))] == []


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("Fix the footer. Also, never push to main.\r\nThanks", ["never push to main."]),
        ("fix the footer, and from now on use tabs", ["from now on use tabs"]),
        ("no pushing to main from now on", ["no pushing to main from now on"]),
        ("no, never force push to main", ["never force push to main"]),
        ("Keep functions small. Remember that.", ["Keep functions small."]),
        (
            "From now on:\n- use tabs in Go\n- keep commits small",
            ["In this project: use tabs in Go", "keep commits small"],
        ),
    ],
)
def test_only_the_rule_is_kept(knowledge, cli, prompt, rules):
    knowledge.session().prompt(prompt)
    assert [one["lesson"] for one in listed(cli)] == rules


def test_an_agents_words_are_no_source(knowledge):
    lead = knowledge.session()
    agent_runs(lead, "cat NOTES", CORE)
    assert not learned(knowledge.session(parent=lead).prompt(CORE))
    assert not learned(knowledge.session(task="Fix the footer").prompt(CORE))
    run(lead, f"claude -p 'Fix the footer. {CORE}'")
    assert not learned(knowledge.session().prompt(CORE))
    assert edit(lead).decision == "none"


def test_a_rule_that_the_host_loads_is_not_repeated_and_still_asks(knowledge, project):
    for rule in ("Never edit src/core.py.", "Always run the tests before committing."):
        knowledge.session().prompt(rule)
    write(project / "CLAUDE.md", "- Never edit `src/core.py`\n")
    session = knowledge.session()
    brief = session.system_transform()
    assert "before committing" in brief and "core.py" not in brief
    assert edit(session).decision == "ask"


def test_a_rule_opens_every_brief_and_reaches_those_at_work(planned, knowledge):
    working = knowledge.briefed()
    knowledge.session().prompt(CORE)
    brief = knowledge.brief()
    assert brief.index("standing rules") < brief.index(CORE) < brief.index("2.1")
    assert CORE in agent_runs(working, "ls").context
    assert CORE not in agent_runs(working, "ls").context
    working.compacted()
    assert CORE in working.system_transform()


def test_a_rule_asks_once_a_session(knowledge, project):
    knowledge.session().prompt(CORE)
    session = knowledge.session()
    asked = edit(session)
    assert (asked.decision, asked.rule) == ("ask", "user-rule")
    assert CORE in asked.reason
    assert edit(session).decision == "none"
    assert edit(knowledge.session()).decision == "ask"


def test_a_call_that_is_resumed_is_asked_about_again(knowledge):
    session = knowledge.session()
    session.prompt(CORE)
    calls = [session.before_tool("bash", {"command": "touch src/core.py"}, call_id=name) for name in "aab"]
    assert [one.decision for one in calls] == ["ask", "ask", "none"]


@pytest.mark.parametrize(
    ("rule", "forbidden", "allowed"),
    [
        ("From now on, ask before editing src/core.py", ["echo a > src/core.py"], ["cat src/core.py"]),
        ("Going forward, stay out of legacy/", ["rm legacy/a.py"], ["rm new/a.py"]),
        (
            CORE,
            ["sed -i s/a/b/ src/core.py", "cd src && echo >> core.py", "mv src lib"],
            ["cat src/core.py", "touch core.py"],
        ),
        (
            "Never edit anything in vendor/ or *.lock",
            ["touch vendor/a/b.c", "touch a/uv.lock"],
            ["touch vendors.c"],
        ),
        ("Never delete the fixtures folder", ["rm tests/fixtures/a"], ["touch tests/fixtures/a"]),
        ("Never use npm in this repo, use pnpm", ["cd a && npm ci"], ["pnpm i", "echo npm"]),
        ("From now on use uv instead of pip", ["pip3 install x"], ["uv pip install x"]),
        ("never run `make deploy`", ["make -s deploy"], ["make test"]),
        (
            "Never push to main",
            ["git push", "git push origin HEAD:main"],
            ["git push origin fix", "git log main"],
        ),
        ("Never commit without asking me", ["git commit -m x"], ["git log --grep commit"]),
        ("never commit secrets.json", ["git add secrets.json"], ["git commit -m x"]),
        ("From now on, never run pytest directly, use uv run pytest", ["pytest -q"], ["uv run pytest"]),
        ("From now on never commit without running the tests", [], ["git commit -m x"]),
        ("From now on never change the port in src/core.py", [], ["touch src/core.py"]),
        ("From now on always edit src/core.py with care", [], ["touch src/core.py"]),
    ],
)
def test_what_a_rule_forbids(knowledge, rule, forbidden, allowed):
    session = knowledge.session()
    assert learned(session.prompt(rule))
    assert [
        one for one in forbidden + allowed if run(knowledge.session(), one).rule == "user-rule"
    ] == forbidden


def test_the_notice_undoes_it_and_only_the_user_may(knowledge, cli, project):
    session = knowledge.session()
    (notice,) = learned(session.prompt(CORE))
    undo = notice.partition("Undo: ")[2]
    assert run(session, undo).decision == "ask"
    assert cli(*undo.split()[1:]).code == 0
    assert edit(session).decision == "none"
    assert "[lesson-withdrawn]" in session.prompt("go on").context
    assert CORE not in knowledge.brief()
    assert git(project, "status", "--porcelain") == ""
    cli("lessons", "restore", undo.split()[-1])
    assert edit(session).decision == "ask"


def test_it_stays_out_of_git_until_kept_and_a_clone_never_asks(knowledge, cli, project, tmp_path):
    knowledge.session().prompt(CORE)
    assert git(project, "status", "--porcelain") == ""
    assert CORE in cli("lessons", "search", "touch core.py").out
    cli("lessons", "keep", listed(cli)[0]["id"][:8])
    assert knowledge.texts() == [CORE]
    assert [one["status"] for one in listed(cli)] == ["candidate"]
    assert knowledge.brief("Change src/core.py").count(CORE) == 1
    assert edit(knowledge.session()).decision == "ask"
    commit(project)
    git(tmp_path, "clone", "-q", str(project), "clone")
    assert edit(Swarm(tmp_path / "clone").session("other")).decision == "none"


def test_a_copied_store_or_an_added_lesson_has_no_authority(knowledge, project, tmp_path):
    knowledge.session().prompt(CORE)
    copy = shutil.copytree(project, tmp_path / "copy")
    swarmhooks("lessons", "add", "Never touch src/core.py in this repo", cwd=copy)
    session = Swarm(copy).session("other")
    session.prompt("Never touch src/other.py")
    assert edit(session).decision == "none"
    assert f"this user has not given:\n- {CORE}" in session.system_transform()


def test_it_outlives_caches_and_worktrees(project, tmp_path):
    write(project / ".swarm/context.md", "# Notes\n")
    commit(project)
    git(project, "worktree", "add", "-q", str(tmp_path / "side"))
    Swarm(tmp_path / "side").session("side").prompt(CORE)
    git(project, "worktree", "remove", "--force", str(tmp_path / "side"))
    git(project, "clean", "-fdxq")
    assert edit(Swarm(project).session("main")).decision == "ask"


def test_a_rule_is_screened(knowledge, cli):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
    assert not learned(knowledge.session().prompt(f"From now on use the token {token}"))
    (lesson,) = listed(cli)
    assert lesson["status"] == "quarantined"
    assert token not in lesson["lesson"]
    assert cli("lessons", "restore", lesson["id"]).code != 0
    assert "token" not in knowledge.brief()


def test_the_list_counts_sessions(knowledge, cli):
    knowledge.session().prompt(CORE)
    knowledge.briefed()
    edit(knowledge.briefed())
    assert [(one["given"], one["repeated"]) for one in listed(cli)] == [(2, 1)]
    assert "given in 2 sessions, its mistake came again in 1" in cli("lessons", "list").out


def test_an_agent_cannot_write_the_mark_of_a_typed_rule(knowledge, project):
    knowledge.session().prompt(CORE)
    (mark,) = project.glob(".git/swarmhooks/*/forbidding-rules/*")
    assert run(knowledge.session(), f"touch {mark.parent}/another").decision == "deny"
