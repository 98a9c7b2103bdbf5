"""Keeps the lessons' vectors up with the index, and sets the model up for `init` and `doctor`."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from swarmhooks.core.meaning import model
from swarmhooks.core.meaning.corpus import MAX_TEXTS, Corpus, corpus_of
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons.store.index import Index, open_index
from swarmhooks.setup.finding import Finding
from swarmhooks.system import forks

NO_MODEL = "none"
_AHEAD_SECONDS = 3.0
_FETCH = "Run `swarmhooks init`, or `swarmhooks init --model FOLDER` with a copy of the model."


def lesson_vectors(index: Index, wait: float = 0) -> Corpus | None:
    corpus = None if index.is_empty else corpus_of(index.project, "lessons")
    if corpus and index.complete:
        corpus.update(index.revision, lambda: _texts(index), wait=wait)
    return corpus


def load_ahead(project: Project, env: Mapping[str, str]) -> None:
    """What is wrong with the lesson files is for the first event to say."""
    with suppress(SwarmError, OSError):
        with forks.held_off():
            index = open_index(project, env, _AHEAD_SECONDS)
        lesson_vectors(index, _AHEAD_SECONDS)


def _texts(index: Index) -> dict[str, str]:
    searched = "number IN (SELECT rowid FROM search ORDER BY rowid DESC LIMIT ?)"
    return {lesson.id: lesson.text for lesson in index.lessons(searched, MAX_TEXTS)}


def set_up_model(named: str | None, env: Mapping[str, str]) -> Iterator[Finding]:
    """A folder that cannot be used is an error. A failed download is not, as words still work."""
    if named == NO_MODEL or not (named or model.has_extra()):
        return
    if named:
        model.take(Path(named).expanduser(), env)
        yield Finding("meaning", "ok", f"Lessons are also found by meaning, with the model from {named}.")
    elif not _works(env):
        try:
            model.fetch(env)
        except (SwarmError, OSError) as error:
            yield Finding("meaning", "warning", f"Lessons are found by their words alone: {error}.", _FETCH)
        else:
            yield Finding("meaning", "ok", f"Fetched {model.REPOSITORY}: lessons are also found by meaning.")


def check(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    if not model.has_extra() or (env.get("SWARMHOOKS_MODEL") == NO_MODEL and not model.installed(env)):
        return
    if not _works(env):
        message = "Lessons are found by their words alone, as the model is missing or damaged."
        yield Finding("meaning", "warning", message, _FETCH)
    elif env.get("SWARMHOOKS_NO_SERVICE"):
        yield Finding("meaning", "note", "Without the resident process, hooks find lessons by words alone.")
    else:
        yield Finding("meaning", "ok", "Lessons are also found by meaning.")


def _works(env: Mapping[str, str]) -> bool:
    try:
        return bool(model.installed(env) and model.open_installed(env))
    except SwarmError:
        return False
