"""The two kinds of host config: a JSON file that we share with the user, and a file that is all ours."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.hosts.launch import Commands, Reach, calls_us, in_any_release, is_ours
from swarmhooks.hosts.registry import load_adapter
from swarmhooks.hosts.wiring import MARKER, Launch, Wiring
from swarmhooks.setup.jsontext import JsonText, Location

Empties = Mapping[str, str]
"""The text of whatever was there but empty before we filled it. Removal puts that back instead of pruning."""

_COMMAND_KEYS = ("command", "commandWindows", "bash", "powershell")
_WHOLE_FILE = ""


@dataclass(frozen=True)
class OwnFile:
    wiring: Wiring
    render: Callable[[Launch], str]

    def add(self, reach: Reach, text: str | None) -> str:
        if text is not None and not self.holds_ours(text):
            raise SwarmError("it was not written by swarmhooks; rename it")
        wanted = self.render(Commands(self.wiring, reach))
        return text if text and text.lstrip("\ufeff").splitlines() == wanted.splitlines() else wanted

    def renew(self, reach: Reach, text: str) -> str:
        return text

    def remove(self, text: str, empties: Empties) -> str | None:
        return None

    def empties(self, text: str) -> Empties:
        return {}

    def holds_ours(self, text: str) -> bool:
        return MARKER in text.partition("\n")[0]

    def handlers(self, text: str) -> None:
        return None

    def wrapped(self, text: str) -> list[str]:
        return []

    def placed_handlers(self, text: str) -> dict[Location, Mapping[str, Any]]:
        return {}


@dataclass(frozen=True)
class HooksJson:
    """{"hooks": {event: [entry]}}, where an entry is a handler or a group, {"hooks": [handler]}."""

    wiring: Wiring

    def add(self, reach: Reach, text: str | None) -> str:
        document, wanted = self._parse(self.renew(reach, text or "")), self._wanted(reach)
        current = _current(document, wanted)
        covered = {*current, *self.wrapped(document.text)}
        for location in reversed(list(_ours(document))):
            if location not in current.values():
                document = _prune(document, location, {}, depth=1 + (location[1] in wanted))
        for key, value in {**self.wiring.required, "hooks": {}}.items():
            if key not in document.value:
                document = document.append((), value, key)
        for event in (event for event in wanted if event not in covered):
            if event in document.value["hooks"]:
                document = document.append(("hooks", event), wanted[event])
            else:
                document = document.append(("hooks",), [wanted[event]], event)
        return document.text

    def renew(self, reach: Reach, text: str) -> str:
        """Updates an earlier release's commands in place, as Codex ties its trust to a hook's place."""
        document, wanted, launch = self._parse(text), self._wanted(reach), Commands(self.wiring, reach)
        for at in [at for at in _ours(document) if at[1] in wanted]:
            old, new = document.at(at), _handlers(wanted[str(at[1])])[0][1]
            forms = map(in_any_release, (*launch.every_form(None), *launch.every_form(str(at[1]))))
            if not set(_effect(old)) <= set(forms):
                continue
            for key in (key for key in _COMMAND_KEYS if key in new):
                if key not in old:
                    document = document.append(at, new[key], key)
                elif in_any_release(old[key]) != in_any_release(new[key]):
                    document = document.replace((*at, key), json.dumps(new[key]))
        return document.text

    def remove(self, text: str, empties: Empties) -> str | None:
        document = self._parse(text)
        for location in reversed(list(_ours(document))):
            document = _prune(document, location, empties, depth=0)
        has_comments = "/" in document.text
        if document.value not in ({}, self.wiring.required) or (has_comments and _WHOLE_FILE not in empties):
            return document.text
        return empties.get(_WHOLE_FILE)

    def empties(self, text: str) -> Empties:
        document = self._parse(text)
        places: list[Location] = [("hooks",), *(("hooks", event) for event in document.at(("hooks",)) or {})]
        found = {_name(place): document.source(place) for place in places if document.at(place) in ({}, [])}
        return {_WHOLE_FILE: text} if document.value in ({}, self.wiring.required) else found

    def holds_ours(self, text: str) -> bool:
        return bool(self.handlers(text))

    def handlers(self, text: str) -> Mapping[str, Mapping[str, Any]]:
        return {str(place[0]): handler for place, handler in self.placed_handlers(text).items()}

    def wrapped(self, text: str) -> list[str]:
        """The events whose command is the user's own, around ours. Such a command is never changed or run."""
        document = self._parse(text)
        ours = set(_ours(document))
        return list(dict.fromkeys(str(at[1]) for at in _calling(document) if at not in ours))

    def placed_handlers(self, text: str) -> dict[Location, Mapping[str, Any]]:
        document = self._parse(text)
        return {location[1:]: document.at(location) for location in _calling(document)}

    def _wanted(self, reach: Reach) -> dict[str, dict[str, Any]]:
        events = load_adapter(self.wiring.host).CAPABILITIES.events
        return {event: self.wiring.entry(Commands(self.wiring, reach), event) for event in events}

    def _parse(self, text: str | None) -> JsonText:
        try:
            document = JsonText(
                text if text and text.strip("\ufeff \t\r\n") else "{}\n", comments=self.wiring.comments
            )
        except (ValueError, RecursionError) as error:
            raise SwarmError(f"it is not valid JSON ({error}); correct it") from None
        hooks = document.value.get("hooks", {}) if isinstance(document.value, dict) else None
        if not isinstance(hooks, dict):
            raise SwarmError('it must be a JSON object, and so must its "hooks"; correct it')
        return document


