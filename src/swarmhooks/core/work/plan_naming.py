"""Which plan a prompt is about, if any: by its path or name, by one of its tasks, or as "the next task"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from swarmhooks.core.scope import Scope
from swarmhooks.core.work.mentions import MAX_SCANNED_CHARS, is_put_off, task_named_in
from swarmhooks.core.work.own_plan import own_plan
from swarmhooks.core.work.position import is_unfinished
from swarmhooks.core.work.record import PLAN, REQUEST, TODOS
from swarmhooks.errors import SwarmError
from swarmhooks.plan import Plan, Task, list_plans, load_candidate
from swarmhooks.plan.names import plan_name, slug
from swarmhooks.text import plan_phrases
from swarmhooks.text.abridge import prose
from swarmhooks.text.intent import is_slight, length

_MAX_NAMED = 3
"""More plans than this in one prompt are a listing."""
_MAX_OPENED = 40
_MAX_TASKS = 2000
_OPENING_CHARS = 400
_WORD = re.compile(r"[^\W_]+")
_JOB_WORDS = 20
_FILE = re.compile(r"(?<![\w.-])[\w-]{2,80}(?:\.[\w-]{1,20}){0,3}\.[a-z]{1,5}\b")
_IN_NAME = "A-Za-z0-9_-"


class Meant(NamedTuple):
    plan: Plan
    task: Task | None = None


def meant_by(prompt: str, scope: Scope) -> Meant | None:
    usual = scope.plan
    if usual is None:
        return None
    text = prose(prompt[:MAX_SCANNED_CHARS]).replace("\\", "/")
    found = list_plans(scope.project, scope.config.plan.path, scope.project.shared)
    paths = list(dict.fromkeys([*(() if usual.rivals else [usual.path]), *(one.path for one in found)]))
    if named := _named(text, paths, scope):
        return next((Meant(plan, _task_worded(text, plan)) for plan in _loaded([named], scope)), None)
    own = own_plan(scope.session, scope.config)
    if own and own.hold == "firm" and own.path == usual.path and usual.is_unfinished:
        return None
    others = [one.path for one in found if one.unfinished and one.path != usual.path]
    plans = [usual, *_loaded(others[-_MAX_OPENED:], scope)]
    if worded := next((Meant(plan, task) for plan in plans if (task := _task_worded(text, plan))), None):
        return worded
    # Further down, a prompt numbers its own tasks. So does an agent's to-do list.
    opening = text if len(text) <= _OPENING_CHARS else text.split("\n\n")[0][:_OPENING_CHARS]
    state = scope.session.state
    has_own_list = bool(state[PLAN] or state[TODOS]) or bool(re.search(r"\w\.md\b", opening))
    numbered = [plan for plan in plans if _has_task_id(opening, plan, has_own_list)]
    if numbered and (numbered[0] is usual or (len(numbered) == 1 and not (own and own.path))):
        return Meant(numbered[0])
    asks = plan_phrases.asks_for_next_task(opening, has_own_list=has_own_list, is_fresh=_is_fresh(scope))
    return Meant(usual) if asks else None


def brings_other_work(prompt: str, scope: Scope) -> bool:
    """People stay on a feature's branch for other jobs. Their first request then spells the job out, with
    files that the plan's open tasks do not have."""
    plan, text = scope.plan, prompt[:MAX_SCANNED_CHARS].replace("\\", "/")
    if plan is None or scope.session.parent_id or not _is_fresh(scope) or length(prose(text)) < _JOB_WORDS:
        return False
    named = set(_FILE.findall(text))
    open_work = " ".join(
        " ".join((task.text, *task.details, *task.files)) for task in plan.order[:_MAX_TASKS]
    )
    folder = plan.path.rpartition("/")[0]
    is_related = (folder and f"{folder}/" in text) or not named.isdisjoint(_FILE.findall(open_work))
    return bool(named) and not is_related


def _is_fresh(scope: Scope) -> bool:
    return is_slight(scope.session.state[REQUEST]) and not scope.session.edited_files


