"""Backlog.md: a folder with a file for each task. The plan's path is that folder."""

import math
import re
from contextlib import suppress

from swarmhooks.errors import SwarmError
from swarmhooks.plan.data import Record, front_matter, number, numbers_in, read_yaml, texts, words
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.listing import Listing, details, status_of
from swarmhooks.plan.model import Plan, Status, Task, check_count
from swarmhooks.plan.reader import Reader, Rule

_PRIORITIES = {"critical": 0, "high": 1, "medium": 2, "low": 3}
_LATER = ("draft", "idea", "ideas", "icebox", "someday")
_CRITERION = re.compile(r"^[-*] \[.\] (?:#\d+ )?(.+)", re.MULTILINE)
_COMMENT = re.compile(r"<!--[^<>]*-->")


class Backlog(Reader):
    rule = Rule.COPIES

    def find(self, matches: list[str], folder: Folder) -> list[str]:
        return list(dict.fromkeys(path.rpartition("/")[0] for path in matches))

    def read(self, path: str, folder: Folder) -> Plan | None:
        if path.endswith(".md"):
            return None
        files = folder.glob(f"{path}/*.md")
        check_count(path, len(files))
        cards, problems = {}, []
        for file in files:
            try:
                cards[file] = folder.ask(_card, file)
            except SwarmError as error:
                problems.append(str(error))
        cards = {file: card for file, card in cards.items() if card.get("id")}
        own = _own_states(path, folder)
        states = {file: status_of(card.get("status"), own) for file, card in cards.items()}
        left = {
            _short(cards[file]["id"]): file
            for file in cards
            if states[file] not in (Status.DONE, Status.SKIPPED)
        }
        listing = Listing(path)
        for file in sorted(cards, key=numbers_in):
            needed = (left.get(_short(name), file) for name in texts(cards[file].get("dependencies")))
            waits_on = [words(cards[other]["id"]) for other in needed if other != file]
            listing.add(_task(file, cards[file], states[file]), _rank(cards[file], states[file]), waits_on)
        return listing.plan(problem=next(iter(problems), None))


def _card(folder: Folder, path: str) -> Record:
    text = folder.text(path) or ""
    criteria = _CRITERION.findall(_section(text, "acceptance criteria"))
    body = {"description": _section(text, "description"), "acceptance": "; ".join(criteria)}
    return (front_matter(text, path) or {}) | body


def _section(text: str, title: str) -> str:
    found = re.search(rf"^## {title}.*\n((?:(?!## ).*\n?){{0,60}})", text, re.MULTILINE | re.IGNORECASE)
    return _COMMENT.sub("", found[1]).strip() if found else ""


def _own_states(path: str, folder: Folder) -> dict[str, Status]:
    """A board's last column is done, and those after the one in progress are under way too."""
    config, columns = f"{path.rpartition('/')[0]}/config.yml", []
    with suppress(SwarmError):
        columns = [
            name.lower() for name in texts(read_yaml(folder.text(config) or "", config).get("statuses"))
        ]
    known = [status_of(name, {}) for name in columns]
    end = known.index(Status.DONE) if Status.DONE in known else len(columns) - 1
    start = known.index(Status.IN_PROGRESS) if Status.IN_PROGRESS in known else min(1, end)
    own = dict.fromkeys(("review", "in review"), Status.IN_PROGRESS) | {"archived": Status.SKIPPED}
    for place, name in enumerate(columns):
        if place and known[place] is Status.PENDING and status_of(name, {}, Status.DONE) is Status.DONE:
            own[name] = (
                Status.DONE if place >= end else Status.IN_PROGRESS if place >= start else Status.PENDING
            )
    return own


def _task(path: str, card: Record, status: Status) -> Task:
    return Task(
        words(card["id"]),
        words(card.get("title")) or path.rpartition("/")[2].removesuffix(".md"),
        1,
        status,
        optional=words(card.get("status")).lower() in _LATER,
        details=details(card["description"]),
        acceptance="".join(details(card["acceptance"])) or None,
        depends=tuple(texts(card.get("dependencies"))),
        priority=words(card.get("priority")).lower() or None,
        path=path,
    )


def _rank(card: Record, status: Status) -> tuple[object, ...]:
    is_elsewhere = status_of(card.get("status"), {}) is not Status.IN_PROGRESS
    priority = _PRIORITIES.get(words(card.get("priority")).lower(), len(_PRIORITIES))
    board = (number(card.get("ordinal"), math.inf), priority, numbers_in(words(card["id"])))
    return (status is not Status.IN_PROGRESS, is_elsewhere, *board)


def _short(name: object) -> object:
    """TASK-013, task-13 and 13 are one task."""
    return numbers_in(words(name)) or words(name).casefold()


READER = Backlog()
