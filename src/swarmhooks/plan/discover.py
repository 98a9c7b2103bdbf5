"""Finding a project's plans, and choosing among those of several tools."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from swarmhooks.errors import SwarmError
from swarmhooks.plan.candidate import Candidate, candidate
from swarmhooks.plan.choose import Chooser, Pick, last_worked_on
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.names import is_template
from swarmhooks.plan.reader import Reader, Why
from swarmhooks.plan.readers import FORMATS, Format, Tier, format_of
from swarmhooks.plan.recency import UNCOMMITTED, recency

_ANYONES = "docs/plans/"
"""Some tools write here, and so do people. A file that cannot be read need not be a plan."""


class Group(NamedTuple):
    """Plans that one rule chooses among."""

    reader: Reader
    tier: Tier
    paths: list[str]


class _Finalist(NamedTuple):
    pick: Pick
    tier: Tier
    plan: Candidate


def groups(folder: Folder, pattern: str | None) -> Iterator[Group]:
    """The plans that a glob matches or, without one, those in every known place."""
    if pattern is not None:
        matches = [path for path in folder.glob(pattern) if not is_template(path)]
        if matches:
            reader = format_of(matches).reader
            yield Group(reader, Tier.TOOL, reader.find(matches, folder) or matches)
        return
    seen: set[str] = set()
    for known in FORMATS:
        matches = [path for path in _matches(folder, known) if path not in seen]
        found = known.reader.find(matches, folder) if matches else []
        paths = [path for path in found if path not in seen and not is_template(path)]
        seen.update(paths)
        if known.names:
            yield from (Group(known.reader, known.tier, [path]) for path in paths)
        elif paths:
            yield Group(known.reader, known.tier, paths)


def choose(folder: Folder, pattern: str | None, env: Mapping[str, str]) -> Pick | None:
    finalists = []
    for group in groups(folder, pattern):
        found = Chooser(group.reader, group.paths, folder).choose(env)
        if pattern is not None or (found and found.why in (Why.VARIABLE, Why.BRANCH)):
            return found
        if found and (finalist := _finalist(folder, found, group.tier)):
            finalists.append(finalist)
    if len(finalists) < 2:
        return finalists[0].pick if finalists else None
    return _across_tools(folder, finalists)


def _matches(folder: Folder, known: Format) -> list[str]:
    found: list[str] = []
    for place in known.places:
        try:
            found += folder.glob(place)
        except SwarmError:
            if not place.startswith("*/"):  # A project may be too wide to search. A tool's folder may not.
                raise
    named = (path for path in found if not known.names or path.rpartition("/")[2].lower() in known.names)
    return list(dict.fromkeys(named))


def _finalist(folder: Folder, found: Pick, tier: Tier) -> _Finalist | None:
    plan = candidate(folder, found.paths[0])
    if found.why is Why.POINTER and not plan.has_tasks:
        return _Finalist(found, tier, plan._replace(unfinished=True))  # Its tasks are being written.
    if plan.problem and (tier is not Tier.TOOL or plan.path.startswith(_ANYONES)):
        return None
    if not (plan.tool or plan.problem):
        tier = max(tier, Tier.OTHER if tier is Tier.TOOL else tier)
    return _Finalist(found, tier, plan) if plan.has_tasks or tier <= Tier.NAMED else None


def _across_tools(folder: Folder, finalists: list[_Finalist]) -> Pick:
    """Unfinished plans come first unless they are leftovers, and a tool's before a loose checklist."""
    finished = [one for one in finalists if one.plan.is_finished]
    unfinished = [one for one in finalists if one.plan.unfinished]
    live = [one for one in unfinished if not any(_leaves_over(folder, done, one) for done in finished)]
    pool = live or finished or finalists
    best = [one for one in pool if one.tier == min(other.tier for other in pool)]
    for telling in (lambda one: one.plan.shows_progress, lambda one: one.plan.begun):
        best = list(filter(telling, best)) or best
    latest = last_worked_on(folder, [one.plan for one in best])
    best = [one for one in best if one.plan in latest]
    best = [one for one in best if one.pick.why is Why.POINTER] or best
    if len(best) > 1 and live and best[0].tier is Tier.TOOL:
        return Pick(tuple(path for one in best for path in one.pick.paths), Why.UNDECIDED)
    found = best[0].pick
    return found._replace(why=Why.USUAL if live else Why.FINISHED) if found.why is Why.ONLY else found


def _leaves_over(folder: Folder, done: _Finalist, other: _Finalist) -> bool:
    """Whether `other` was last worked on before a plan of at least its standing was finished."""
    if done.tier > other.tier:
        return False
    ranks = recency(folder, [done.plan.path, *other.pick.paths])
    own = max(ranks[path] for path in other.pick.paths)
    if own == ranks[done.plan.path] == UNCOMMITTED and done.tier < other.tier:
        return folder.saved_at(done.plan.path) > folder.saved_at(other.plan.path)
    return ranks[done.plan.path] > own
