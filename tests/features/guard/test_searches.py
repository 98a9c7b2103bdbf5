"""A search that would show lines of a file that is denied for reading."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import commit, git, write

RULES = """
[[guard.paths]]
glob = "conf/private/**"
deny = ["read"]
reason = "Keys stay hidden."

[[guard.paths]]
glob = "*.{pem,key}"
deny = ["read"]

[[guard.paths]]
glob = ".env"
deny = ["read"]
"""


@pytest.fixture
def ruled(project, configure, agent):
    """Tracked and changed: conf/private/. Untracked: web/site.pem. Ignored and hidden: api/.env."""
    configure(RULES)
    write(project / ".gitignore", ".env\n")
    for name in ("src/app.py", "conf/open.yml", "api/main.py", "web/page.js"):
        write(project / name, "KEY open\n")
    write(project / "conf/private/db.yml", "KEY hush\n")
    commit(project)
    write(project / "src/app.py", "KEY open again\n")
    commit(project)
    write(project / "conf/private/db.yml", "KEY hush again\n")
    write(project / "api/main.py", "KEY open again\n")
    for name in ("api/.env", "web/site.pem"):
        write(project / name, "KEY hush\n")
    git(project, "config", "alias.patches", "log -p")
    return agent


def exclusion(outcome):
    assert (outcome.decision, outcome.rule) == ("deny", "protected-path")
    return re.search(r"Repeat it with `(.*?)`", outcome.reason)[1]


def printed(project, *argv):
    done = subprocess.run(argv, cwd=project, stdin=subprocess.DEVNULL, capture_output=True)
    return done.stdout.decode(errors="replace")


# @ is where the exclusion goes. These only read the files above, so they are also run.
DENIED = """
grep -r KEY . @
grep -rn KEY @
grep -R KEY conf @
grep -r KEY * @
grep -d recurse KEY . @
grep -r --include='*.yml' KEY . @
grep -r --exclude-dir=conf/private KEY . @
grep -r @ -- KEY .
cd src && grep -r KEY .. @
rg KEY @
rg KEY conf @
rg KEY "$PWD" @
cd src; rg KEY ../conf @
rg -uu KEY api @
rg --hidden --no-ignore KEY api @
rg -g '*' KEY api @
rg -t yaml KEY @
rg -L -C 2 KEY @ | head -50
ag KEY . @
ack KEY . @
git grep KEY @
git grep -n KEY HEAD @
git grep --untracked KEY web @
git -C conf grep KEY @
git log -p @
git patches @
git log -p -2 --stat @
git log -p -S KEY -- conf @
git show HEAD~1 @
git format-patch --stdout --root HEAD @
git diff @
git diff HEAD conf @
cd src && git format-patch --stdout --root HEAD @
git diff @
find . -type f @ -exec grep KEY {} +
find conf -name '*.yml' @ -exec cat {} \\;
find . -type f @ -print0 | xargs -0 grep KEY
grep KEY $(find . -type f @)
git ls-files @ | xargs grep KEY
rg --files @ | xargs grep KEY
grep -rl KEY conf web @ | xargs cat
""".strip().splitlines()

PASSED = """
grep -r KEY src
grep -rl KEY .
grep -rc KEY conf
grep -r KEY . | wc -l
grep -r KEY . > /dev/null
grep -r --include='*.py' KEY .
grep -r --exclude-dir={private,web} --exclude=.env KEY .
cd src && rg KEY
rg KEY api
rg --hidden KEY api
rg --no-ignore KEY api
rg -t py KEY
rg -T yaml KEY conf
rg -g '*.{py,js}' KEY
rg -g '!conf/private/**' -g '!*.pem' KEY
rg --max-depth 1 KEY conf
rg --files
rg --count KEY
ls | rg KEY
ag --python KEY .
ag -G '\\.py$' KEY .
ag KEY api
ack --python KEY .
git grep KEY web api
git grep KEY -- '*.py'
git grep KEY -- ':!conf'
git grep -l KEY
git grep '' src
git format-patch --stdout HEAD~1
find . -type d -name src | xargs grep -r KEY
cd src && git grep KEY
git log --stat
git log -p -1
git log -p -n 1
git log -p src
git show
git show --stat HEAD~1
git show HEAD~1:src/app.py
git diff --cached
git diff --name-only conf
git diff HEAD~1 HEAD
git diff -- api
find . -name '*.py' -exec grep KEY {} +
find . -type f -exec grep -l KEY {} +
find conf -name private -prune -o -type f -exec grep KEY {} +
find . \\( -name '*.py' -o -name '*.js' \\) | xargs grep KEY
find conf -maxdepth 1 -type f | xargs grep KEY
find . -type f
git ls-files '*.py' | xargs grep KEY
""".strip().splitlines()


@pytest.mark.parametrize("template", DENIED)
def test_it_is_denied_with_an_exclusion_that_works(ruled, project, template):
    command = template.replace("@", "")
    narrowed = template.replace("@", exclusion(ruled.before_tool("bash", {"command": command})))
    assert ruled.before_tool("bash", {"command": narrowed}).decision == "none"
    if all(map(shutil.which, re.findall(r"\b(?:rg|ag|ack)\b", command))):
        assert "hush" in printed(project, "bash", "-c", command)
        shown = printed(project, "bash", "-c", narrowed)
        assert "hush" not in shown
        assert "open" in shown or "HEAD conf" in command


def test_one_that_shows_no_such_line_runs(ruled, project):
    for command in PASSED:
        assert ruled.before_tool("bash", {"command": command}).decision == "none", command
        assert "hush" not in printed(project, "bash", "-c", command), command


def test_nothing_is_denied_where_the_files_are_absent(project, configure, agent):
    configure(RULES)
    write(project / "conf/open.yml", "KEY")
    commit(project)
    for command in ("grep -r KEY .", "rg KEY conf", "git log -p", "grep -r --include='*.pem' KEY ."):
        assert agent.before_tool("bash", {"command": command}).decision == "none"
    assert agent.before_tool("Grep", {"pattern": "KEY", "path": "conf", "glob": "*.pem"}).decision == "none"


@pytest.mark.parametrize(
    "command",
    [
        "git add -A && git diff --cached -- web",
        "git show $REVISION",
        "rg KEY web/*",
        "git log -L 1,1:conf/private/db.yml",
        "find . -maxdepth 1 -type d -name conf | xargs grep -r KEY",
        "grep -rl KEY conf/private",
        "rg -l KEY conf; cp -r conf /tmp/copy",
        "grep -r KEY . | tee found | wc -l",
    ],
)
def test_other_ways_to_the_lines(ruled, command):
    assert ruled.before_tool("bash", {"command": command}).rule == "protected-path"


def test_history_a_stash_and_links_count(ruled, project):
    def decision(command):
        return ruled.before_tool("bash", {"command": command}).decision

    os.symlink("../conf/private", project / "src/link")
    assert (decision("grep -r KEY src"), decision("grep -R KEY src")) == ("none", "deny")
    git(project, "stash")
    assert (decision("git stash show"), decision("git stash show -p")) == ("none", "deny")
    git(project, "rm", "-r", "conf/private")
    git(project, "commit", "-m", "Remove")
    assert (decision("git grep KEY"), decision("git log -p")) == ("none", "deny")
    assert (decision("git reflog"), decision("git reflog -p")) == ("none", "deny")


def test_asking_git_runs_no_program_of_the_repository_and_writes_nothing(ruled, project):
    write(project / ".gitattributes", "* filter=own diff=own\n")
    for key in ("filter.own.clean", "diff.own.textconv", "diff.external"):
        git(project, "config", key, "touch ran; cat")
    os.utime(project / "src/app.py", (1, 1))
    index = (project / ".git/index").read_bytes()
    for command in ("git diff --output=ran", "git log -p -S KEY --ext-diff --output ran"):
        assert ruled.before_tool("bash", {"command": command}).decision == "deny"
    assert not (project / "ran").exists()
    assert (project / ".git/index").read_bytes() == index


@pytest.mark.parametrize(
    ("tool", "arguments", "key"),
    [
        ("Grep", {"output_mode": "content"}, "glob"),
        ("Grep", {"path": "conf"}, "glob"),
        ("grep", {}, "include"),
        ("grep", {"include": "!*.pem"}, "include"),
        ("rg", {"paths": ["conf", "web"]}, "glob"),
        ("grep_search", {"dir_path": "api", "no_ignore": True}, "include_pattern"),
    ],
)
def test_a_hosts_search_tool(ruled, project, tool, arguments, key):
    arguments = {"pattern": "KEY", **arguments}
    glob = exclusion(ruled.before_tool(tool, arguments))
    assert ruled.before_tool(tool, arguments | {key: glob}).decision == "none"
    if shutil.which("rg") and "no_ignore" not in arguments:
        shown = printed(project, "rg", "--hidden", f"--glob={glob}", "KEY", arguments.get("path", "."))
        assert "open" in shown
        assert "hush" not in shown


def test_a_search_tool_that_shows_no_such_line_runs(ruled):
    for arguments in (
        {"path": "api"},
        {"glob": "*.py"},
        {"glob": "*.py,*.js"},
        {"type": "py"},
        {"output_mode": "files_with_matches", "path": "conf"},
        {"names_only": True},
    ):
        assert ruled.before_tool("Grep", {"pattern": "KEY", **arguments}).decision == "none", arguments


@pytest.mark.parametrize(
    "template",
    [
        "Get-ChildItem -Recurse -File @ | Select-String KEY",
        "gci conf -r -Include *.py,*.yml @ | sls -Pattern KEY",
        "Select-String -Pattern KEY -Path (Get-ChildItem -Recurse -File @)",
    ],
)
def test_powershell(ruled, project, template):
    outcome = ruled.before_tool("powershell", {"command": template.replace("@", "")})
    narrowed = template.replace("@", exclusion(outcome))
    assert ruled.before_tool("powershell", {"command": narrowed}).decision == "none"
    if shutil.which("pwsh"):
        shown = printed(project, "pwsh", "-NoProfile", "-Command", narrowed)
        assert "open" in shown
        assert "hush" not in shown


def test_powershell_that_shows_no_such_line_runs(ruled):
    for listing in ("gci", "gci src -Recurse", "gci -Recurse -Include *.py,*.js", "gci *.py -Recurse"):
        assert ruled.before_tool("powershell", {"command": f"{listing} | sls KEY"}).decision == "none", (
            listing
        )


def test_a_project_with_no_read_rule_loads_none_of_this(project):
    code = """import sys, swarmhooks
swarmhooks.Swarm(".").session("s").before_tool("bash", {"command": "grep -r KEY ."})
print("swarmhooks.features.guard.verdict" in sys.modules, any(".searches" in name for name in sys.modules))"""
    assert printed(project, sys.executable, "-c", code) == "True False\n"