def _loaded(paths: list[str], scope: Scope) -> Iterator[Plan]:
    for path in paths:
        try:
            if plan := load_candidate(scope.project, path, scope.project.shared):
                yield plan
        except SwarmError as error:
            if len(paths) == 1:
                scope.report(str(error))


def _named(text: str, paths: list[str], scope: Scope) -> str | None:
    """The plan that is named first. A name that several share stands for the session's, or for none."""
    folded = text.lower()
    places: dict[int, list[str]] = {}
    for path in paths:
        for start, end in _mentions(folded, path, scope):
            if not is_put_off(folded, start, end):
                places.setdefault(start, []).append(path)
    clear = [same[0] for _, same in sorted(places.items()) if len(set(same)) == 1]
    shared = [same[0] for same in places.values() if scope.plan and same[0] == scope.plan.path]
    return next(iter(clear or shared), None) if len(set(clear)) <= _MAX_NAMED else None


def _mentions(text: str, path: str, scope: Scope) -> Iterator[tuple[int, int]]:
    lower, name = path.lower(), plan_name(path).lower()
    folder, _, file = lower.rpartition("/")
    has_folder = name == folder.rpartition("/")[2] and name not in plan_phrases.COMMON_FOLDERS
    for last, whole in ((file, lower), (name, folder)) if has_folder else ((file, lower),):
        if last not in text:
            continue
        spelled = rf"(?<![./~{_IN_NAME}])[./~{_IN_NAME}]*?(?<![{_IN_NAME}]){re.escape(last)}"
        for found in re.finditer(rf"{spelled}(?!/?[{_IN_NAME}]|\.[a-z0-9])", text):
            if _is_path_of(found[0], whole, scope):
                yield found.span()
    if not has_folder and name != file.removesuffix(".md").removesuffix(".json").removesuffix(".plan"):
        return
    words = slug(name).lstrip("0123456789-").split("-")
    if words[0] and words[0] in text and name not in plan_phrases.COMMON_FOLDERS:
        yield from plan_phrases.names_of_plan(text, name, words)


def _is_path_of(written: str, path: str, scope: Scope) -> bool:
    """A bare word is no path, and the end of a path stands for it only if no file has that very name."""
    if not re.search(r"[./]", written):
        return False
    root = scope.project.worktree.as_posix().lower()
    written = written.removeprefix(f"{root}/").removeprefix("./")
    if written == path or (written.startswith(("/", "~")) and f"{root}/{path}".endswith(written.lstrip("~"))):
        return True
    return path.endswith(f"/{written}") and not (scope.project.worktree / written).exists()


def _has_task_id(text: str, plan: Plan, has_own_list: bool) -> bool:
    """A bare number is as likely a point of the conversation, unless it is called a task."""
    task = task_named_in(text, plan)
    if task is None or task.id is None:
        return False
    if re.search("[A-Za-z]", task.id):
        return True
    if has_own_list or re.search(rf"(?m)^\W*{re.escape(task.id)}[.:)]? \w+ \w+(?<! is yours)", text):
        return False
    return not task.id.isdigit() or not re.search(rf"(?i)item\W*{task.id}\b", text)


def _task_worded(text: str, plan: Plan) -> Task | None:
    """The task whose words the text repeats. "Run the tests" is in many plans, and in many other requests."""
    said = f" {' '.join(_WORD.findall(text.casefold()))} "
    for task in filter(is_unfinished, plan.tasks[:_MAX_TASKS]):
        title = re.split(r": | [-\u2013\u2014] | \(|\. ", task.text)[0]
        for wording in dict.fromkeys((task.text, title)):
            words = _WORD.findall(wording.casefold())
            phrase = " ".join(words)
            if not phrase or (f" {phrase} " if phrase.isascii() else phrase) not in said:
                continue
            telling = length(" ".join(word for word in words if word not in plan_phrases.EVERYDAY_WORDS))
            is_most = 2 * length(phrase) >= length(said)
            if telling and ((length(phrase) >= 3 and telling >= 2) or (is_most and length(phrase) >= 2)):
                at = re.search(r"[\W_]+".join(map(re.escape, words)), text.casefold())
                if not (at and is_put_off(text.casefold(), *at.span())):
                    return task
    return None
