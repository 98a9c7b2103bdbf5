"""Each check's last result, as a session's calls show it."""

import pytest
from support import agent_runs, agent_writes

from swarmhooks import Swarm
from swarmhooks.core.work.checks import failing_checks, unchecked_files

RED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n==== 1 failed, 3 passed in 0.12s ===="
GREEN = "==== 4 passed in 0.10s ===="


class Watched:
    def __init__(self, project):
        self.swarm = Swarm(project, hooks=[self.note])
        self.agent = self.swarm.session("main")

    def note(self, event, scope):
        if event.session_id == "main":
            self.session = scope.session

    @property
    def failing(self):
        return [run.command for run in failing_checks(self.session)]

    def runs(self, *call, **more):
        agent_runs(self.agent, *call, **more)
        return self.failing


@pytest.fixture
def work(project):
    return Watched(project)


@pytest.mark.parametrize(
    ("first", "then", "gone"),
    [
        ("pytest", "PYTHONPATH=src pytest", True),
        ("pytest tests/test_cart.py::test_total", "uv run pytest -q tests", True),
        ("pytest -k total", "python -m pytest", True),
        ("cd api && pytest", "pytest api", True),
        ("go test -run TestCartTotal ./cart", "go test -run 'TestCart|TestTax' ./...", True),
        ("go build ./...", "go test ./...", True),
        ("npx vitest run src/a.test.ts", "npm test", True),
        ("pytest tests/test_cart.py", "make test", True),
        ("pnpm --filter @shop/api exec jest -t cart", "cd apps/api && npx jest", True),
        ("pnpm --filter @shop/api test", "cd apps/web && pnpm --filter api test", True),
        ("cd apps/api && pnpm test", "pnpm --filter api test", True),
        ("go build ./cart", "go vet ./...", True),
        ("cd apps/api && npx tsc", "pnpm --filter web exec tsc", False),
        ("cargo test", "cargo test -p cart", False),
        ("pytest", "git stash && pytest; git stash pop", False),
        ("pytest", "pytest tests/test_tax.py", False),
        ("pytest", "pytest -k tax", False),
        ("pytest tests/cart_old", "pytest tests/cart", False),
        ("pytest", "npm test", False),
        ("pytest", "ruff check", False),
        ("ruff check", "flake8", False),
        ("npm run test:e2e", "npm test", False),
        ("npm test", "npm run test:api", False),
        ("pnpm --filter web test", "pnpm --filter api test", False),
        ("pytest", "pytest > out.txt; echo done", False),
    ],
)
def test_a_failure_is_gone_once_a_run_that_covers_it_passes(work, first, then, gone):
    assert work.runs(first, "boom", failed=True)
    assert (work.runs(then) == []) is gone
    assert (work.session.failing_command is None) is gone


@pytest.mark.parametrize(
    ("command", "red", "green"),
    [
        ("pytest", RED, GREEN),
        ("pytest -q", "1 passed, 2 errors in 0.3s", "ERROR: test log line\n3 passed in 0.3s"),
        ("python -m unittest", "FAILED (failures=1)", "Ran 2 tests in 0.1s\n\nOK"),
        ("npx jest", "Tests:       1 failed, 2 passed, 3 total", "Tests:       3 passed, 3 total"),
        ("npx vitest run", "\x1b[2m Tests \x1b[31m1 failed\x1b[39m | 2 passed", " Tests  3 passed (3)"),
        ("turbo run test", "web:test:  Tests  1 failed | 2 passed", "web:test:  Tests  3 passed (3)"),
        ("bun test", " 2 pass\r\n 1 fail\r\n", " 3 pass\r\n 0 fail\r\n"),
        ("go test ./...", "--- FAIL: TestTotal (0.00s)", "ok  \tshop/cart\t0.1s"),
        ("cargo test", "test result: FAILED. 1 passed; 1 failed", "test result: ok. 2 passed; 0 failed"),
        ("mix test", "3 tests, 1 failure", "3 tests, 0 failures"),
        ("bundle exec rspec", "3 examples, 1 failure", "3 examples, 0 failures"),
        ("mvn test", "[INFO] BUILD FAILURE", "[INFO] BUILD SUCCESS"),
        ("dotnet test", "Failed!  - Failed: 1, Passed: 2", "Passed!  - Failed: 0, Passed: 3"),
        ("npx tsc --noEmit", "a.ts(1,2): error TS2304: Cannot find name 'x'.", ""),
        ("mypy src", "Found 1 error in 1 file (checked 3 source files)", "Success: no issues found"),
        (
            "ruff check --fix",
            "Found 2 errors (1 fixed, 1 remaining).",
            "Found 1 error (1 fixed, 0 remaining).",
        ),
        ("npx eslint .", "✖ 2 problems (1 error, 1 warning)", "✖ 1 problem (0 errors, 1 warning)"),
        ("make", "cart.c:3:1: error: expected ';'", "cc -o cart cart.c"),
    ],
)
def test_a_piped_check_is_judged_by_its_output(work, command, red, green):
    assert work.runs(f"{command} 2>&1 | tail -20", red) == [command]
    assert work.runs(f"{command} 2>&1 | tail -5", green) == []


