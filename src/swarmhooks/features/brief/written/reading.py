"""Turns one file into notes that are short and safe to repeat."""

import re
from collections.abc import Iterator

from swarmhooks.core.notes import DECISIONS, lesson_blocks, notes_in, notes_under
from swarmhooks.features.brief.written.places import Source
from swarmhooks.features.brief.written.records import read_record
from swarmhooks.text.markdown import Block, plain, read_blocks, unwrap
from swarmhooks.text.screening import objection

MAX_LENGTH = 400
MAX_IN_FILE = 300
_SCREENED = 2000
_SHORTEST = 12

_FINDINGS = re.compile(
    r"^(?!.*\b(?:open|pending|review|audit)\b).*?"
    r"(?:\b(?:findings|discoveries|gotchas|pitfalls|hallazgos|descobertas|erkenntnisse)\b|发现|発見)",
    re.IGNORECASE,
)
_PATTERNS = re.compile(r"\b(?:codebase|established) patterns\b|\bpatterns established\b", re.IGNORECASE)
_ASIDE = re.compile(
    r"[\W\d]*(?:(?:entry )?(?:template|format)|how to use.*|usage|purpose|about|(?:table of )?contents|index"
    r"|context|original prompt|(?:key|related) files|files|resources|references|links|requirements"
    r"|(?:pending|open|rejected|superseded|deprecated|obsolete|archived?)"
    r"(?: (?:decision|question|lesson)s?)?)\W*",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[*_]{0,2}([^\W\d][\w ]{0,30}?)[*_]{0,2} ?[:：][*_]{0,2}\s*(.*)")
_POINTS = ("rule", "lesson", "learning", "takeaway", "prevention", "decision", "do instead", "规则", "教训")
_REMEDIES = ("fix", "solution", "correction", "resolution", "correct approach", "pattern")
_BOOKKEEPING = re.compile(
    r"\W*(?:date|status|author|tags?|(?:last )?updated|created|started|source)[*_ ]*[:：]", re.IGNORECASE
)
_ABOUT_THE_FILE = re.compile(r"(?i)\b(?:this (?:file|doc\w*|log)|lessons?|learnings|corrections|here)\b")
_DATE = re.compile(r"^\W*\d{4}-\d\d-\d\d[\s\])*:|—–-]*")
_UNFILLED = re.compile(
    r"[\W_]*(?:(?:none|nothing|empty)(?: (?:yet|so far|recorded|currently|for now)\b.*)?|todo|tbd"
    r"|no (?:\w+ ){0,4}(?:yet|so far)\b.*|no (?:lessons|decisions|findings|entries)\b.*"
    r"|(?:to be|will be) (?:added|filled|\w+ed)\b.*|add .{0,40} here\b.*"
    r"|.{0,40} (?:will be \w+ed|go(?:es)?) here\b.*|暂无.*)[\W_]*"
    r"|(?:[\w *]{0,30}:[* ]*)?(?:(?:\[[^\]]*\]|<[^>]*>|\{[^}]*\})[\s:;,.—–-]*)+|\[[ xX]\] .*|.*:\**",
    re.IGNORECASE,
)


def read_notes(source: Source, text: str) -> tuple[list[str], list[int]]:
    """The notes, oldest first, and the numbers of the records that this one supersedes."""
    blocks = read_blocks(text, source.path)
    supersedes: list[int] = []
    if source.form == "record":
        record = read_record(text, blocks)
        found, supersedes = ([record.text], record.supersedes) if record else ([], [])
    elif source.form == "research":
        found = [note for title, body in _sections(blocks) for note in _points(title, body, ("decision",))]
    elif source.form == "lessons" or "decision" in source.path.rpartition("/")[2].lower():
        found = list(_whole_file(blocks))
    else:
        found = _in_sections(blocks)
    notes = (note.strip()[:_SCREENED] for note in list(dict.fromkeys(found))[-MAX_IN_FILE:])
    return [_shortened(note) for note in notes if _says_something(note) and not objection(note)], supersedes


def _in_sections(blocks: list[Block]) -> list[str]:
    # A plan's own lessons go to the store, where they can be retracted.
    lessons = {block.line for block in lesson_blocks(blocks)}
    kept = [
        block for _, body in _sections(blocks, titles=True) for block in body if block.line not in lessons
    ]
    return [note for heading in (_PATTERNS, _FINDINGS, DECISIONS) for note in notes_under(kept, heading)]


def _sections(blocks: list[Block], *, titles: bool = False) -> Iterator[tuple[str, list[Block]]]:
    """Each heading's own blocks, but for those that only explain the file or no longer hold."""
    starts = [place for place, block in enumerate(blocks) if block.kind == "heading" or not place]
    skipped_level = 0
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        first = blocks[start]
        if first.kind != "heading":
            yield "", blocks[start:end]
        elif not skipped_level or first.level <= skipped_level:
            aside = _ASIDE.fullmatch(plain(first.text)[:200]) or first.text.startswith("~~")
            skipped_level = first.level if aside and start else 0
            if not skipped_level:
                title = _DATE.sub("", plain(first.text)) if start or first.level > 1 else ""
                yield title, blocks[start + (not titles) : end]


def _whole_file(blocks: list[Block]) -> Iterator[str]:
    for title, body in _sections(blocks):
        if any(_is_withdrawn(name, value) for name, value in _fields(body)):
            continue
        body = [block for block in body if not _BOOKKEEPING.match(block.text)]
        prose = [unwrap(block.text) for block in body if block.kind == "paragraph" and not block.level]
        listed = [_DATE.sub("", note) for note in notes_in(body)]
        # A list of lessons may have one that starts with "Rule:". A form has little but such fields.
        is_form = len(_fields(body)) * 2 > len(listed)
        if is_form and (
            points := _points(title, body, _POINTS) or _points(title, body, _REMEDIES, alone=True)
        ):
            yield from points
        elif listed:
            yield from listed
        elif title and (said := [text for text in prose if _says_something(text)]):
            yield f"{title}: {' '.join(said)}"
        elif not title:
            yield from (text for text in prose if not _ABOUT_THE_FILE.search(text))


def _fields(body: list[Block]) -> list[tuple[str, str]]:
    """Lines such as "**Rule:** text", with the lines, or else the list, that continue them."""
    fields: list[tuple[str, list[str]]] = []
    for block in body:
        continues = bool(fields) and (not any(fields[-1][1]) or fields[-1][1][-1].endswith(":"))
        for line in block.text.split("\n"):
            if found := _FIELD.fullmatch(line):
                fields.append((found[1].lower(), [found[2]]))
                continues = True
            elif continues:
                fields[-1][1].append(line)
    return [(name, " ".join(lines).strip()) for name, lines in fields]


def _points(title: str, body: list[Block], names: tuple[str, ...], *, alone: bool = False) -> list[str]:
    points = [value for name, value in _fields(body) if name in names or name.split()[0] in names]
    if alone and not title:
        return []  # A fix means nothing without what it fixes.
    points = [point for point in points if not _UNFILLED.fullmatch(point[:_SCREENED]) and point]
    return [f"{title}: {point}" if title and len(points) == 1 else point for point in points]


def _is_withdrawn(name: str, value: str) -> bool:
    return name == "status" and bool(re.match(r"(?i)\W*(?:supersed|reject|deprecat|propos|revert)", value))


def _says_something(note: str) -> bool:
    empty = _UNFILLED.fullmatch(note[:_SCREENED]) or _BOOKKEEPING.match(note)
    return len(note.encode()) >= _SHORTEST and not empty


def _shortened(note: str) -> str:
    note = " ".join(note.split())
    if len(note) <= MAX_LENGTH:
        return note
    start = note[:MAX_LENGTH]
    sentences = max(start.rfind(". "), start.rfind("。")) + 1
    return start[:sentences] if sentences > MAX_LENGTH // 3 else f"{start.rsplit(' ', 1)[0]} …"
