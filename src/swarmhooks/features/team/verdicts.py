"""A reviewer's or tester's verdict on a task goes to its holder and to the lead."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from swarmhooks.core.delivery import window
from swarmhooks.core.roles import LEAD
from swarmhooks.core.scope import Scope
from swarmhooks.core.team import ticks
from swarmhooks.core.team.store import Post, storable
from swarmhooks.core.work import holding
from swarmhooks.core.work.assignment import latest_worked_on, task_for
from swarmhooks.core.work.doings import checks_work, quotable
from swarmhooks.core.work.stake import STAKE
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.text.keys import key_of

if TYPE_CHECKING:
    from swarmhooks.plan import Task

VERDICT = "verdict"
RECENT_SECONDS = 4 * 3600
_MAX_FOR_LEAD = 8
_MAX_TASKS = 20
_READ_CHARS = 20_000
_PRIORITY = 92
_REJECTS = (
    r"(?:not|can['’]?t|cannot)(?: be| yet)? approv(?:ed?|ing)|reject(?:ed|ing)?|changes[ _]requested"
    r"|needs?[ _](?:revision|changes|work|fixes)|request(?:ing)?[ _]changes|fail(?:ed)?"
)
_APPROVES = r"approved?|accepted|lgtm|looks good to me|pass(?:ed)?"
_WORD = rf"(?:(?P<rejected>{_REJECTS})|(?P<approved>{_APPROVES}))\b"
_SUBJECT = r"[^\w\n]{0,8}(?:I |(?:\d+ )?tests? )?(?:(?:task )?[A-Z]{0,5}-?\d[\d.]*[^\w\n]{1,5}(?:is )?)?"
_ALONE = r"(?=[^\w\n]{0,3}$|[*_]*[.:,!]| [-\u2013\u2014(]| (?:task|this|because)\b)"
# A verdict is labelled, or opens the text, or is shouted. In "the input is rejected" the word is none.
_CLEAR_FORMS = (
    rf"(?i)\b(?:verdict|decision|recommendation)[\W_]{{1,8}}{_WORD}",
    rf"(?im)\A\s*{_SUBJECT}(?!fail|pass){_WORD}{_ALONE}",
    rf"\b(?!FAIL|PASS)(?<!be )(?=[A-Z]{{3}})(?i:{_WORD})",
)
# These may each speak of one part, such as the linter's result, so one that fails decides.
_PARTIAL_FORMS = (
    rf"(?i)\b(?:result|status|outcome)[\W_]{{1,8}}{_WORD}",
    rf"(?im)(?:^|[.!] ){_SUBJECT}{_WORD}{_ALONE}",
)


def run(event: Event, scope: Scope) -> Outcome | None:
    if not (scope.briefing or window.carries_updates(event)) or not scope.project.team.latest(VERDICT):
        return None
    candidates = []
    for post in _for_agent(scope):
        version = key_of(post.number)
        probe = Candidate(VERDICT, "", key=post.key, version=version)
        if scope.briefing or not scope.session.knows(probe):
            text, short = (
                scope.say("claims.verdict", verdict=post.body, short=short) for short in (False, True)
            )
            candidates.append(Candidate(VERDICT, text, (short,), _PRIORITY, key=post.key, version=version))
    return Outcome(candidates=candidates) if candidates else None


def result_of(text: str) -> str:
    """ "approved", "rejected", or nothing where the text comes to no verdict."""
    return _verdict_in(text)[0]


def post_own_verdict(event: Event, scope: Scope) -> bool:
    """Whether the agent's words were about a task."""
    session, stake = scope.session, scope.session.state[STAKE]
    is_reviewing = stake.stage == "checks"
    has_result = bool((is_reviewing or checks_work(session.role)) and result_of(event.text))
    is_last_word = event.parts.get("model_response", {}).get("finishReason", "stop") == "stop"
    if not (has_result or (checks_work(session.role) and is_last_word)) or scope.plan is None:
        return False
    task = scope.plan.find(stake.task) if is_reviewing else None
    role = session.role if checks_work(session.role) else "reviewer"
    return _post_all(scope, role, event.text, task, is_named=not stake.loose)