def test_a_failure_keeps_its_own_words_and_the_lines_that_matter(work):
    noise = "collecting...\n" * 9000
    work.runs("git add -A && cd api && CI=1 uv run pytest -q | tail", noise + RED)
    work.runs("cd api && CI=1 uv run pytest -q", RED, failed=True)
    [run] = failing_checks(work.session)
    assert (run.command, run.failures) == ("cd api && CI=1 uv run pytest -q", 2)
    assert run.output == "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 3 passed in 0.12s"


@pytest.mark.parametrize(
    ("command", "output", "failing"),
    [
        ("ruff check && pytest && mypy", "All checks passed!\n" + RED, ["pytest"]),
        ("npm run lint && npm run build", "boom", ["npm run lint && npm run build"]),
        ("pytest && git push", GREEN + "\nerror: failed to push", []),
        ("go test ./... | grep FAIL", "", []),
        ("npm run check", 'npm error Missing script: "check"', []),
        ("pytest", "bash: pytest: command not found", []),
    ],
)
def test_a_failed_call_is_laid_at_the_right_door(work, command, output, failing):
    assert work.runs(command, output, failed=True) == failing


@pytest.mark.parametrize(
    ("started", "tool", "arguments", "ended"),
    [
        ("Process running with session ID 7", "write_stdin", {"session_id": 7}, "Process exited with code 1"),
        ("Command running in background with ID: b1.", "TaskOutput", {"task_id": "b1"}, "<exit_code>1<"),
        ("Command running in background with ID: b1.", "Read", {"file_path": "/t/b1.output"}, RED),
        (
            "<command with shellId: 3 is still running",
            "read_bash",
            {"shellId": "3"},
            "<exited with exit code 2>",
        ),
    ],
)
def test_a_check_that_ends_later_counts_when_it_ends(work, started, tool, arguments, ended):
    assert work.runs("pytest", started) == []
    work.agent.after_tool(tool, arguments, "still collecting")
    assert work.failing == []
    work.agent.after_tool(tool, arguments, ended)
    assert work.failing == ["pytest"]
    assert work.runs("pytest", started) == ["pytest"]


def test_the_notice_of_a_background_checks_end_settles_it(work):
    work.runs("pytest", RED, failed=True)
    work.runs("pytest", "Command running in background with ID: b1.")
    work.agent.prompt(
        "<task-notification>\n<task-id>b1</task-id>\n<summary>completed (exit code 0)</summary>"
    )
    assert work.failing == []


def test_shell_code_given_to_an_mcp_tool_counts(work):
    work.agent.after_tool("mcp__box__execute", {"language": "python", "code": "pytest"}, RED)
    assert work.failing == []
    work.agent.after_tool("mcp__box__execute", {"language": "shell", "code": "pytest -q"}, RED)
    assert work.failing == ["pytest -q"]


def test_code_is_unchecked_until_a_check_runs_here_or_in_a_subagent(work, project):
    agent_writes(work.agent, project / "README.md", "# Shop\n")
    agent_writes(work.agent, project / "cart.py", "TOTAL = 1\n")
    assert unchecked_files(work.session) == ["cart.py"]
    agent_runs(work.swarm.session("child", parent=work.agent), "pytest", RED, failed=True)
    assert (unchecked_files(work.session), work.failing) == ([], ["pytest"])
