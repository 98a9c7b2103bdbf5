"""The commands that test, build, type-check or lint, as data."""

from __future__ import annotations

from typing import Literal, NamedTuple

CheckKind = Literal["test", "build", "types", "lint", "several"]


class Tool(NamedTuple):
    kind: CheckKind
    commands: str
    """With commas between: a program, its first operands, and any option without which it checks nothing."""
    selects: str = ""
    """The options whose value narrows what is checked."""
    valued: str = ""
    """The other options that take a value."""
    bare: tuple[str, ...] = ()
    """What it checks when given no operand, where that is less than everything."""


class Runner(NamedTuple):
    """Runs a project's own scripts, whose names say what they are."""

    programs: str
    verbs: str = ""
    """Words that may come before the script's name."""
    selects: str = ""
    valued: str = ""
    many: bool = False
    """Every operand names a script. Otherwise the first does, and the rest go to that script."""
    own: str = ""
    """Its built-in commands that would pass for a check's name."""


_JS_TESTS = "-t --testNamePattern -g --grep --project --testPathPattern --test-name-pattern --filter"
_JS_VALUED = "-c --config --reporter --timeout --maxWorkers --workers --pool --require --import --retries"
_CARGO = "-p --package --test --bin --example --manifest-path"
_CARGO_VALUED = "-F --features --target --profile -j --jobs --test-threads -D -W -A --color --message-format"
_GO_VALUED = "-count -timeout -tags -o -p -parallel -coverprofile -covermode -coverpkg -ldflags -C"
_DOTNET_VALUED = "-c --configuration -f --framework -v --verbosity -l --logger -o --output -r --runtime"
_PYTEST_VALUED = "-n -p -c -o -W -r --tb --maxfail --timeout --cov --cov-report --rootdir --durations --color"
_LINT_VALUED = "-c --config -f --format --output-format --ext --max-warnings --timeout --rcfile --reporter"

TOOLS = (
    Tool("test", "pytest, py.test", "-k -m --deselect --ignore", _PYTEST_VALUED),
    Tool("test", "unittest discover, unittest, nose2, behave, manage.py test, django-admin test", "-k -s -p"),
    Tool("test", "tox run, tox, nox, hatch test", "-e -s --session"),
    Tool("test", "jest, vitest run, vitest, mocha, ava, jasmine, tap, karma start", _JS_TESTS, _JS_VALUED),
    Tool(
        "test", "playwright test, cypress run, ng test, react-scripts test", _JS_TESTS + " --spec", _JS_VALUED
    ),
    Tool("test", "node --test, tsx --test, bun test, deno test", _JS_TESTS, _JS_VALUED),
    Tool("test", "go test, gotestsum, ginkgo", "-run -skip", _GO_VALUED, (".",)),
    Tool("test", "cargo test, cargo t, cargo nextest run", _CARGO + " -E", _CARGO_VALUED),
    Tool("test", "dotnet test", "--filter --project", _DOTNET_VALUED),
    Tool("test", "rspec, rails test, cucumber", "-e --example -t --tag -n", "-f --format --seed"),
    Tool("test", "phpunit, pest, artisan test", "--filter --group --testsuite", "-c --configuration"),
    Tool("test", "mix test, swift test, dart test, flutter test", "--only --filter --name", "--seed"),
    Tool("test", "xcodebuild test", "-scheme", "-project -workspace -destination -configuration -sdk"),
    Tool(
        "test",
        "ctest, meson test, bazel test, zig test, zig build test",
        "-R -L",
        "-C -j --test-dir --preset",
    ),
    Tool(
        "test",
        "stack test, cabal test, dune test, dune runtest, lein test, bats, prove, busted, invoke-pester",
    ),
    Tool(
        "types",
        "mypy, pyright, basedpyright, ty check, pyrefly check",
        "-p -m",
        "--config-file --python-version",
    ),
    Tool(
        "types", "tsc --noEmit, vue-tsc, svelte-check, flow check, deno check", "-p --project", "--tsconfig"
    ),
    Tool(
        "types",
        "astro check, srb tc, steep check, phpstan analyse, phpstan, psalm, mix dialyzer",
        "",
        "-c -l",
    ),
    Tool("types", "cargo check, cargo c", _CARGO, _CARGO_VALUED),
    Tool("build", "tsc, tsgo", "-p --project", "--outDir --target --module"),
    Tool(
        "build",
        "vite build, next build, nuxt build, astro build, ng build, webpack, tsup",
        "",
        "-c --config --mode",
    ),
    Tool("build", "go build", "", _GO_VALUED, (".",)),
    Tool("build", "cargo build, cargo b", _CARGO, _CARGO_VALUED),
    Tool("build", "dotnet build, msbuild", "", _DOTNET_VALUED),
    Tool("build", "xcodebuild build", "-scheme", "-project -workspace -destination -configuration -sdk"),
    Tool(
        "build", "cmake --build, ninja, meson compile, bazel build", "-t --target", "--build -C -j --config"
    ),
    Tool("build", "mix compile, swift build, zig build, flutter build, stack build, cabal build, dune build"),
    Tool("build", "uv build, poetry build, hatch build, py_compile, compileall, javac", "", "-d -cp -o"),
    Tool("lint", "ruff check, flake8, pylint, pyflakes, bandit, lint-imports", "--select", _LINT_VALUED),
    Tool("lint", "ruff format --check, black --check, isort --check, isort --check-only", "", _LINT_VALUED),
    Tool("lint", "eslint, oxlint, stylelint, biome check, biome lint, biome ci, deno lint", "", _LINT_VALUED),
    Tool("lint", "prettier --check, deno fmt --check, next lint, ng lint, knip", "", "--config"),
    Tool("lint", "go vet", "", _GO_VALUED, (".",)),
    Tool("lint", "golangci-lint run, staticcheck, gofmt -l", "", _LINT_VALUED),
    Tool("lint", "cargo clippy, cargo fmt --check", _CARGO, _CARGO_VALUED),
    Tool("lint", "dotnet format --verify-no-changes, mix credo, mix format --check-formatted"),
    Tool(
        "lint", "rubocop, standardrb, phpcs, pint --test, swiftlint, ktlint, detekt", "--only", _LINT_VALUED
    ),
    Tool(
        "lint", "dart analyze, flutter analyze, clang-tidy, cppcheck, shellcheck, luacheck", "", _LINT_VALUED
    ),
    Tool(
        "lint", "hadolint, yamllint, actionlint, markdownlint, tflint, terraform validate", "", _LINT_VALUED
    ),
    Tool("several", "pre-commit run, prek run, lefthook run", "--files", "-c --config"),
)

