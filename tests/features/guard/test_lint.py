import json
import os
import sys

import pytest
from support import agent_writes, write

from swarmhooks.system.processes import run_command

RUFF = '[[lint]]\nglob = "*.py"\ncommand = ["ruff", "check", "--no-cache", "{file}"]\n'


def linter(code, timeout=5):
    command = json.dumps([sys.executable, "-c", code, "{file}"])
    return f'[[lint]]\nglob = "*.py"\ntimeout = {timeout}\ncommand = {command}\n'


@pytest.fixture
def trusted(configure, cli):
    return lambda text: (configure(text), cli("trust", "--yes"))


def test_ruff_findings_reach_the_agent_once_and_a_clean_run_is_silent(project, agent, trusted):
    trusted(RUFF)
    context = agent_writes(agent, project / "src/a.py", "import os\n").context
    assert "lint: ruff" in context
    assert "F401" in context
    assert "F401" not in agent_writes(agent, project / "src/a.py", "import os\n").context
    assert "lint" not in agent_writes(agent, project / "src/b.py", "x = 1\n").context
    assert "lint" not in agent_writes(agent, project / "a.md", "import os\n").context


@pytest.mark.parametrize("style", ["full", "concise", "grouped", "pylint"])
def test_old_findings_are_not_sent_even_when_their_lines_moved(project, agent, configure_user, style):
    configure_user(RUFF.replace('"check"', f'"check", "--select", "F", "--output-format", "{style}"'))
    old = "import os\nimport re\n" + "\n" * 7 + "x = re.A\n" + "\n" * 4 + "y = gone\n"
    write(project / "a.py", old)
    assert "lint" not in agent_writes(agent, project / "a.py", "\n\n" + old).context
    said = agent_writes(agent, project / "a.py", "\n" + old.replace("re.A", "gone")).context
    assert "`re` imported but unused" in said and "`os`" not in said
    assert said.count("Undefined name `gone`") == 1 and "11:" in said and "16:" not in said
    assert "Found" not in said


def test_old_findings_of_a_whole_project_linter_are_not_sent(project, agent, configure_user):
    configure_user(RUFF.replace("{file}", "."))
    write(project / "old.py", "import os\n")
    said = agent_writes(agent, project / "new.py", "import sys\n").context
    assert "`sys`" in said and "`os`" not in said


def test_a_fixer_never_runs_ahead_of_the_edit(project, agent, configure_user):
    configure_user(RUFF.replace('"check"', '"check", "--fix"'))
    path = write(project / "a.py", "import os\nx = older\n")
    agent.before_tool("write", {"path": "a.py"})
    assert "import os" in path.read_text()
    write(path, "\n\n\nx = older\n\n\n\n\ny = newer\n")
    said = agent.after_tool("write", {"path": "a.py"}, "ok").context
    assert "`newer`" in said and "`older`" not in said


def test_a_known_text_is_not_linted_twice(project, agent, configure_user):
    configure_user(linter("open('runs', 'a').write('.')"))
    write(project / "a.py", "x = 0\n")
    for number in (1, 2, 3):
        agent_writes(agent, project / "a.py", f"x = {number}\n")
    assert (project / "runs").read_text() == "...."


def test_a_file_written_through_the_shell_is_linted(project, agent, trusted):
    trusted(RUFF)
    write(project / "a.py", "import os\n")
    assert "F401" in agent.after_tool("bash", {"command": "echo 'import os' > a.py"}).context


def test_nothing_runs_before_trust_or_after_the_command_changes(project, agent, configure, cli):
    configure(linter("open('ran', 'w')"))
    agent_writes(agent, project / "a.py", "x = 1\n")
    assert not (project / "ran").exists()
    cli("trust", "--yes")
    agent_writes(agent, project / "a.py", "x = 2\n")
    assert (project / "ran").exists()
    configure(linter("open('changed', 'w')"))
    agent_writes(agent, project / "a.py", "x = 3\n")
    assert not (project / "changed").exists()


def test_the_users_own_linter_needs_no_trust(project, agent, configure_user):
    configure_user(RUFF)
    assert "F401" in agent_writes(agent, project / "a.py", "import os\n").context


