"""The tasks that a text names, and what it asks for: their work, their review, or neither."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from swarmhooks.core.work.position import is_unfinished

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task

Purpose = Literal["work", "check", "ask", "mention"]

MAX_SCANNED_CHARS = 20_000
_MAX_MENTIONS = 50
_CLAUSE_CHARS = 200
_ID = r"(?<![A-Za-z0-9_./-])([A-Za-z]{0,5}-?\d{1,5}(?:\.\d{1,4}){0,4}[a-z]?)(?![A-Za-z0-9_%/-]|\.\w)"
_NAMED = r"(?:\btasks?|\bitem|\btarea|\btâche|\baufgabe|\bзадач\w|任务|任務|タスク)[\s:：#*`\"']{0,6}"
_INTRODUCED = (
    r"(?:^|\b(?:do|implement|start|begin|finish|complete|continue|resume|take|handle|tackle|review|test|verify|fix"
    r"|step|(?:work(?:ing)?|focus) on|pick up|(?:start|continue|proceed|on) with|(?:move|go) (?:on )?to"
    r"|task is|build|execute|look at|claim|take over|redo|rework|check|tests? for|review of"
    r"|approved?|reject(?:ed)?)"
    r"|做|实现|完成|开始|继续)"
    r"[\s:#*`\"'(-]{0,6}"
)
_UNIT = re.compile(
    r"\s?(?:x|s|ms|sec|seconds?|minutes?|hours?|times|percent|[kmg]i?b|px|million)\b", re.IGNORECASE
)
# "Do not start task 2.4" and "2.4 can wait" name a task without giving it.
_PUT_OFF_BEFORE = (
    r"(?i)(?:\b(?:not|never|don['’]t)(?: (?:start|do|touch|begin|implement|work|on|with|yet))*"
    r"|\b(?:skip|ignore|except|postpone|instead of|depends on|blocked by)|不要[做动]?|跳过)"
    r"\W{0,4}(?:tasks?|item|任务)?[\s:：#*`\"']{0,6}$"
)
_PUT_OFF_AFTER = r"(?i)\W{0,3}(?:can wait|(?:is|was) (?:already )?(?:done|finished|complete|not yours))"
_CHECK = (
    r"\b(?:(?:do|start|run|write|add|need|needs|ready for)(?: \w+){0,2} (?:review|tests?|testing)"
    r"|(?:re-?)?(?:review|test|check)|verify|validate|audit|inspect|critique|qa"
    r"|revis[ae]\w*|prueba|relis|teste\w*|vérifie\w*|(?:über)?prüfe?n?|проверь\w*|протестируй\w*)\b"
    r"|审查|评审|检查|测试|レビュー|テスト"
)
_WORK = (
    r"\b(?:do|implement\w*|start|begin|finish|complete|continue|resume|take|handle|tackle|fix|build|execute"
    r"|claim|redo|rework|proceed|unblock|(?:work|working|focus|move|carry|go) on|pick up|assigned|your task"
    r"|haz|termina|fais|implémente|mache?|erledige|сделай\w*|реализуй\w*|выполни\w*)\b"
    r"|做|实现|完成|开始|继续|修复|実装"
)
_ASK = r"\b(?:explain|describe|summari[sz]e|estimate|tell me|show me|look at)\b|解释"
_VERB = f"(?i)(?P<check>{_CHECK})|(?P<ask>{_ASK})|(?P<work>{_WORK})"
_QUESTION = r"(?i)\W*(?:what|why|how|who|when|where|which|is|are|was|did|does|has|should|do (?:we|you|i))\b"
_WH_QUESTION = r"(?i)\W*(?:what|why|how|where|which)\b(?!.*\bplease\b)"
_REQUEST = r"(?i)\b(?:(?:can|could|would|will) you|please|puedes|peux-tu|kannst du)\b|请"
_SENTENCE_END = r"[.!?;](?=\s|$)|[\n。？！；]"
_JOINT = r"(?i),|\b(?:and|then|but)\b"
_HEADLINE = r"(?i)[\W\d_]*(?:(?:now|next|ok|please|then)\W+)*(?:" + _NAMED + r")*\W*"
_STATEMENT = r"(?i)\W{0,3}(?:is(?! yours| next)|was|has|had|looks|seems|says|took|broke|failed)\b"


class Mention(NamedTuple):
    task: Task
    purpose: Purpose


def mentions(text: str, plan: Plan) -> Iterator[Mention]:
    """The surest first. "Python 3.1" and "1.5 s" name no task."""
    text, left = text[:MAX_SCANNED_CHARS], _MAX_MENTIONS
    for lead in (_NAMED, _INTRODUCED, "") if any(map(str.isdigit, text)) else ():
        for match in re.finditer(lead + _ID, text, re.IGNORECASE | re.MULTILINE):
            name = match[1]
            plausible = (
                lead == _NAMED
                or (lead == _INTRODUCED and not name.isdigit() and not _UNIT.match(text, match.end()))
                or re.fullmatch(r"[A-Z]+-?\d{2,}", name)
            )
            if plausible and (task := plan.find(name)) and (purpose := _purpose(text, match, task)):
                yield Mention(task, purpose)
                if not (left := left - 1):
                    return


def task_named_in(text: str, plan: Plan) -> Task | None:
    """The first unfinished one."""
    return next((one.task for one in mentions(text, plan) if is_unfinished(one.task)), None)


def purpose_in_words(text: str, task: Task) -> Purpose:
    """Of a text that names the task without its id."""
    opening = text[:_CLAUSE_CHARS].replace(task.text, "")
    if re.match(_QUESTION, opening):
        return "ask"
    return _first_verb(opening) or "mention"


def is_put_off(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 60) : start], text[end : end + 60]
    return bool(re.search(_PUT_OFF_BEFORE, before) or re.match(_PUT_OFF_AFTER, after))


def absent_id(text: str, plan: Plan) -> str | None:
    """The id that the text is or opens with, where it looks like the plan's own and the plan lacks it."""
    named = re.match(rf"\s*(?:{_NAMED}|#)?{_ID}\s*(?:$|[:：.]|[-\u2013\u2014]\s)", text, re.IGNORECASE)
    if not named or plan.find(named[1]):
        return None
    return named[1] if _shape(named[1]) in {_shape(task.id) for task in plan.tasks if task.id} else None


