import json

import pytest
from support import agent_runs, agent_writes

NO_SCRIPT = 'npm error Missing script: "test"'
NO_PYTEST = "bash: line 1: pytest: command not found"
NO_MODULE = "E   ModuleNotFoundError: No module named 'shop'"
NO_REPOSITORY = "GraphQL: Could not resolve to a Repository with the name 'a/shop'. (repository)"
PASSED = "3 passed in 0.1s"


def taught(session, failed, output, worked, result=PASSED):
    agent_runs(session, failed, output, failed="|" not in failed)
    return [line for line in agent_runs(session, worked, result).notices if line.startswith("learned")]


FIXES = [
    ("npm run seed", 'npm error Missing script: "seed"', "npm --prefix api run seed"),
    ("npm test", NO_SCRIPT, "npm run test:unit"),
    ("npm run migrate", 'npm error Missing script: "migrate"', "npm run db:migrate"),
    ("make test", "make: *** No rule to make target 'test'.  Stop.", "just test"),
    ("pytest -q", NO_PYTEST, "uv run pytest -q"),
    ("pytest", NO_PYTEST, ".venv/bin/pytest"),
    ("pytest", NO_PYTEST, "source .venv/bin/activate && pytest"),
    ("python -m pytest", "/usr/bin/python: No module named pytest", ".venv/bin/python -m pytest"),
    ("pytest", NO_MODULE, "PYTHONPATH=src pytest"),
    ("pytest", NO_MODULE, "python -m pytest"),
    ("docker-compose up", "zsh: command not found: docker-compose", "docker compose up"),
    ("./run.sh", "bash: ./run.sh: Permission denied", "bash run.sh"),
    ("cargo test", "error: could not find `Cargo.toml` in `/x` or any parent", "cd core && cargo test"),
    ("make test", "make: *** No targets specified and no makefile found.", "make -C api test"),
    ("python manage.py check", "python: can't open file '/x/manage.py'", "python api/manage.py check"),
    ("alembic upgrade head", "KeyError: 'DATABASE_URL'", "DATABASE_URL=sqlite:// alembic upgrade head"),
    ("./seed.sh", "error: APP_ENV is not set", "APP_ENV=dev ./seed.sh"),
    ("./run_tests.sh --all", "error: unknown option '--all'", "./run_tests.sh --suite full"),
    ("npx jest --testPathPattern=a", 'Unknown option "testPathPattern"', "npx jest --testPathPatterns=a"),
    ("dotnet build", "MSBUILD : error MSB1003: Specify a project", "dotnet build src/App.sln"),
    ("swift test", "error: Could not find Package.swift in this directory", "swift test --package-path Core"),
    ("pnpm -F api test", 'No projects matched the filters in "/x"', "pnpm -F @shop/api test"),
    ("cargo test -p core", "package ID specification `core` did not match", "cargo test -p shop-core"),
    ("cargo test --lib", "error: no library targets found in package `a`", "cargo test --bins"),
    ("docker compose logs db", "no such service: db", "docker compose logs postgres"),
]
LOOK_ALIKES = [
    ("pytest", "FAILED test_a.py::test_x - assert 1 == 2\n1 failed in 0.1s", "pytest -q"),
    ("pytest", "KeyError: 'HOME_DIR'\n1 failed, 2 passed in 0.1s", "uv run pytest"),
    ("pytest", NO_PYTEST, "pip install pytest"),
    ("pytest", NO_PYTEST, "pip show pytest"),
    ("pytest", NO_PYTEST, "which pytest"),
    ("pytest", NO_PYTEST, "pip install pytest && python -m pytest"),
    ("pytest", NO_PYTEST, "pytest"),
    ("pytest", NO_PYTEST, "ruff check"),
    ("pytest", NO_PYTEST, "npm test"),
    ("npm test", NO_SCRIPT, "npm run build"),
    ("npm test", NO_SCRIPT, "npm run"),
    ("npm test", "sh: 1: jest: not found", "npx vitest run"),
    ("npm run tset", 'npm error Missing script: "tset"', "npm run test"),
    ("npm run test:e2e", 'npm error Missing script: "test:e2e"', "npm run test:unit"),
    ("npm run migrate", 'npm error Missing script: "migrate"', "npm run migrate:undo"),
    (
        "pnpm -F api typecheck",
        'None of the selected packages has a "typecheck" script',
        "cd web && npx tsc --noEmit",
    ),
    (
        "pytest tests/test_a.py",
        "ERROR: file or directory not found: tests/test_a.py",
        "pytest tests/test_b.py",
    ),
    ("cd docs && cargo test", "error: could not find `Cargo.toml` in `/x`", "cargo test"),
    ("cat -A a.txt", "cat: illegal option -- A", "cat -v a.txt"),
    ("ssh box 'make test'", "make: command not found", "make test"),
    ("python /tmp/a.py", NO_MODULE, "uv run python /tmp/a.py"),
    ("pnpm -F api test", 'No projects matched the filters in "/x"', "pnpm -F web test"),
    ("gh pr view -R a/shop", NO_REPOSITORY, "gh pr view -R a/docs"),
    ("gh pr diff -R a/shop --stat", "unknown flag: --stat", "gh pr diff -R a/shop"),
    ("mocha a.js", "bash: mocha: command not found", "npm view mocha"),
    ("mocha a.js", "bash: mocha: command not found", "npx mocha --version"),
]