def post_delegated_verdict(scope: Scope, role: str, prompt: str, result: str) -> bool:
    named = task_for(prompt, role, scope)
    return _post_all(scope, role, result, named and named.task, is_named=True)


def _post_all(scope: Scope, role: str, text: str, task: Task | None, *, is_named: bool) -> bool:
    """One text may judge several tasks, a line each."""
    lines = (line for line in text[:_READ_CHARS].splitlines() if result_of(line))
    by_line = {named.task: line for line in lines if (named := task_for(line, role, scope))}
    if len(by_line) > 1:
        for one, line in list(by_line.items())[:_MAX_TASKS]:
            _post(scope, role, line, one, is_sure=True)
        return True
    if not (task and is_named):
        own = next(iter(by_line), None) or (found.task if (found := task_for(text, role, scope)) else None)
        task, is_named = (own, True) if own else (task or latest_worked_on(scope), False)
    if task:
        _post(scope, role, text, task, is_sure=is_named)
    return task is not None


def _post(scope: Scope, role: str, text: str, task: Task, *, is_sure: bool) -> None:
    project, plan = scope.project, scope.plan
    team, key = project.team, f"{task.key} {role}"
    result, at = _verdict_in(text)
    known, claim = team.find(VERDICT, key), team.claims().get(task.key)
    # A long review often ends with its verdict, and a quotation is cut short.
    said = quotable(text[text.rfind("\n", 0, at) + 1 :] + "\n" + text[:at] if at > 400 else text)
    is_current = known is not None and not (claim and claim.state != "released" and claim.at > known.at)
    if known and is_current and (known.body["said"] == said or (known.body["result"] and not result)):
        return
    body = {"key": task.key, "task": task.id or quotable(task.text, 80), "role": role, "result": result}
    who = {
        "by": storable(scope.session.id),
        "holder": claim.holder if claim else "",
        "round": claim and claim.at,
    }
    team.post(VERDICT, key, body | who | {"said": said})
    with holding.reporting(scope):
        is_done = task.status == "done" or (claim is not None and claim.state == "done")
        if result == "rejected" and is_done and is_sure:
            ticks.reopen(project, task.key, "rejected")
        elif result == "approved" and known and known.body["result"] == "rejected" and plan and claim:
            # It was mended under a box that stayed ticked, which no agent can tick again.
            holder = team.agent(claim.holder)
            if holder and task.status == "done" and ticks.why_reopened(project, claim) == "rejected":
                ticks.record_tick(project, plan, task, holder, held=False)


def _for_agent(scope: Scope) -> Iterator[Post]:
    team, session = scope.project.team, scope.session
    stake, me, oldest = session.state[STAKE], storable(session.id), team.now() - RECENT_SECONDS
    posts = [post for post in team.posts(VERDICT) if post.body["by"] != me or scope.briefing]
    # An agent that does one task is nobody's lead, whatever its role is called.
    leads = session.role == LEAD and (stake.loose or stake.stage in ("", "lent"))
    for_lead = [post for post in posts if post.at > oldest][-_MAX_FOR_LEAD:] if leads else []
    for post in posts:
        is_own = stake.task == post.body["key"] and stake.stage not in ("", "lost")
        if is_own or post in for_lead or (post.body["holder"] == me and post.at > oldest):
            yield post


def _verdict_in(text: str) -> tuple[str, int]:
    """The last of the clearest kind, and where it stands."""
    text = text if len(text) <= _READ_CHARS else text[: _READ_CHARS // 2] + text[-_READ_CHARS // 2 :]
    for form in _CLEAR_FORMS:
        if found := list(re.finditer(form, text)):
            return ("rejected" if found[-1]["rejected"] else "approved"), found[-1].start()
    parts = [found for form in _PARTIAL_FORMS for found in re.finditer(form, text)]
    worst = max(parts, key=lambda one: (bool(one["rejected"]), one.start()), default=None)
    return ("rejected" if worst["rejected"] else "approved", worst.start()) if worst else ("", 0)
