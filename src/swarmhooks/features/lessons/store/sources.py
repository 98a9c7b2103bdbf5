"""Reads lessons and retractions out of the plan, the notes and retrospectives."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from swarmhooks.core.notes import LESSONS, RETRACTION, lesson_blocks
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.plan import Plan
from swarmhooks.text.markdown import Block, entries, plain, read_blocks, unwrap

_HINT = re.compile(r"learn|lesson|aprendid|apprises|gelernte|уроки|教训|教訓|교훈|retract|bad rule")
_CONFLICT_MARKER = re.compile(r"^(?:[<>|]{7}(?: .*)?|={7})$", re.MULTILINE)
_PHASE = re.compile(r"(?:\b(?:phase|wave|sprint|fase)|阶段|フェーズ)\s*(\d{1,6})", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"\W*(?:(?:none|nothing|no lessons?)(?: \w+){0,3}|n/a|tbd|todo|to be \w+(?: \w+){0,4})?\W*"
    r"|\[[^]]*\]|<[^>]*>|~~.*~~",
    re.IGNORECASE,
)
_LEANS = (
    r"(?:its?|this|that|these|they|otherwise|because|so|and|but|or|except|unless|also|see|e\.g|why|fix|reason"
    r"|cause|example)\b"
)


class Sighting(NamedTuple):
    """One place where a lesson, or a retraction, was written down."""

    text: str
    source: str
    phase: int
    mark: str = ""
    """Stands for the bullet, so that one left in its file never counts twice. Empty for the command line."""
    retracts: bool = False


class Written(NamedTuple):
    text: str
    line: int | None
    phase: int | None


def parse_markdown(text: str) -> tuple[Written, ...]:
    # Most plans have no such section, and then need no second parse.
    hinted = (line for line in text.lower().split("\n") if _HINT.search(line))
    if not any(LESSONS.search(plain(line.strip("#* "))) or RETRACTION.search(line) for line in hinted):
        return ()
    blocks = read_blocks(_CONFLICT_MARKER.sub("", text) if "<<<<<<<" in text else text, "the file")
    phases = dict(_phases_by_line(blocks))
    inside = [block for block in lesson_blocks(blocks) if block.kind != "row"]
    # An agent that appends a retraction to the file does not mind which section it lands in.
    lines = {block.line for block in inside}
    strays = [
        block._replace(level=0)
        for block in blocks
        if block.kind == "item" and block.line not in lines and RETRACTION.match(block.text)
    ]
    bullets = entries(_ungrouped(inside)) + entries(strays)
    return tuple(Written(bullet.text, bullet.line, phases.get(bullet.line)) for bullet in bullets)


def parse_retrospective(text: str) -> tuple[Written, ...]:
    if '"lessons_learned"' not in text:
        return ()
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise SwarmError("is not valid JSON, so its lessons were not stored") from None
    parts = [document, *_list(document, "entries")]
    return tuple(
        Written(lesson, None, phase if type(phase := part.get("phase_number")) is int else None)
        for part in parts
        for lesson in _list(part, "lessons_learned")
        if isinstance(lesson, str)
    )


def parser_for(path: str) -> Callable[[str], tuple[Written, ...]]:
    return parse_retrospective if path.endswith(".json") else parse_markdown


def current_phase(plan: Plan | None) -> int:
    """The number of the phase being worked on, or of the last one when the plan is finished."""
    phases = plan.phases if plan else ()
    title = plan.current.phase if plan and plan.current else None
    position = next((index for index, phase in enumerate(phases) if phase.title == title), len(phases) - 1)
    if not phases:
        return 1
    number = phases[position].number
    return position + 1 if number is None else number


def project_name(project: Project, plan: Plan | None) -> str:
    return plan.title if plan and plan.title else project.root.name


def sightings(written: Iterable[Written], path: str, now_in: int) -> Iterator[Sighting]:
    repeats: Counter[str] = Counter()
    for text, line, phase in written:
        if _PLACEHOLDER.fullmatch(text[:200]):
            continue
        prefix = RETRACTION.match(text)
        # A retraction moved to another section, or copied to another file, is still the same one.
        place = " ".join(text.split()) if prefix else f"{path} {phase} {' '.join(text.split())}"
        repeats[place] += 1
        mark = hashlib.sha256(ascii(f"{repeats[place]} {place}").encode()).hexdigest()[:10]
        # A section at the end of a plan lies under its last phase, whether or not that has begun.
        phase = now_in if phase is None else min(phase, now_in) if line else phase
        source = f"{path}:{line}" if line else path
        yield Sighting(text[prefix.end() :] if prefix else text, source[-200:], phase, mark, bool(prefix))


def _list(part: Any, key: str) -> list[Any]:
    value = part.get(key) if isinstance(part, dict) else None
    return value if isinstance(value, list) else []


def _phases_by_line(blocks: list[Block]) -> Iterator[tuple[int, int]]:
    enclosing: dict[int, int] = {}
    for block in blocks:
        if block.kind == "heading":
            enclosing = {level: phase for level, phase in enclosing.items() if level < block.level}
            if named := _PHASE.search(block.text):
                enclosing[block.level] = int(named[1])
        elif enclosing:
            yield block.line, enclosing[max(enclosing)]


def _ungrouped(blocks: list[Block]) -> Iterator[Block]:
    """Sentences, retractions and bullets under a mere label stand alone; fragments join their parent."""
    lifted: list[int] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind != "item":
            yield block
            continue
        lifted = [level for level in lifted if level < block.level]
        text = unwrap(block.text)
        has_children = following is not None and following.kind == "item" and following.level > block.level
        stands_alone = block.level - 1 in lifted or RETRACTION.match(text) or _is_sentence(text)
        if has_children and following and _is_label(text, unwrap(following.text)):
            lifted.append(block.level)
        else:
            yield block._replace(level=0) if stands_alone else block


def _is_label(text: str, first_child: str) -> bool:
    """ "Database:" groups lessons, while "Before a release:" is the start of one."""
    label = plain(text)
    opens = re.match(
        r"(?:before|after|when|if|never|always|do not|don't|avoid|use|run)\b", label, re.IGNORECASE
    )
    return (
        not opens
        and not RETRACTION.match(text)
        and len(label) <= 30
        and len(label.split()) <= 3
        and len(first_child) >= 15
    )


def _is_sentence(text: str) -> bool:
    """One that needs nothing from the bullet above it."""
    text = plain(text)
    return len(text) >= 30 and not text[0].islower() and not re.match(_LEANS, text, re.IGNORECASE)
