"""Rough reference labels for what happened in a session. They are independent of the product's own."""

import re

from .recording import Call, Event

TASK_RUNNER = r"(?:bun|npm|pnpm|yarn|mise|make|task|just|turbo)\b[^|;&\n]*?[ :]"
COMMAND_START = (
    r"(?:^|[;&|(\n]|\bdo )\s*(?:\w+=\S*\s+|timeout \d+\s+|time |env |rtk |npx |bunx |pnpm exec |uv run )*"
)
CHECK = re.compile(
    rf"{COMMAND_START}({TASK_RUNNER}"
    r"(?:test|vitest|jest|playwright|validate|ci|quality|lint|build|typecheck|check|tsc|compile|biome|eslint)"
    r"|go (?:test|build|vet)|cargo (?:test|nextest|check|clippy|build)|pytest|vitest|jest"
    r"|mix (?:test|precommit|compile)|swift (?:test|build)|playwright test|node --test"
    r"|mocha|bats|tsc|eslint|biome|golangci-lint|ruff)"
)
FAILURE = re.compile(
    r"(?m)^(?:--- FAIL|FAIL\b|\(fail\)|error(?:\[E\d+\])?: (?:could not compile|script|test failed)"
    r"|test result: FAILED)|^\s*(?:Tests:?|Test Files)?\s*[1-9]\d* (?:fail|failed|failing)\b"
    r"|\d+ tests, [1-9]\d* failures?|error TS\d+|ELIFECYCLE|✖ \d+ problems? \([1-9]"
)
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
CODE_FILE = re.compile(r"\.(ts|tsx|js|jsx|mjs|py|go|rs|exs?|swift|svelte|java|cs|sh)$")
DELEGATING_TOOLS = ("Agent", "Task", "task", "spawn_agent")


def check_of(event: Event) -> str | None:
    """The test, build or lint command that the event runs."""
    if not isinstance(event, Call):
        return None
    script = event.arguments.get("code", "") if event.name.startswith("mcp") else ""
    found = CHECK.search(event.command or script)
    return found[1] if found else None


def is_failed_check(event: Event) -> bool:
    if not check_of(event):
        return False
    return event.failed or bool(FAILURE.search(COLOUR.sub("", event.output + event.late_output)))


def edits_code(event: Event) -> bool:
    if not (isinstance(event, Call) and event.is_edit):
        return False
    paths = re.findall(r"(?m)^\*\*\* \w+ File: (.+)", event.patch) or [event.path]
    return any(map(CODE_FILE.search, paths))


def delegates(event: Event) -> bool:
    return isinstance(event, Call) and event.name in DELEGATING_TOOLS


def open_todos(events: list[Event]) -> list[str]:
    items = {}
    for event in events:
        _update_todos(items, event)
    return _open(items)


def cut_point(events: list[Event]) -> int:
    """Where to stage a compaction: after a failed check, else half-way through the to-dos or the calls."""
    calls, with_todos, items = [], [], {}
    for index, event in enumerate(events):
        if isinstance(event, Call):
            calls.append(index)
            if _open(items):
                with_todos.append(index)
            _update_todos(items, event)
    chosen = [index + 1 for index in calls[:-1] if is_failed_check(events[index])] or with_todos or calls
    return chosen[len(chosen) // 2]


def _open(items: dict) -> list[str]:
    return [text for text, status in items.values() if text and status in ("pending", "in_progress")]


def _update_todos(items: dict, event: Event) -> None:
    if not isinstance(event, Call) or event.failed:
        return
    arguments, tool = event.arguments, event.name.lower()
    listed = arguments.get("todos") or arguments.get("plan")
    if tool in ("todowrite", "update_plan") and isinstance(listed, list):
        items.clear()
        items.update(enumerate((one.get("content") or one.get("step"), one.get("status")) for one in listed))
    elif tool == "taskcreate" and (number := re.search(r"#(\d+)", event.output)):
        items[number[1]] = (arguments.get("subject"), "pending")
    elif tool == "taskupdate" and (key := str(arguments.get("taskId"))) in items:
        text, status = items[key]
        items[key] = (arguments.get("subject", text), arguments.get("status", status))
