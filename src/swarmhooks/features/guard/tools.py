"""Tools other than the shell that destroy data: a host's own, and those of MCP servers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.calls.destructive.git import WORKTREE_TOOLS
from swarmhooks.calls.site import Site
from swarmhooks.calls.tool_names import fold
from swarmhooks.calls.tools import Arguments
from swarmhooks.events import ToolCall
from swarmhooks.features.guard.finding import Finding, Loss
from swarmhooks.features.guard.memory import Memory

_SQL_KEYS = ("sql", "sqlquery", "sqlstatement", "sqlstatements", "statement", "statements", "ddl")
_QUERY_KEYS = ("query", "queries", "command", "code", "script")
_RUNS_QUERIES = r"sql|postgres|maria|oracle|snowflake|clickhouse|database|db(?![a-z])|query|migration"
_RUNS_NOTHING = r"search|docs|explain|format|lint|validate|parse|translate|generate|dry"
_BY_NAME = {
    "database-drop": r"(?:(?:drop|truncate)[_-]?(?:database|collection|table)|flush[_-]?(?:all|db))$",
    "volume-delete": r"(?:delete|remove)[_-]?volumes?$",
    "cluster-delete": r"delete[_-]?namespace$",
    "cloud-delete": r"delete[_-]?(?:bucket|database)$|(?:bucket|database)[_-]delete$",
    "repo-delete": r"delete[_-]?repo(?:sitory)?$",
}


def check(call: ToolCall, site: Site, memory: Memory) -> Iterator[Finding]:
    given, name = Arguments(call.arguments, call.cwd), call.name.lower()
    if fold(name) in WORKTREE_TOOLS:
        action, switch = WORKTREE_TOOLS[fold(name)]
        discards = given.values.get("action") == action and str(given.values.get(switch)).lower() == "true"
        if discards and (loss := _in_worktree(call.cwd, site, memory)):
            yield Finding("git-discard", "ask", call.name, loss=loss)
        return
    texts = given.items(_SQL_KEYS)
    if (queries := given.items(_QUERY_KEYS)) and re.search(_RUNS_QUERIES, name):
        texts += queries
    tries = str(given.values.get("dryrun")).lower() == "true"
    if texts and not tries and not re.search(_RUNS_NOTHING, name.rpartition("__")[2]):
        from swarmhooks.calls.destructive.statements import in_mongo, in_sql

        sql = "\n;".join(text for text in texts if isinstance(text, str))
        if found := in_mongo(sql) if "mongo" in name else in_sql(sql, mysql="mysql" in name):
            yield Finding("database-drop", "ask", call.name, loss=Loss("statement", 1, (found,)))
    elif not tries and (rule := next((one for one in _BY_NAME if re.search(_BY_NAME[one], name)), None)):
        yield Finding(rule, "ask", call.name, loss=Loss())


def _in_worktree(folder: str, site: Site, memory: Memory) -> Loss | None:
    """Its branch goes with it. From any other folder there is no telling which worktree is meant."""
    from swarmhooks.features.guard.stakes import changes, commits
    from swarmhooks.features.guard.stakes.look import Look

    look = Look((), site, memory)
    top = look.git(folder, "rev-parse", "--show-toplevel")
    if not top or look.git(top, "rev-parse", "--git-dir") == ".git":
        return Loss()
    branch = look.git(top, "branch", "--show-current") or ""
    return changes.in_worktree(top, look) or commits.only_in(top, ["HEAD"], [branch], look)
