"""`doctor`'s check for paths that AGENTS.md and its like forbid editing, and that nothing enforces."""

import json
import re
from collections.abc import Iterator, Mapping

from swarmhooks.core.instructions import instructions
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.guard.settings import GUARD
from swarmhooks.setup.finding import Finding
from swarmhooks.text.globs import matches
from swarmhooks.text.markdown import read_blocks, unwrap

MAX_FINDINGS = 10
_MAX_SENTENCE = 500

_EDIT = r"(?:hand-edit|edit|modify|touch|change|alter|overwrite|write to|write into)"
_EDITED = r"(?:hand-edited|edited|modified|touched|changed|altered)"
_FORBIDS = rf"\b(?:never|do not|don['’]t|must not|should not)(?: ever| manually| directly)? {_EDIT}\b"
_BEFORE_PATHS = re.compile(rf"(?:^|[,:;(—–-] ?|\b(?:you|agents?|please|and|so) ){_FORBIDS}(?: or \w+)?", re.I)
_AFTER_PATHS = re.compile(
    rf"{_FORBIDS}(?: (?:it|them|these|those|this)(?: files?)?)?(?: (?:by hand|manually|directly))?\W*$"
    rf"|\b(?:must|should|may) (?:not|never) be (?:manually )?{_EDITED}\b"
    r"|\b(?:is|are) (?:read-only|off[ -]limits)\W*$",
    re.IGNORECASE,
)
# What follows these is the thing to edit instead, or a reason.
_CLAUSE_END = re.compile(
    r"[;—–]| - |\b(?:instead|use|run|edit|change|see|because|since|which|as|but|they|it|by|from|to)\b", re.I
)
# A guard rule would forbid more than such a sentence does.
_CONDITIONAL = re.compile(r"\b(?:when|while|if|during|until|before|after|except|existing|applied)\b", re.I)
_WHOLE_FILES = re.compile(r"(?i)\b(?:files?|anything|code|contents?|folders?|director(?:y|ies))\W+\w+\W*$")
_PART_OF = re.compile(r"(?i)\b(?:in|of|inside|within|under)\W*$")
_WORD = re.compile(r"[\w@*./-]+")


def unenforced(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    rules = [rule.glob for rule in project.config(env)[GUARD].paths if "write" in rule.deny]
    found: dict[str, str] = {}
    for name, loaded in instructions(project):
        try:
            blocks = read_blocks(loaded.text, name)
        except SwarmError:
            continue
        introduced = False
        for block in blocks:
            text = _unbold(block.text)
            if introduced and block.kind == "item":
                named = _WORD.findall(text)[:1]
            else:
                introduced = bool(
                    re.search(rf"(?i){_FORBIDS}(?: (?:these|the following)(?: \w+)?)?:?$", text)
                )
                named = [word for one in re.split(r"(?<=[.!?]) ", text) for word in _forbidden(one)]
            for glob in filter(None, (_glob(project, word) for word in named)):
                found.setdefault(glob, f"{name}:{block.line}")
    open_globs = [glob for glob in found if not any(matches(rule, _example(glob)) for rule in rules)]
    for glob in open_globs[:MAX_FINDINGS]:
        reason = json.dumps(f"{found[glob].rpartition(':')[0]} forbids editing it.", ensure_ascii=False)
        rule = f'[[guard.paths]]\nglob = "{glob}"\ndeny = ["write"]\nreason = {reason}'
        message = f"{found[glob]} forbids editing {glob.lstrip('/')}, and no guard rule enforces that."
        yield Finding("guard", "note", message, f"Add to .swarm/config.toml:\n{rule}")


def _unbold(text: str) -> str:
    return re.sub(r"(?<!/)\*\*(?!/)", "", unwrap(text))


def _forbidden(sentence: str) -> list[str]:
    """The words that may be the paths which the sentence forbids editing."""
    sentence = sentence[:_MAX_SENTENCE].lstrip("⚠️❌🚫>_* ")
    masked = re.sub(r"`[^`]*`|\S*[\w*][./][\w*/]\S*", lambda code: "0" * len(code[0]), sentence)
    if _CONDITIONAL.search(masked):
        return []
    if _AFTER_PATHS.search(masked):
        # Only the subject: "`dist/` is built from `src/`, never edit it".
        start, end = 0, re.search(r"\b(?:is|are|must|should|may|never|do|don)\b|[(:;—–]|$", masked, re.I)
        if not re.match(r"(?i)(?:the |all )?(?:(?:files?|everything) (?:in|under) )?0", masked):
            return []
    elif verb := _BEFORE_PATHS.search(masked):
        start, end = verb.end(), _CLAUSE_END.search(masked, verb.end())
        leading = masked[start:].partition("0")[0]
        if _PART_OF.search(leading) and leading.split()[1:] and not _WHOLE_FILES.search(leading):
            return []
    else:
        return []
    return _WORD.findall(sentence[start : end.start() if end else None])


def _glob(project: Project, word: str) -> str:
    """Only what looks like a path and is there, or is a pattern."""
    path = word.rstrip(".").removeprefix("./").lstrip("/")
    if not re.search(r"[./]", path) or not re.search(r"\w", path) or ".." in path:
        return ""
    if "*" in path:
        return path
    if (project.worktree / path[:255]).is_dir():
        return f"{path.rstrip('/')}/**"
    return (path if "/" in path else f"/{path}") if (project.worktree / path[:255]).is_file() else ""


def _example(glob: str) -> str:
    return re.sub(r"\*+", "x", glob).lstrip("/")
