"""`swarmhooks coupling`: the files that change together."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from swarmhooks.core.cli import JsonOption, RootOption, any_project, print_json, require_project, show
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.coupling import mining
from swarmhooks.features.coupling.dark_matter import FILE_NAME, evidence, refresh_file, unresolved_items
from swarmhooks.features.coupling.history import NoHistory, Progress
from swarmhooks.features.coupling.partners import Partners
from swarmhooks.features.coupling.ranking import Partner
from swarmhooks.text.display import one_line

# Why a partner can outrank one that shared more commits, for each signal that tells partners apart.
_REASONS = {
    "it is more part of recent work": "recently lately active age",
    "its shared commits are smaller or by people": "usually nearly_always in_small_commits together",
    "it changes in the same sittings": "same_sitting",
    "it changes with this file's other partners": "partner_of_partner",
    "it changes less often without this file": "mutual busy",
    "more people change the two together": "authors",
    "it changes with similar files": "kin kin_when_thin",
    "it changes more often": "changes",
    "its name or place is closer": "same_subject_when_thin shared_words same_folder same_type",
    "it is a changelog": "changelog",
    "it is the lock file": "lock_file",
    "this file imports it": "imported_when_thin",
}

FilesArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="With none, refresh the hidden pairs in .swarm/dark-matter.md."),
]


def command(files: FilesArgument = None, root: RootOption = None, as_json: JsonOption = False) -> None:
    """Rank the files that change together with FILE, from git history."""
    if files:
        _rank(any_project(root), files, as_json)
    else:
        _refresh(require_project(root), as_json)


def mine_for_init(project: Project) -> None:
    """Set-up goes on whatever git says: the next session start tries again."""
    try:
        with _progress_bar() as progress:
            mining.refresh(project, progress, wait=0)
    except (NoHistory, mining.AlreadyMining):
        return
    except (SwarmError, OSError) as error:
        show(f"Git history was not mined: {one_line(str(error))}", error=True)


def _rank(project: Project, files: list[str], as_json: bool) -> None:
    paths = {file: _locate(project, file) for file in files}
    partners = _mined(project)
    ranked: dict[str, list[dict[str, Any]]] = {}
    for file, path in paths.items():
        found = _partners_of(project, partners, path) if partners else []
        ranked[file] = [_as_json(one, bool(partners and partners.hidden(path, one))) for one in found]
        if not as_json:
            _show_partners(file, found, ranked[file], _reasons(partners, path, found) if partners else [])
    if as_json:
        print_json(ranked)


def _partners_of(project: Project, partners: Partners, path: str) -> list[Partner]:
    if not partners.has_history(path):
        if os.path.isdir(project.worktree / path):
            raise SwarmError(f"{path} is a folder; name the files in it")
        show(f"{one_line(path)} has no history, so its partners are guesses from its name.", error=True)
    return partners.of(path)


def _refresh(project: Project, as_json: bool) -> None:
    partners = _mined(project)
    pairs = partners.hidden_pairs() if partners else []
    if partners:
        refresh_file(project, pairs)
    if as_json:
        by_file: dict[str, list[dict[str, Any]]] = {}
        for path, partner in pairs:
            by_file.setdefault(path, []).append(_as_json(partner, hidden=True))
        print_json(by_file)
        return
    for path, partner in sorted(pairs, key=lambda pair: -_share(pair[1])):
        show(one_line(f"{path} and {partner.path}: {evidence(partner)}"))
    show(f"Hidden pairs: {len(pairs)}. Unresolved in .swarm/{FILE_NAME}: {len(unresolved_items(project))}.")


def _mined(project: Project) -> Partners | None:
    try:
        with _progress_bar() as progress:
            index = mining.refresh(project, progress)
    except NoHistory as reason:
        show(f"No history to learn from: {one_line(str(reason))}.", error=True)
        return None
    if index.tip.shallow:
        show("This is a shallow clone; `git fetch --unshallow` would give more history.", error=True)
    return Partners(project.worktree, index)


def _locate(project: Project, file: str) -> str:
    """A relative FILE starts at the current folder or at the project's root, whichever has it."""
    readings = [path for path in (project.relative(Path.cwd() / file), project.relative(file)) if path]
    if not readings:
        raise SwarmError(f"{file} is not a file of the project in {project.worktree}")
    return next((path for path in readings if os.path.lexists(project.worktree / path)), readings[0])


def _as_json(partner: Partner, hidden: bool) -> dict[str, Any]:
    return {
        "path": partner.path,
        "confidence": round(partner.confidence, 3),
        "hidden": hidden,
        "warn": partner.warn,
        "together": partner.record.together,
        "commits": partner.record.commits,
    }


def _share(partner: Partner) -> float:
    return partner.record.together / (partner.record.commits or 1)


def _reasons(partners: Partners, path: str, found: list[Partner]) -> list[str]:
    """For each partner, why it stands above one with higher counts, if it does."""
    reasons = [""] * len(found)
    for place, partner in enumerate(found):
        if (rival := max(found[place:], key=_share)) is not partner:
            gains = partners.advantage(path, partner, rival)
            _, reason = max(
                (sum(gains[name] for name in names.split()), why) for why, names in _REASONS.items()
            )
            reasons[place] = f"; above {one_line(rival.path)} because {reason}"
    return reasons


def _show_partners(
    file: str, partners: list[Partner], records: list[dict[str, Any]], reasons: list[str]
) -> None:
    heading = "by the chance of changing with it next time" if partners else "no partners known"
    show(f"{one_line(file)}: {heading}")
    width = max((len(partner.path) for partner in partners), default=0)
    for partner, record, reason in zip(partners, records, reasons, strict=True):
        marks = "".join(f", {mark}" for mark in ("hidden", "warn") if record[mark])
        why = evidence(partner) if partner.record.together else "a guess from names and nearby files"
        show(f"  {partner.confidence:4.0%}  {one_line(partner.path):{width}}  {why}{marks}{reason}")


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Mining git history", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