@pytest.mark.parametrize(
    ("name", "passed"), [("a; echo $(x) b.py", "a; echo $(x) b.py"), ("--fix.py", "./--fix.py")]
)
def test_a_file_name_is_one_plain_argument(project, agent, configure_user, name, passed):
    configure_user(linter("import sys; sys.exit(repr(sys.argv[1:]))"))
    assert repr([passed]) in agent_writes(agent, project / name, "x = 1\n").context


def test_a_flood_of_errors_shrinks_to_the_budget(project, agent, configure_user, real_tokens):
    flood = "[print(f'a.py:{n}: wrong in some way') for n in range(99999)]; exit(1)"
    configure_user("context.max_injection_tokens = 200\n" + linter(flood))
    context = agent_writes(agent, project / "a.py", "x = 1\n").context
    assert "a.py:0: wrong" in context
    assert "more lines" in context
    assert real_tokens(context) <= 200


@pytest.mark.parametrize(
    ("config", "told"),
    [
        (linter("import time; time.sleep(60)", 0.2), "ran out of time"),
        (RUFF.replace("ruff", "no-such-linter"), "cannot be run"),
    ],
)
def test_a_failing_linter_is_the_users_problem(project, agent, configure_user, config, told):
    configure_user(config)
    outcome = agent_writes(agent, project / "a.py", "x = 1\n")
    assert any(told in notice for notice in outcome.notices)
    assert "lint" not in outcome.context


@pytest.mark.skipif(sys.platform == "win32", reason="uses a named pipe")
def test_a_timeout_ends_the_whole_process_group(tmp_path):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    finished = run_command(
        ["sh", "-c", "(echo up; sleep 20; echo survived) > held & wait"],
        cwd=tmp_path,
        env=os.environ,
        timeout=0.5,
    )
    assert (finished.timed_out, finished.exit_code) == (True, None)
    os.set_blocking(held, True)
    with os.fdopen(held) as pipe:  # It ends when the last process that holds it does.
        assert pipe.read() == "up\n"


def test_input_and_output_larger_than_a_pipe(tmp_path):
    echo = [sys.executable, "-c", "import sys; sys.stdout.write(sys.stdin.read())"]
    finished = run_command(
        echo, cwd=tmp_path, env=os.environ, timeout=30, stdin=b"x" * 999_999, max_output=10
    )
    assert (finished.exit_code, finished.stdout, finished.truncated) == (0, "x" * 10, True)


FORMATS = {
    "stylish": ("/r/a.py\n", "  {line}:7  error  '{name}' is not defined  no-undef\n", "x {count} problems"),
    "tsc": ("", "a.py({line},5): error TS2304: Cannot find name '{name}'.\n  Of this type.\n", ""),
    "tsc --pretty": (
        "",
        "a.py:{line}:5 - error TS2304: Unknown name.\n\n{line} x = {name}\n      ~~~\n",
        "Found {count} errors in the same file, starting at: a.py:1",
    ),
    "mypy": ("", "a.py:{line}: error: No {name} on line {line}  [name-defined]\n", "Found {count} errors"),
    "golangci-lint": ("", "a.py:{line}:2: undefined (typecheck)\nx = {name}\n    ^\n", "{count} issues:"),
    "shellcheck": ("", "In a.py line {line}:\nx = y\n^-- SC2154: {name} is not assigned.\n", "See the wiki"),
}


@pytest.mark.parametrize(("form", "end"), [*((form, "\n") for form in FORMATS), ("stylish", "\r\n")])
def test_old_findings_are_left_out_in_each_format(project, agent, configure_user, form, end):
    write(
        project / "lint.py",
        f"import sys\nhead, one, total = {FORMATS[form]!r}\n"
        "found = [one.format(line=n, name=text[4:].strip()) for n, text in enumerate(open('a.py'), 1)"
        " if text.strip()]\n"
        "said = head + ''.join(found) + total.format(count=len(found))\n"
        f"sys.stdout.buffer.write(said.replace('\\n', {end!r}).encode())\nsys.exit(1)\n",
    )
    configure_user(linter("exec(open('lint.py').read())"))
    write(project / "a.py", f"x = older{end}")
    said = agent_writes(agent, project / "a.py", f"x = newer{end}{end}x = older{end}").context
    assert "newer" in said and "older" not in said
