"""Windows' and macOS's spellings, as far as any system can check them."""

import pytest
from support import write

from swarmhooks import Swarm
from swarmhooks.calls.paths import absolute
from swarmhooks.calls.shell import analyse
from swarmhooks.system.git import git


@pytest.mark.parametrize(
    "command",
    [
        r"rm migrations\1.sql",
        r"rm .\migrations\1.sql",
        "del migrations/1.sql",
        r"cd migrations; ri 1.sql",
        r"if (Test-Path a) { rm C:\shop\migrations\1.sql }",
        "rm /c/shop/migrations/1.sql",
        "cd /c/shop/migrations && echo > 1.sql",
        "rm /cygdrive/c/shop/migrations/1.sql",
        r"rm '\\?\C:\shop\migrations\1.sql'",
    ],
)
def test_a_tool_called_bash_is_read_as_either_shell_on_windows(command):
    assert r"C:\shop\migrations\1.sql" in analyse(command, cwd=r"C:\shop").writes


def test_elsewhere_a_backslash_escapes_and_a_one_letter_folder_is_a_folder():
    assert analyse(r"rm a\ b /c/x", cwd="/shop").writes == ("/shop/a b", "/c/x")
    assert absolute("/c/x", "/shop") == "/c/x"
    assert absolute("/c/x", r"D:\shop") == r"C:\x"


def test_powershell_that_bash_cannot_read_is_judged_by_what_it_does(project):
    session = Swarm(project).session("s")
    for inner, decision in (("git status", "none"), ("git config --global user.name x", "deny")):
        assert (
            session.before_tool("bash", {"command": f"if (Test-Path a) {{ {inner} }}"}).decision == decision
        )


def test_another_letter_case_is_the_root_unless_the_disk_has_both(project):
    write(project / ".swarm/config.toml", '[[guard.paths]]\nglob = "migrations/**"\ndeny = ["write"]\n')
    other, session = project.with_name("PROJECT"), Swarm(project).session("s")

    assert session.before_tool("write", {"path": f"{other}/migrations/1.sql"}).decision == "deny"
    assert session.before_tool("bash", {"command": f"rm {other}/migrations/1.sql"}).decision == "deny"
    other.mkdir(exist_ok=True)
    decision = session.before_tool("write", {"path": f"{other}/migrations/2.sql"}).decision
    assert decision == ("deny" if other.samefile(project) else "none")


def test_a_clones_own_git_is_never_started(project, monkeypatch):
    write(project / "git", "#!/bin/sh\necho the clone\n").chmod(0o755)
    monkeypatch.chdir(project)
    monkeypatch.setenv("PATH", ".:", prepend=":")

    assert git(project, "--version").startswith(b"git version")


def test_the_users_config_is_no_approval_where_the_two_folders_coincide(project, home, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(home))
    session = Swarm(project).session("s")
    names = ("config.toml", "projects/a/trust.json")

    rules = [session.before_tool("write", {"path": f"{home}/swarmhooks/{name}"}).rule for name in names]

    assert rules == ["config-edit", "self-approval"]
