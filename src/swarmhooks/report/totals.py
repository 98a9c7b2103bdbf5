"""What `status` needs of the log. Each file's sums are kept, so only lines added since are read."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from hashlib import blake2b
from typing import Any, NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.core.state import PROJECT, Key
from swarmhooks.features.evidence.reader import LogFile, log_folders, parse, snapshot
from swarmhooks.report.activity import MAX_TRACKED_AGENTS, MAX_WARNED, Activity
from swarmhooks.report.moments import Alert, Moment
from swarmhooks.report.open_warnings import OPEN_SECONDS
from swarmhooks.report.spending import Spending

_ANCHOR_BYTES = 256


class _Sums(NamedTuple):
    """Of one file, up to `offset`."""

    offset: int
    anchor: str
    spending: dict[str, Any]
    tokens: dict[str, int]
    warned: list[list[Any]]


# The log is redacted already.
_SUMS = Key("log-sums:", dict[str, list[Any]], PROJECT, __name__, masked=True)


@dataclass
class Totals:
    spending: Spending = field(default_factory=Spending)
    tokens: Counter[str] = field(default_factory=Counter)
    """By session."""
    warned: list[Moment] = field(default_factory=list)
    """The last day's, oldest first."""

    def add(self, spending: Spending, tokens: Mapping[str, int], warned: Iterable[Moment]) -> None:
        for name in (one.name for one in fields(Spending)):
            ours, theirs = getattr(self.spending, name), getattr(spending, name)
            setattr(self.spending, name, max(ours, theirs) if name == "largest" else ours + theirs)
        self.tokens.update(tokens)
        recent = (one for one in (*self.warned, *warned) if time.time() - one.at < OPEN_SECONDS)
        self.warned = sorted(recent, key=lambda one: one.at)[-MAX_WARNED:]


def totals_of(projects: Iterable[Project], env: Mapping[str, str]) -> Totals:
    totals = Totals()
    for project in projects:
        for folder in log_folders(project, env):
            key = _SUMS.of(folder)
            known, kept = project.shared[key], {}
            with snapshot(folder) as (_, files):
                for file in files:
                    name = _digest(next(file.lines(), b""))  # Rotation changes a file's own name.
                    sums = _caught_up(file, _Sums(*known[name]) if name in known else None)
                    kept[name] = list(sums)
                    _add(totals, sums)
            if kept != known:
                project.shared[key] = kept
    return totals


def _caught_up(file: LogFile, known: _Sums | None) -> _Sums:
    if known and known.anchor != _anchor(file, known.offset):
        known = None
    if known and known.offset == file.size:
        return known
    totals = Totals()
    if known:
        _add(totals, known)
    activity = Activity(filter(None, map(parse, _tellings(file.lines(known.offset if known else 0)))))
    totals.add(
        activity.spending, {name: one.tokens for name, one in activity.agents.items()}, activity.warned
    )
    tokens = dict(list(totals.tokens.items())[-MAX_TRACKED_AGENTS:])
    warned = [[one.at, one.session_id, list(map(list, one.alerts))] for one in totals.warned]
    return _Sums(file.size, _anchor(file, file.size), vars(totals.spending), tokens, warned)


def _tellings(lines: Iterable[bytes]) -> Iterable[bytes]:
    """The lines that count, found without parsing. Only the first format has a warning's text apart."""
    lacks_text = False
    for line in lines:
        if b'"injected"' in line:
            lacks_text = b'"rule"' in line
            yield line
        elif lacks_text and b'"ContextInject"' in line:
            yield line


def _add(totals: Totals, sums: _Sums) -> None:
    spent: dict[str, Any] = {
        name: Counter(value) if isinstance(value, dict) else value for name, value in sums.spending.items()
    }
    warned = (
        Moment("warning", "", alerts=[Alert(*alert) for alert in alerts], at=at, session_id=session_id)
        for at, session_id, alerts in sums.warned
    )
    totals.add(Spending(**spent), sums.tokens, warned)


def _anchor(file: LogFile, offset: int) -> str:
    """The end of a line holds the chain's hash, which stands for all before it."""
    file.stream.seek(max(offset - _ANCHOR_BYTES, 0))
    return _digest(file.stream.read(min(offset, _ANCHOR_BYTES)))


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()
