"""What a tool we do not know does, going by the words of its name and its arguments."""

from __future__ import annotations

import re

from swarmhooks.calls.action import Action, on_file, on_url
from swarmhooks.events import ToolCall

_VERBS = {
    "delete": "delete remove drop destroy purge truncate",
    "send": "send post reply notify upload forward",
    "publish": "publish deploy release push merge",
    "edit": "edit update patch modify replace rename move set append",
    "write": "write create add insert put save",
    "approve": "approve",
    "search": "search find grep glob",
    "query": "query select sql",
    "read": "read get list fetch view show describe download",
    "open": "open navigate browse",
    "execute": "run exec execute invoke",
}
_KINDS = {
    "secret": "secret credential vault password",
    "email": "email mail gmail smtp",
    "ticket": "issue ticket jira linear",
    "message": "message slack chat sms discord",
    "table": "table row",
    "database": "database db sql postgres postgresql mysql sqlite mongo mongodb",
    "repository": "repository repo git github gitlab branch commit",
    "kubernetes": "kubernetes k8s pod kubectl helm",
    "container": "container docker",
    "package": "package npm pypi",
    "cloud": "aws gcp azure s3 cloud bucket",
    "directory": "directory folder dir",
    "file": "file filesystem fs",
    "url": "url web webpage browser http",
}
_VERB_OF = {word: verb for verb, words in _VERBS.items() for word in words.split()}
_RISKS = {
    "delete": "destructive_write",
    "send": "external_transfer",
    "publish": "publication",
    "write": "write",
    "edit": "write",
}
_RESOURCE_KEYS = tuple("url uri to recipient channel table repo repository path name id query".split())
_SQL_VERBS = {
    "drop": "delete",
    "delete": "delete",
    "truncate": "delete",
    "insert": "write",
    "create": "write",
    "update": "edit",
    "alter": "edit",
}
_SQL_STATEMENT = re.compile(r"(?:^|;)\s*([a-z]+)")


def action_of(call: ToolCall, root: str) -> Action:
    verb = verb_of(call.name)
    words = {word.removesuffix("s") for word in _words(call.name)} | set(_words(call.name))
    kind = next((kind for kind, names in _KINDS.items() if words & set(names.split())), None)
    resource = _resource(call)
    if web := on_url(resource or "", sends=verb in _RISKS):
        return web._replace(action=verb or web.action)
    if call.mentions and verb in ("read", "write", "edit", "delete") and kind in (None, "file", "directory"):
        return on_file(verb, call.mentions[0], root)
    if kind in ("database", "table") and verb in ("query", "execute", None):
        statements = _SQL_STATEMENT.findall(
            str(call.arguments.get("sql") or call.arguments.get("query")).lower()
        )
        verb = next((action for word, action in _SQL_VERBS.items() if word in statements), "query")
    risk = "credential_access" if kind == "secret" and verb in ("read", "search") else _RISKS.get(verb or "")
    scope = {"url": "public_web", "file": None, "directory": None, None: None}.get(kind, "remote")
    return Action(verb, kind, resource, scope, risk) if verb or kind else Action()


def verb_of(tool_name: str) -> str | None:
    """From the tool's own name, without its MCP server's."""
    return next((_VERB_OF[word] for word in _words(tool_name.rpartition("__")[2]) if word in _VERB_OF), None)


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", name[:200])]


def _resource(call: ToolCall) -> str | None:
    for key in _RESOURCE_KEYS:
        value = call.arguments.get(key)
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = ", ".join(value)
        if value and isinstance(value, str | int):
            return str(value)
    return None