@pytest.mark.parametrize(
    ("failed", "output", "worked", "lesson"),
    [
        (
            "ruff --version",
            "ruff: command not found",
            "uvx ruff check a",
            "`uvx ruff` works here; `ruff` fails",
        ),
        (
            "gh pr view 1 -R a/shop",
            NO_REPOSITORY,
            "gh api repos/b/shop/pulls",
            "`gh --repo b/shop` works here",
        ),
    ],
)
def test_only_the_part_that_was_wrong_is_kept(knowledge, failed, output, worked, lesson):
    (notice,) = taught(knowledge.session(), failed, output, worked, "All checks passed!")
    assert lesson in notice


@pytest.mark.parametrize("reference", ["{id}", "`uv run pytest` works here"])
def test_a_retract_bullet_withdraws_it_once(knowledge, cli, reference):
    (notice,) = taught(knowledge.session(), "pytest", NO_PYTEST, "uv run pytest")
    identity = notice.split()[-1]
    assert not knowledge.note(f"RETRACT: {reference.format(id=identity)}").context.count("retract-unmatched")
    assert "works here" not in knowledge.brief()
    cli("lessons", "restore", identity)
    assert "works here" in knowledge.brief()


@pytest.mark.parametrize(("failed", "output", "worked"), FIXES)
def test_both_commands_open_the_next_brief(knowledge, failed, output, worked):
    assert len(taught(knowledge.session(), failed, output, worked)) == 1
    assert f"`{worked}` works here; `{failed}` fails" in knowledge.brief("Reword the footer")


def test_look_alikes_teach_nothing(knowledge):
    assert [case for case in LOOK_ALIKES if taught(knowledge.session(), *case)] == []


def test_a_pipe_hides_neither_the_failure_nor_the_cure(knowledge):
    (notice,) = taught(knowledge.session(), "pytest 2>&1 | tail", NO_PYTEST, "uv run pytest 2>&1 | tail -3")
    assert "`uv run pytest` works here; `pytest` fails" in notice
    assert not taught(
        knowledge.session(), "npm test", NO_SCRIPT, "npx jest | tail", "Tests: 1 failed, 1 total"
    )


def test_a_programs_name_is_learned_without_its_arguments(knowledge):
    (notice,) = taught(knowledge.session(), "python a.py", "sh: 1: python: not found", "python3 a.py", "")
    assert "`python3` works here; `python` fails" in notice