def format_of(wiring: Wiring) -> OwnFile | HooksJson:
    """Each of its methods raises SwarmError for a text that it must leave alone."""
    return OwnFile(wiring, wiring.own_file) if wiring.own_file else HooksJson(wiring)


def _name(location: Location) -> str:
    return ".".join(map(str, location))


def _commands(handler: Any) -> list[Any]:
    return [handler[key] for key in _COMMAND_KEYS if key in handler] if isinstance(handler, dict) else []


def _handlers(entry: Any) -> list[tuple[Location, Any]]:
    if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
        return [(("hooks", index), handler) for index, handler in enumerate(entry["hooks"])]
    return [((), entry)]


def _ours(document: JsonText) -> Iterator[Location]:
    commands = ((at, _commands(document.at(at))) for at in _calling(document))
    return (at for at, found in commands if all(is_ours(str(command)) for command in found))


def _calling(document: JsonText) -> Iterator[Location]:
    for event, entries in document.value.get("hooks", {}).items():
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            for below, handler in _handlers(entry):
                if any(isinstance(command, str) and calls_us(command) for command in _commands(handler)):
                    yield ("hooks", event, index, *below)


def _current(document: JsonText, wanted: Mapping[str, Any]) -> dict[str | int, Location]:
    """For each event, a handler with today's command. It stays, with any timeout that the user gave it."""
    for event in wanted:
        if not isinstance(document.value.get("hooks", {}).get(event, []), list):
            raise SwarmError(f"its hooks.{event} must be a list; correct it")
    commands: dict[str | int, Any] = {
        event: _effect(_handlers(entry)[0][1]) for event, entry in wanted.items()
    }
    return {at[1]: at for at in _ours(document) if _effect(document.at(at)) == commands.get(at[1])}


def _effect(handler: Any) -> list[str]:
    return [in_any_release(command) for command in _commands(handler)]


def _prune(document: JsonText, location: Location, empties: Empties, depth: int) -> JsonText:
    """Removes a handler, and each container below `depth` that this leaves empty."""
    while True:
        document, location = document.remove(location), location[:-1]
        if document.at(location) or len(location) <= depth:
            return document
        if _name(location) in empties:
            return document.replace(location, empties[_name(location)])
        if location[2:] and location[-1] == "hooks":
            location = location[:-1]  # A group without handlers goes whole, matcher and all.
        elif "/" in document.source(location):
            return document  # It holds the user's comment.
