"""What a call does to the agent's to-do list."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache

from swarmhooks.calls.tool_names import fold
from swarmhooks.calls.tools import Arguments
from swarmhooks.calls.work_tools import Todo, TodoAction
from swarmhooks.events import ToolCall
from swarmhooks.hosts.registry import all_capabilities

MAX_TODOS = 200

# LangChain's to-do middleware has the first. The others are common in agents of one's own.
_COMMON: dict[str, TodoAction] = dict.fromkeys(
    ("write_todos", "todo_write", "update_todos", "set_todos", "update_todo_list", "write_plan"), "list"
)
_LISTS = ("todos", "plan", "todolist", "items", "tasks", "steps")
_TEXT = ("content", "step", "subject", "title", "description", "text", "task")
_STATES = {
    **dict.fromkeys(("completed", "complete", "done", "closed", "x"), "done"),
    **dict.fromkeys(("inprogress", "active", "doing"), "in_progress"),
    **dict.fromkeys(("cancelled", "canceled", "deleted", "skipped"), "gone"),
    "blocked": "blocked",
}
_NEW_ID = re.compile(r"""(?:#|\btask (?=[0-9a-f]{6}\b)|\bid['"]?: ?['"]?)(\w+)""")
_BOX = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+\.)? ?\[([ xX])\] +(.+)")
_TABLES = """CREATE TABLE todos (id PRIMARY KEY, title, description, status DEFAULT 'pending', created_at,
    updated_at); CREATE TABLE todo_deps (todo_id, depends_on)"""
_ON_ROWS = {sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE, sqlite3.SQLITE_SELECT}
_ALLOWED_SQL = _ON_ROWS | {sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_TRANSACTION}
_MAX_SQL_BYTES = 100_000
_MAX_SQL_STEPS = 200_000


def action_of(call: ToolCall) -> TodoAction | None:
    action = _actions().get(fold(call.name))
    if action == "sql" and "todos" not in str(call.arguments.get("query")).lower():
        return None
    return action


def after(todos: Sequence[Todo], call: ToolCall, result: str) -> list[Todo]:
    """A call that cannot be read leaves the list as it was."""
    given = Arguments(call.arguments, call.cwd)
    match action_of(call):
        case "list":
            listed = _whole_list(next((given.values[key] for key in _LISTS if key in given.values), None))
            return list(todos) if listed is None else listed
        case "create":
            made = _NEW_ID.search(result[:300])
            numbered = [todo for todo in todos if todo.id]
            number = max((int(todo.id) for todo in numbered if todo.id.isdecimal()), default=0) + 1
            return [*numbered, *read([{**call.arguments, "id": made[1] if made else number}])][-MAX_TODOS:]
        case "update":
            name = str(given.values.get("taskid", given.values.get("id")))
            return _kept(_changed(todo, given) if todo.id == name else todo for todo in todos)
        case "sql":
            return _after_query(todos, given.text(["query"]) or "")
    return list(todos)


def read(items: Iterable[object]) -> list[Todo]:
    fields = (Arguments(item if isinstance(item, Mapping) else {"text": item}, "") for item in items)
    return _kept(
        Todo(one.text(_TEXT) or "", _state(one.text(["status"])), str(one.values.get("id") or ""))
        for one in fields
    )


@cache
def _actions() -> dict[str, TodoAction]:
    tables = (_COMMON, *(host.work.todos for host in all_capabilities()))
    return {fold(name): action for table in tables for name, action in table.items()}


def _whole_list(value: object) -> list[Todo] | None:
    if isinstance(value, str):
        if boxes := _BOX.findall(value):
            return read({"text": text, "status": mark} for mark, text in boxes)
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return read(value) if isinstance(value, list | tuple) else None


def _changed(todo: Todo, given: Arguments) -> Todo:
    status = given.text(["status"])
    return Todo(given.text(["subject", "title"]) or todo.text, _state(status or todo.status), todo.id)


def _state(word: str | None) -> str:
    return _STATES.get(fold(word or "").replace(" ", ""), "pending")


def _kept(todos: Iterable[Todo]) -> list[Todo]:
    return [todo for todo in todos if todo.text.strip() and todo.status != "gone"][-MAX_TODOS:]


def _after_query(todos: Sequence[Todo], query: str) -> list[Todo]:
    """Plays the query on a copy in memory, where it can do nothing but change rows."""
    with suppress(sqlite3.Error, ValueError), closing(sqlite3.connect(":memory:")) as copy:
        copy.executescript(_TABLES)
        rows = [todo for todo in todos if todo.id]
        copy.executemany("INSERT OR IGNORE INTO todos (title, status, id) VALUES (?, ?, ?)", rows)
        copy.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_SQL_BYTES)
        copy.set_progress_handler(lambda: 1, _MAX_SQL_STEPS)
        copy.set_authorizer(lambda action, *_: 0 if action in _ALLOWED_SQL else sqlite3.SQLITE_DENY)
        copy.executescript(query)
        return in_table(copy) if copy.total_changes > len(rows) else list(todos)
    return list(todos)


def in_table(database: sqlite3.Connection) -> list[Todo]:
    rows = database.execute("SELECT id, title, status FROM todos ORDER BY rowid DESC LIMIT ?", (MAX_TODOS,))
    return read({"id": name, "title": title, "status": status} for name, title, status in rows)[::-1]
