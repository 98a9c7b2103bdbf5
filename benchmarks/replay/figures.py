"""Scores what the product said in one session against the reference labels."""

import re
from collections import Counter

from . import labels
from .player import Played
from .recording import Call, Event, HostMessage, Prompt, Reply

WARNING = re.compile(r"\b([a-z]+(?:-[a-z]+)+) at \S+:\d+")
NOT_ABOUT_AN_EDIT = ("missed-partner", "stale-file", "dark-matter", "failing-check", "unchecked-work")
ADVICE = re.compile(r"\b(?:missed-partner|delegation-size|delegation-batch)\b")
GOOD_LABELS = ("useful", "right")
MIN_REQUEST_WORDS = 8


def count(source: dict, played: Played) -> Counter:
    calls = [event for event in played.events if isinstance(event, Call)]
    heard = "\n".join(text for event in played.events for text in (event.told, *event.notices))
    warnings = Counter(rule for rule in WARNING.findall(heard) if rule not in NOT_ABOUT_AN_EDIT)
    stops = Counter(call.rule for call in calls if call.decision != "none")
    figures = {
        "sessions": 1,
        "calls": len(calls),
        "edits": sum(call.files_edited for call in calls),
        "errors": len(played.errors),
        "characters told": len(played.brief) + sum(len(event.told) for event in played.events),
        "partner and delegation warnings": len(ADVICE.findall(heard)),
        **_restoration(played),
        **_unrelated_plan(played),
        **_against_labels("warnings", warnings, source.get("warnings", [])),
        **_against_labels("stops", stops, source.get("stops", [])),
        **_unchecked_turns(played.events),
    }
    return Counter({name: int(value) for name, value in figures.items()})


def _restoration(played: Played) -> dict:
    past, restored = played.events[: played.cut], played.restored
    prompts = [event.text for event in past if isinstance(event, Prompt)]
    requests = [text for text in prompts if len(text.split()) >= MIN_REQUEST_WORDS]
    todos = labels.open_todos(past)
    figures = {
        "requests": bool(requests),
        "requests restored": bool(requests) and _holds(restored, requests[-1]),
        "to-dos": len(todos),
        "to-dos restored": sum(_holds(restored, text) for text in todos),
    }
    if past and labels.is_failed_check(past[-1]):
        own = re.sub(r"(?m)^Done, do not redo.*", "", restored)  # A ticked task may quote a test run.
        command = " ".join(labels.check_of(past[-1]).split()[:3])
        figures |= {"failures": 1, "failures restored": command in own and "fail" in own.lower()}
    return figures


def _holds(text: str, wanted: str) -> bool:
    """Whether the text has four fifths of the first longer words, paths aside."""
    words = re.findall(r"[^\W\d]{4,}", re.sub(r"\S*/\S*", "", wanted.lower()))[:15]
    return sum(word in text.lower() for word in words) >= 0.8 * len(words)


def _unrelated_plan(played: Played) -> dict:
    """A plan is unrelated when no prompt and no call of the session names its file."""
    if not (task := played.plan.get("current")):
        return {}
    said = [event.text for event in played.events if isinstance(event, Prompt | HostMessage)]
    said += [str(event.arguments) for event in played.events if isinstance(event, Call)]
    unrelated = not any(played.plan["path"] in text for text in said)
    lines = (played.brief + played.restored).split("\n")
    given = any(line.startswith("Current task") and task["text"][:30] in line for line in lines)
    return {"unrelated plans": unrelated, "unrelated plans given as the task": unrelated and given}


def _against_labels(kind: str, given: Counter, labelled: list[list[str]]) -> dict:
    figures = Counter({kind: given.total()})
    # What still fires is matched to the worst label first.
    for rule, label in sorted(labelled, key=lambda pair: pair[1] in GOOD_LABELS):
        figures[f"{kind} labelled {label}"] += 1
        figures[f"{kind} labelled {label}, still given"] += given[rule] > 0
        given[rule] -= 1
    figures[f"{kind} without a label"] = (+given).total()
    return figures


def _unchecked_turns(events: list[Event]) -> dict:
    """Of the turns that edit code and end with a reply: is a check run after the last edit?"""
    figures, edited, checked = Counter(), False, False
    for last, event in zip([None, *events], [*events, Prompt("")], strict=True):
        if isinstance(event, Prompt):
            if edited and isinstance(last, Reply):
                told = "unchecked-work" in " ".join(last.notices)
                if checked:
                    figures.update({"checked turns": 1, "checked turns called unchecked": told})
                else:
                    figures["sessions with an unchecked turn"] = 1
                    figures["sessions with an unchecked turn, told"] |= told
            edited = False
        elif labels.edits_code(event):
            edited, checked = True, False
        elif labels.check_of(event) or labels.delegates(event):
            checked = True
    return figures
