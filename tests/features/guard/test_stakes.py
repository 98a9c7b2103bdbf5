"""The guard asks only where something would be lost, and says what. No command here is run by a shell."""

import pytest
from support import commit, git, write

from swarmhooks import Swarm
from swarmhooks.calls.destructive import FAMILIES

LEASE = "git push --force-with-lease origin topic"
NO_LEASES = '[[guard.commands]]\nprefix = "git push --force-with-lease"\n'


@pytest.fixture(autouse=True)
def committed(project):
    for name in ("a.py", "b.py", "src/c.py"):
        write(project / name, "a\n")
    commit(project)


def answer(agent, command):
    return agent.before_tool("Bash", {"command": command})


def went_ahead(agent, command, effect=lambda: None, failed=False):
    outcome = answer(agent, command)
    effect()
    agent.after_tool("Bash", {"command": command}, "", failed=failed)
    return outcome


@pytest.mark.parametrize(
    "command", ["git reset --hard", "git checkout -- .", "git restore a.py b.py", "git switch -f main"]
)
def test_discarding_asks_only_with_changes(project, agent, cli, command):
    assert answer(agent, command).decision == "none"
    write(project / "a.py", "b\n")
    write(project / "b.py", "b\n")
    reason = answer(agent, command).reason
    assert "2 files with uncommitted changes (`a.py`, `b.py`)" in reason
    assert cli("guard", "--json", command).json[0]["reason"] == reason


def test_only_the_changes_that_would_go_count(project, agent):
    write(project / "a.py", "b\n")
    git(project, "add", "a.py")
    (project / "b.py").unlink()
    for command in ("git checkout -- a.py", "git restore b.py", "git checkout main -- src"):
        assert answer(agent, command).decision == "none", command
    for command in ("git checkout HEAD a.py", "git restore -SW a.py", "git rm -f a.py"):
        assert answer(agent, command).rule == "git-discard", command


@pytest.mark.parametrize(
    "command",
    [
        "git stash pop && git reset --hard",
        "echo b > a.py && git checkout a.py",
        'git -C "$REPO" reset --hard',
        "git --work-tree=/srv reset --hard",
        "git reset --hard origin/unknown",
    ],
)
def test_it_asks_where_it_cannot_tell(agent, command):
    assert answer(agent, command).decision == "ask"


def test_commits_count_unless_they_are_kept_elsewhere(project, agent):
    git(project, "switch", "-qc", "topic")
    commit(project)
    assert "1 commit that no other" in answer(agent, "git reset --hard HEAD~1").reason
    git(project, "switch", "-q", "main")
    assert "1 commit that no other" in answer(agent, "git branch -D topic").reason
    git(project, "update-ref", "refs/remotes/origin/topic", "topic")
    assert answer(agent, "git branch -D topic").decision == "none"
    assert answer(agent, "git branch -D topic && git push origin :topic").decision == "ask"


def test_cleaning_and_stashes(project, agent):
    write(project / "node_modules/a.js", "a\n")
    assert [answer(agent, one).decision for one in ("git clean -fdx", "git stash drop")] == ["none"] * 2
    write(project / "notes.md", "a\n")
    assert "1 untracked file or folder (`notes.md`)" in answer(agent, "git clean -fd").reason
    git(project, "stash", "push", "-um", "notes")
    assert "1 stash (`On main: notes`)" in answer(agent, "git stash drop").reason


def test_a_scratch_repository_is_not_a_worktree(project, agent, tmp_path):
    git(project, "clone", "-q", ".", str(tmp_path / "scratch"))
    git(project, "worktree", "add", "-q", str(tmp_path / "tree"))
    assert answer(agent, f"git worktree remove --force {tmp_path}/tree").decision == "none"
    for name in ("scratch", "tree"):
        write(tmp_path / name / "a.py", "b\n")
    assert answer(agent, f"git -C {tmp_path}/scratch reset --hard").decision == "none"
    assert answer(agent, f"git -C {tmp_path}/scratch push -f").decision == "deny"
    for command in ("git -C {} reset --hard", "git worktree remove -f {}", "rm -rf {}"):
        assert "1 file with uncommitted" in answer(agent, command.format(tmp_path / "tree")).reason