@pytest.mark.parametrize("between", ["edit", "install"])
def test_a_cure_that_may_lie_elsewhere_teaches_nothing(knowledge, project, between):
    session = knowledge.session()
    agent_runs(session, "pytest", NO_MODULE, failed=True)
    if between == "edit":
        agent_writes(session, project / "shop.py", "x = 1\n")
    else:
        agent_runs(session, "pip install -e .")
    assert not agent_runs(session, "python -m pytest", PASSED).notices


def test_a_secret_variable_is_named_without_its_value(knowledge):
    (notice,) = taught(knowledge.session(), "./seed.sh", "API_KEY is not set", "API_KEY=hunter2 ./seed.sh")
    assert "`API_KEY=... ./seed.sh`" in notice


def test_it_comes_again_with_its_error_and_that_is_counted(knowledge, cli):
    taught(knowledge.session(), "npm test", NO_SCRIPT, "npm run test:unit")
    session = knowledge.briefed()
    assert "npm run test:unit" in agent_runs(session, "npm test", NO_SCRIPT, failed=True).context
    assert not agent_runs(session, "npm run test:unit", PASSED).notices
    (lesson,) = json.loads(cli("lessons", "list", "--json").out)
    assert (lesson["status"], lesson["given"], lesson["repeated"]) == ("learned", 1, 1)


def test_it_is_withdrawn_when_its_own_command_is_miscalled(knowledge):
    taught(knowledge.session(), "npm test", NO_SCRIPT, "npm run test:unit")
    session = knowledge.briefed()
    assert not agent_runs(session, "npm run test:unit", "Tests: 1 failed, 1 total", failed=True).notices
    gone = agent_runs(session, "npm run test:unit", 'npm error Missing script: "test:unit"', failed=True)
    assert "withdrew" in gone.notices[0]
    assert "[lesson-withdrawn]" in gone.context
    assert "works here" not in knowledge.brief()


def test_it_is_withdrawn_when_the_first_command_works(knowledge):
    taught(knowledge.session(), "npm test", NO_SCRIPT, "npm run test:unit")
    agent_runs(knowledge.session(), "npm test", PASSED)
    assert "works here" not in knowledge.brief()


def test_a_retracted_one_is_not_learned_again(knowledge, cli):
    (notice,) = taught(knowledge.session(), "npm test", NO_SCRIPT, "npm run test:unit")
    cli("lessons", "retract", notice.split()[-1])
    assert not taught(knowledge.session(), "npm test", NO_SCRIPT, "npm run test:unit")


def test_a_written_lesson_comes_with_its_error(knowledge):
    code, words = (
        "ECONNREFUSED means the fake mailer is not up.",
        "On 'database is locked', close the viewer.",
    )
    knowledge.seed(code, words, "The database has a TypeError in its tests.")
    session = knowledge.briefed()
    assert code not in agent_runs(session, "cat log", "Error: connect ECONNREFUSED ::1:25").context
    assert code in agent_runs(session, "./send", "Error: connect ECONNREFUSED ::1:25", failed=True).context
    told = agent_runs(session, "./load", "sqlite3.OperationalError: database is locked", failed=True).context
    assert words in told
    assert (
        "TypeError" not in told + agent_runs(session, "./x", "TypeError: bad database", failed=True).context
    )


def test_a_written_lesson_comes_when_its_file_is_named(knowledge):
    knowledge.seed("Everything under gen/ is overwritten by the build.")
    prompt = (
        "Our customers want the invoice total rounded differently, see @gen/money/round.py and its callers"
    )
    assert "overwritten" in knowledge.briefed().prompt(prompt).context


def test_a_kept_one_can_be_retracted_like_any_other(knowledge, cli):
    (notice,) = taught(knowledge.session(), "npm test", NO_SCRIPT, "npm run test:unit")
    cli("lessons", "keep", notice.split()[-1])
    knowledge.note(f"RETRACT: {notice.split()[-1]}")
    assert "works here" not in knowledge.brief()
