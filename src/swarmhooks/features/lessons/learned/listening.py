"""Keeps the standing rules that a person types."""

from __future__ import annotations

from swarmhooks.core.scope import Scope
from swarmhooks.core.work.typed import typed_words
from swarmhooks.events import Event, Outcome
from swarmhooks.features.lessons.learned import book, seals, telling
from swarmhooks.features.lessons.learned.bans import bans_in
from swarmhooks.features.lessons.learned.relayed import was_relayed
from swarmhooks.features.lessons.learned.rules import rules_in

_SHORTEST_LESSON = 15


def listen(event: Event, scope: Scope) -> Outcome | None:
    # A program gave this agent its task, and so its prompts too.
    said = [] if event.task else rules_in(typed_words(event, scope))
    notices = [_keep(rule, event, scope) for rule in said if not was_relayed(scope, rule)]
    return Outcome(notices=list(filter(None, notices))) if notices else None


def _keep(rule: str, event: Event, scope: Scope) -> str | None:
    if len(rule) < _SHORTEST_LESSON:
        rule = scope.say("lessons.short_rule", rule=rule).strip()
    project, lesson = scope.project, book.screened(rule, "rule")
    known = next((one for one in book.read(project) if one.id == lesson.id and not one.reason), None)
    if known and seals.is_sealed(project, event.env, known.text):
        return None
    if not lesson.reason:
        seals.seal(project, event.env, lesson.text, forbids=bool(bans_in(lesson.text)))
    return telling.learn(lesson, scope)
