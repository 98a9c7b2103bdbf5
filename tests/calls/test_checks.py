import pytest

from swarmhooks.calls.effects import Effects
from swarmhooks.calls.site import Site
from swarmhooks.events import ToolCall


def checks(command):
    return Effects(ToolCall("bash", {}, cwd="/p", command=command), Site(("/p",), {}, lambda *_: "")).checks


CHECKS = {
    "pytest": ("test", "pytest"),
    "pytest -n 2 --tb short ./tests/a.py::test_b -k slow": (
        "test",
        "pytest",
        "-k slow",
        "tests/a.py::test_b",
    ),
    "python -m unittest discover": ("test", "unittest"),
    "python manage.py test shop": ("test", "manage.py test", "shop"),
    "coverage run -m pytest tests/": ("test", "pytest", "tests"),
    "docker compose run --rm web pytest": ("test", "pytest"),
    "bundle exec rspec spec/a_spec.rb": ("test", "rspec", "spec/a_spec.rb"),
    "php artisan test --filter=Cart": ("test", "artisan test", "--filter Cart"),
    "go test ./...": ("test", "go test"),
    "go test": ("test", "go test", "."),
    "go test -count=1 -run TestA ./pkg/...": ("test", "go test", "-run TestA", "pkg/..."),
    "go test -race -run=TestA ./...": ("test", "go test", "-run TestA"),
    "cargo +nightly test -p core parse": ("test", "cargo test", "-p core", "parse"),
    "cargo clippy --all-targets -- -D warnings": ("lint", "cargo clippy"),
    "npx vitest@2 run src/a.test.ts": ("test", "vitest", "src/a.test.ts"),
    "pnpm --filter web vitest run": ("test", "vitest", "--filter web"),
    "pnpm --filter api exec jest": ("test", "jest", "--filter api"),
    "yarn workspace web test": ("test", "yarn test", "web"),
    "npm run test:unit -- a.test.js": ("test", "npm test:unit", "a.test.js"),
    "bun test": ("test", "bun test"),
    "bun run check-types": ("types", "bun check-types"),
    "node --test": ("test", "node"),
    "node_modules/.bin/tsc --noEmit -p web": ("types", "tsc", "-p web"),
    "npx tsc": ("build", "tsc"),
    "uv run mypy .": ("types", "mypy"),
    "ruff format --check src": ("lint", "ruff format", "src"),
    "mise run ci": ("several", "mise ci"),
    "make -j 4": ("build", "make"),
    "make clean test V=1": ("test", "make test"),
    "./gradlew :app:testDebugUnitTest": ("test", "gradlew :app:testDebugUnitTest"),
    "mvn -q test -Dtest=CartTest": ("test", "mvn test", "-Dtest CartTest"),
    "xcodebuild -scheme App -quiet test": ("test", "xcodebuild test", "-scheme App"),
    "dotnet build -c Release": ("build", "dotnet build"),
    "cmake --build out": ("build", "cmake"),
    "bash scripts/run_tests.sh": ("test", "run_tests.sh"),
    "./scripts/lint": ("lint", "lint"),
}


@pytest.mark.parametrize("command", CHECKS)
def test_kind_tool_and_scope(command):
    assert [(check.kind, check.tool, *check.scope) for check in checks(command)] == [CHECKS[command]]


@pytest.mark.parametrize(
    "command",
    [
        "PYTHONPATH=src pytest -q",
        "timeout 60 uv run --with x python -m pytest -x 2>&1 | tail -20",
        "ls tests && .venv/bin/pytest . > log",
        "bash -lc 'cd src/.. && poetry run pytest'",
        "hatch run pytest",
    ],
)
def test_one_check_however_it_is_started(command):
    assert checks(command) == checks("pytest")


def test_each_check_of_a_command_line_with_its_folder():
    found = checks("npm run lint && cd api && npm test")
    assert [(check.tool, check.cwd) for check in found] == [("npm lint", "/p"), ("npm test", "/p/api")]


@pytest.mark.parametrize(
    "command",
    [
        "test -f a",
        "/bin/test -f a",
        "echo pytest",
        "git commit -m 'make test pass'",
        "grep -r jest package.json",
        "pip install pytest",
        "pnpm add -D vitest",
        "docker run --rm app pip install pytest",
        "npm ci",
        "npm run dev",
        "npm run test:watch",
        "npm run generate-types",
        "npm run format:all",
        "pytest --version",
        "pytest --collect-only",
        "ruff format .",
        "prettier --write .",
        "playwright install",
        "go run .",
        "make clean",
        "make tests/data.json",
        "python test_idea.py",
        "cat > run_tests.sh <<E\npytest\nE",
    ],
)
def test_what_is_no_check(command):
    assert checks(command) == ()