_PACKAGES = "-w --workspace -F --filter -C --dir --cwd --prefix"
RUNNERS = (
    Runner("npm pnpm yarn bun", "run run-script exec", f"{_PACKAGES} {_JS_TESTS}", _JS_VALUED, own="ci"),
    Runner(
        "deno composer mise pdm hatch pipenv pixi rye poe",
        "run run-script task r",
        "-e -C -k -run",
        own="validate",
    ),
    Runner("just mix nx", "run", "-f --justfile -d -k -run"),
    Runner("make gmake task rake invoke mage", "", "-C --directory -f --file -d", "-o -I", many=True),
    Runner("turbo lerna", "run", "-F --filter --scope", "--concurrency", many=True),
    Runner("gradle gradlew mvn mvnw sbt", "", "--tests -p -pl -f -Dtest", "-x -P -T -s", many=True),
)

# The first kind with a word in a script's name is that script's.
SCRIPT_WORDS: dict[CheckKind, str] = {
    "lint": "lint eslint biome clippy vet ruff rubocop credo checkstyle ktlint detekt",
    "types": "typecheck typechecks type types typing tsc mypy pyright",
    "test": "test tests spec specs e2e unit unittest unittests vitest jest pytest playwright coverage",
    "build": "build compile assemble package",
    "several": "check checks ci verify validate precommit quality qa",
}
SHORT_FOR = {"t": "test"}
NOT_A_CHECK = "watch dev serve start clean install setup seed gen generate update deploy publish release open"
"""A script with one of these words in its name does something else, whatever else the name holds."""
BARE_BUILDS = "make gmake"
ONLY_INFORM = "-h --help --version --collect-only --co --listTests --list --init --dry-run --showConfig"

LAUNCHERS = "rtk dotenv doppler op c8 nyc coverage xcrun nix nix-shell devbox rustup bunx pnpx"
"""These run a command that comes somewhere among their words. The shell reader unwraps the commoner ones."""
LAUNCHING_VERBS = {
    "docker": "run exec",
    "podman": "run exec",
    "docker-compose": "run exec",
    "bun": "x",
    "go": "tool",
}
INTERPRETERS = "bash sh zsh node tsx ruby php pwsh"
PREPARES = "source . export ls test"
"""Just ahead of a check, these belong to its command."""
SEARCHES = "grep egrep fgrep rg findstr select-string"
SELDOM_FAIL = "head tail tee cat wc sort uniq cut tr sed awk echo printf cd popd true select-object"
SHELL_LANGUAGES = "shell bash sh zsh"
"""What a tool that runs code in any language calls the shell."""

ECOSYSTEMS = {
    "python": """pytest py.test unittest nose2 behave manage.py django-admin tox nox hatch mypy pyright
        basedpyright ty pyrefly ruff flake8 pylint pyflakes black isort pdm pipenv poe uv poetry""",
    "javascript": """npm pnpm yarn bun deno turbo lerna nx jest vitest mocha ava jasmine tap karma playwright
        cypress ng react-scripts node tsx tsc tsgo vue-tsc svelte-check vite next nuxt astro webpack tsup
        eslint oxlint biome prettier""",
    "go": "go gotestsum ginkgo golangci-lint staticcheck gofmt",
    "rust": "cargo",
    "csharp": "dotnet msbuild",
    "java": "gradle gradlew mvn mvnw sbt javac",
    "swift": "swift xcodebuild swiftlint",
    "elixir": "mix",
    "ruby": "rspec rails rubocop standardrb",
    "php": "phpunit pest artisan composer phpstan psalm phpcs",
}
COMPILED = "go rust csharp java swift elixir"
"""Where tests that pass have been built."""
COMPILING_LINTERS = ("go vet", "golangci-lint", "cargo clippy")
TAKES_IN: dict[CheckKind, str] = {"several": "lint types test build", "build": "types"}
"""What a project's script of one kind is taken to do as well."""
SAYS_NOTHING = "all run full fix sh bash ps1"
SUITES_APART = "e2e integration smoke"
"""A plain `test` script seldom runs these."""
BROWSER_TESTS = "playwright cypress"
NAMES_A_FOLDER = "-C --dir --cwd --prefix --directory"
NAMES_A_PACKAGE = {"javascript": "-w --workspace -F --filter --scope", "rust": "-p --package"}
NAMES_TESTS = "-k -run -t --testNamePattern -g --grep --test-name-pattern --testPathPattern"