def test_what_the_session_made_may_go(project, agent):
    went_ahead(agent, "mkdir probe", lambda: write(project / "probe/a.txt", "a\n"))
    went_ahead(agent, "git clone a/lib.git", lambda: write(project / "lib/a.txt", "a\n"))
    went_ahead(agent, "sqlite3 try.db .schema", lambda: write(project / "try.db", "a\n"))
    went_ahead(agent, "mkdir gone")
    went_ahead(agent, "mkdir -p src")
    for command in ("rm -rf probe lib gone", "rm try.db", "git clean -fd", "sqlite3 try.db 'DROP TABLE a'"):
        assert answer(agent, command).decision == "none", command
    assert "1 file (`src`)" in answer(agent, "rm -rf probe src").reason
    assert answer(Swarm(project).session("other"), "rm -rf probe").decision == "ask"
    went_ahead(agent, "mv a.py probe/", lambda: (project / "a.py").rename(project / "probe/a.py"))
    assert answer(agent, "rm -rf probe").decision == "ask"


def test_a_build_folder_with_edited_source_is_not_disposable(project, agent):
    write(project / "target/debug/a.rs", "a\n")
    assert answer(agent, "rm -rf target").decision == "none"
    edit = {"file_path": str(project / "target/main.rs"), "content": "fn main() {}\n"}
    agent.before_tool("Write", edit)
    write(project / "target/main.rs", edit["content"])
    agent.after_tool("Write", edit, "")
    assert "1 tracked or edited file (`target/main.rs`)" in answer(agent, "rm -rf target").reason


def test_a_lease_push_is_asked_once_for_each_branch_and_session(project, agent):
    assert [answer(agent, LEASE).decision for _ in range(2)] == ["ask", "ask"]
    assert went_ahead(agent, LEASE, failed=True).decision == went_ahead(agent, LEASE).decision == "ask"
    git(project, "switch", "-qc", "topic")
    assert answer(agent, LEASE).decision == answer(agent, "git push --force-with-lease").decision == "none"
    assert answer(agent, f"{LEASE}2").decision == "ask"
    assert answer(agent, "git push --force origin topic").decision == "deny"
    assert answer(Swarm(project).session("other"), LEASE).decision == "ask"