def _shape(task_id: str) -> str:
    return re.sub(r"\d+[a-z]?", "0", task_id.casefold())


def _purpose(text: str, match: re.Match[str], task: Task) -> Purpose | None:
    start, end = match.span(1)
    before = text[max(0, start - _CLAUSE_CHARS) : start]
    # The task's own words, such as "Test the parser", ask for nothing.
    after = text[end : end + _CLAUSE_CHARS + len(task.text)].replace(task.text, "")
    if is_put_off(text, start, end):
        # "1.1 is done, review it"
        return "check" if re.match(_PUT_OFF_AFTER, after) and _first_verb(after) == "check" else None
    opening = re.split(_SENTENCE_END, before)[-1]
    stop = re.search(_SENTENCE_END, after)
    is_question = (stop and stop[0] in "?？") or re.match(_QUESTION, opening)
    if is_question and (re.match(_WH_QUESTION, opening) or not re.search(_REQUEST, opening)):
        return "ask"
    if purpose := _by_verb(opening):
        return purpose
    rest = after[: stop.start()] if stop else after
    is_headline = re.fullmatch(_HEADLINE, opening) and not re.match(_STATEMENT, rest)
    # "Review this:" above, or "is ready for review" after, says what a bare name is for.
    if _first_verb(before) == "check" or _first_verb(rest[:40]) == "check":
        return "check"
    if is_headline or (not re.match(_STATEMENT, rest) and _first_verb(rest[:40]) == "work"):
        return "work"
    return "mention"


def _by_verb(opening: str) -> Purpose | None:
    """The nearest clause that has a verb decides, but "implement and test 1.2" gives the work."""
    clauses = re.split(_JOINT, opening)
    if (
        len(clauses) > 1
        and re.search(rf"(?i)(?:{_WORK})\s*$", clauses[-2])
        and _first_verb(clauses[-1]) != "ask"
    ):
        return "work"
    return next(filter(None, map(_first_verb, reversed(clauses))), None)


def _first_verb(clause: str) -> Purpose | None:
    verb = re.search(_VERB, clause)
    return None if verb is None else "check" if verb["check"] else "ask" if verb["ask"] else "work"