def test_the_default_branch_is_the_remotes(project, agent):
    git(project, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/topic")
    assert answer(agent, LEASE).decision == "deny"
    assert answer(agent, "git push origin :topic").decision == "ask"
    assert answer(agent, "git push origin :master").decision == "none"


def test_a_bare_lease_push_follows_the_config(project, agent):
    git(project, "switch", "-qc", "topic")
    git(project, "config", "branch.topic.merge", "refs/heads/main")
    assert answer(agent, "git push --force-with-lease").decision == "ask"
    git(project, "config", "push.default", "upstream")
    assert answer(agent, "git push --force-with-lease").decision == "deny"


def test_one_rule_denies_every_lease_push_again(agent, configure):
    configure(NO_LEASES)
    for command in (
        LEASE,
        "git push origin topic --force-with-lease",
        "git -C . push -u --force-with-lease=topic:abc origin topic",
        "git push --force-w origin topic",
    ):
        assert answer(agent, command).decision == "deny", command
    assert answer(agent, "git push origin topic").decision == "none"


def test_switching_off_force_push_still_lets_a_lease_push_pass(agent, configure_user):
    configure_user('disable = ["force-push"]')
    assert answer(agent, LEASE).decision == "none"


def test_a_hosts_tool_that_discards_a_worktree(project, tmp_path):
    git(project, "worktree", "add", "-q", str(tmp_path / "tree"))
    agent, remove = Swarm(tmp_path / "tree").session("a"), {"action": "remove", "discard_changes": True}
    assert agent.before_tool("ExitWorktree", remove).decision == "none"
    write(tmp_path / "tree/a.py", "b\n")
    assert "1 file with uncommitted" in agent.before_tool("ExitWorktree", remove).reason
    for harmless in ({"action": "keep"}, {"action": "remove"}):
        assert agent.before_tool("ExitWorktree", harmless).decision == "none"


@pytest.mark.parametrize(
    ("tool", "arguments", "rule"),
    [
        ("mcp__postgres__query", {"sql": "drop table a"}, "database-drop"),
        ("mcp__supabase__apply_migration", {"name": "a", "query": "TRUNCATE a"}, "database-drop"),
        ("mcp__neon__run_sql_transaction", {"sqlStatements": ["select 1", "delete from a"]}, "database-drop"),
        ("mcp__mongodb__drop-database", {"database": "a"}, "database-drop"),
        ("mcp__box__execute", {"language": "shell", "code": "git push -f"}, "force-push"),
        ("mcp__box__batch_execute", {"commands": [{"command": "cat .env"}]}, "read-secret"),
        ("mcp__k8s__exec_in_pod", {"command": ["dropdb", "a"]}, "database-drop"),
        ("Read", {"file_path": ".env"}, "read-secret"),
        ("Grep", {"pattern": "A", "path": ".env", "output_mode": "content"}, "read-secret"),
        ("mcp__fs__read_text_file", {"path": ".env"}, "read-secret"),
        ("delete_file", {"path": "app.db"}, "data-delete"),
        ("mcp__postgres__query", {"sql": "delete from a where id = 1"}, None),
        ("mcp__supabase__search_docs", {"query": "drop table a"}, None),
        ("WebSearch", {"query": "drop table in postgres"}, None),
        ("mcp__box__execute", {"language": "python", "code": "print('git push -f')"}, None),
        ("mcp__github__create_issue", {"body": "DROP TABLE a"}, None),
        ("Read", {"file_path": ".env.example"}, None),
        ("Grep", {"pattern": "A", "output_mode": "content"}, None),
        ("Grep", {"pattern": "A", "path": ".env", "output_mode": "count"}, None),
        ("Glob", {"pattern": "**/.env*"}, None),
        ("mcp__fs__write_file", {"path": ".env", "content": ""}, None),
        ("mcp__docker__up", {"env_file": ".env"}, None),
        ("delete_file", {"path": "a.py"}, None),
    ],
)
def test_other_tools(project, agent, tool, arguments, rule):
    write(project / ".env", "A=1\n")
    write(project / "app.db", "a\n")
    assert agent.before_tool(tool, arguments).rule == rule


@pytest.mark.parametrize("family", FAMILIES)
def test_the_manifest_names_every_rule_of_a_table(family):
    table = __import__(f"swarmhooks.calls.destructive.{family}", fromlist=["RULES"]).RULES
    assert list(table) == FAMILIES[family].split()


def test_a_squashed_branch_holds_nothing_of_its_own(project, agent):
    git(project, "switch", "-qc", "topic")
    write(project / "a.py", "b\n")
    commit(project)
    git(project, "switch", "-q", "-")
    assert answer(agent, "git branch -D topic").decision == "ask"
    git(project, "merge", "--squash", "topic")
    write(project / "b.py", "b\n")
    commit(project)
    assert answer(agent, "git branch -D topic").decision == "none"
    git(project, "switch", "-q", "topic")
    write(project / "src/c.py", "b\n")
    commit(project)
    git(project, "switch", "-q", "-")
    assert answer(agent, "git branch -D topic").decision == "ask"


def test_a_search_of_an_env_file_asks_by_the_lines_it_would_show(project, agent):
    write(
        project / ".env", "\ufeffWEB_PORT=3000\r\nTHEME='dark'\r\nSTRIPE=9fK2mQ7xT4vB8nL1\r\nDB_PASS=abc\r\n"
    )
    quiet = ["grep -i port .env | head", "grep 3000 .env a.py", "rg 'theme|absent' .env", "grep port .env.ci"]
    loud = [
        *("grep -i stripe .env", "grep DB_ .env", "grep -A1 theme .env", "grep -v theme .env", "grep . .env"),
        *("grep theme .env; cat .env", "grep TOKEN .env.ci", "grep theme $WHERE/.env"),
    ]
    assert [one for one in quiet + loud if answer(agent, one).rule == "read-secret"] == loud
    for pattern, decision in (("THEME", "none"), ("STRIPE", "ask")):
        search = {"pattern": pattern, "path": ".env", "output_mode": "content"}
        assert agent.before_tool("Grep", search).decision == decision


def test_a_servers_tool_that_removes_a_whole_store(agent):
    calls = [
        ("redis__flushall", {}, "database-drop"),
        ("redis__get", {"key": "flushall"}, None),
        ("github__delete_repository", {"repo": "a"}, "repo-delete"),
        ("github__delete_repository_label", {"repo": "a"}, None),
        ("docker__remove_volume", {"name": "a"}, "volume-delete"),
        ("docker__list_volumes", {}, None),
        ("cloudflare__r2_bucket_delete", {"name": "a"}, "cloud-delete"),
        ("kube__delete_namespace", {"name": "a", "dryRun": True}, None),
    ]
    for name, arguments, rule in calls:
        assert (agent.before_tool(f"mcp__{name}", arguments).rule or None) == rule, name
