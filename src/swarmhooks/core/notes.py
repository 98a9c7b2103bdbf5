"""The decisions and patterns that people and agents record in `.swarm/context.md`."""

import re
from typing import TYPE_CHECKING

from swarmhooks.core.settings.schema import NOTES_PATH
from swarmhooks.text.markdown import Block, entries, plain, read_blocks, under_headings, unwrap
from swarmhooks.values import light_dataclass

if TYPE_CHECKING:
    from swarmhooks.core.project import Project

LESSONS = re.compile(
    r"\blessons?[ _-]+(?:we )?learn(?:ed|t)|^\W*(?:key )?(?:lessons|learnings)\W*$"
    r"|lecciones aprendidas|lições aprendidas"
    r"|leçons apprises|gelernte lektionen|извлеч[её]нные уроки|经验教训|經驗教訓|教訓|교훈",
    re.IGNORECASE,
)
RETRACTION = re.compile(
    r"(?:\[[ xX]\] )?[*_`]*(?:retract|bad rule)[*_`]*\s*[:：](?:[*_`]+(?=\s))?\s*", re.IGNORECASE
)
_JUST_LESSONS = re.compile(rf"^\W*(?:{LESSONS.pattern})\W*$", re.IGNORECASE)
_NO_NOTES_AMONG_LESSONS = re.compile(
    rf"^(?!.*\b(?:decisions|patterns)\b).*?(?:{LESSONS.pattern})", re.IGNORECASE
)
_BOX = re.compile(r"\[[ xX-]?\]")
DECISIONS = re.compile(
    r"^(?!.*\b(?:pending|open|rejected|superseded|undecided|needed|to make)\b)"
    r"(?:.*(?:\bdecisions\b|\bdecisiones\b|décisions|decisões|entscheidungen|решения|决策|決策|决定|決定|결정)"
    r"|\W*(?:(?:architect\w+|design|key|technical) )?(?:decision (?:log|records?)|adrs?)\W*$)",
    re.IGNORECASE,
)
_PATTERNS = re.compile(
    r"^(?!.*(?:\banti|\bavoid|反模式)).*(?:\bpatterns\b|\bconventions\b|\bpatrones\b|padrões|模式|约定|パターン)",
    re.IGNORECASE,
)
_LITERAL_PREFIX = re.compile(r"^\[(?:decision|pattern)\]:?\s*", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"\W*(?:none|none yet|n/a|tbd|no \w+ (?:\w+ )?yet|\[\w+\]: \[\w+\]|<\w+>: <\w+>)?\W*", re.IGNORECASE
)
_BOOKKEEPING = re.compile(r"#|id|no\.?|date|when|status|phase|by|owner|author|日期|状态", re.IGNORECASE)
_WITHDRAWN = re.compile(r"\W*(?:superseded|rejected|reverted|deprecated|obsolete)\b", re.IGNORECASE)


@light_dataclass
class Notes:
    decisions: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()


_NO_NOTES = Notes()


def load_notes(project: "Project") -> Notes:
    return project.files.load(project.swarm / "context.md", parse_notes) or _NO_NOTES


def parse_notes(text: str) -> Notes:
    blocks = read_blocks(text, NOTES_PATH)
    # Lessons can stand inside another section. As notes they would escape screening and retraction.
    lessons = {block.line for block in lesson_blocks(blocks, _NO_NOTES_AMONG_LESSONS)}
    blocks = [block for block in blocks if block.line not in lessons and not RETRACTION.match(block.text)]
    return Notes(notes_under(blocks, DECISIONS), notes_under(blocks, _PATTERNS))


def lesson_blocks(blocks: list[Block], heading: re.Pattern[str] = LESSONS) -> list[Block]:
    """What stands under a heading of lessons. A title, or a phase with tasks, may merely mention them."""
    headings = [block for block in blocks if block.kind == "heading"]
    titles = [block for block in headings if block.level == 1]
    if len(titles) == 1 < len(headings) and not LESSONS.match(plain(titles[0].text)):
        blocks = [block for block in blocks if block is not titles[0]]
    certain = {block.line for block in under_headings(blocks, _JUST_LESSONS)}
    found = []
    task_level = None
    for block in under_headings(blocks, heading):
        if task_level is None or block.kind == "heading" or block.level <= task_level:
            task_level = block.level if _BOX.match(block.text) and block.line not in certain else None
        if task_level is None:
            found.append(block)
    return found


def notes_under(blocks: list[Block], heading: re.Pattern[str]) -> tuple[str, ...]:
    # The file's title ("# Context and decisions") would take in every section.
    titled = sum(block.kind == "heading" and block.level == 1 for block in blocks) == 1
    if titled and any(block.kind == "heading" and heading.search(block.text) for block in blocks[1:]):
        blocks = [block for block in blocks if (block.kind, block.level) != ("heading", 1)]
    return notes_in(_records_as_bullets(list(under_headings(blocks, heading))))


def notes_in(blocks: list[Block]) -> tuple[str, ...]:
    """Its bullets and table rows, without placeholders and what is struck out."""
    texts = (_row_text(one) if one.cells else _LITERAL_PREFIX.sub("", one.text) for one in entries(blocks))
    return tuple(dict.fromkeys(text for text in texts if _stands(text)))


def _records_as_bullets(blocks: list[Block]) -> list[Block]:
    """A subheading with prose or labelled fields below it ("### ADR-1: Use SQLite") is one note."""
    result = []
    in_record = False
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind == "heading":
            in_record = following is not None and _opens_record(following)
            result.append(Block("item", f"{unwrap(block.text)}:", block.line) if in_record else block)
        else:
            result.append(block._replace(level=block.level + 1) if in_record else block)
    return result


def _opens_record(block: Block) -> bool:
    if block.kind == "paragraph":
        return not block.text.endswith(":")
    field = plain(block.text).partition(":")[0].lower()
    return block.kind == "item" and field in ("decision", "context", "status", "date", "choice", "rationale")


def _row_text(row: Block) -> str:
    cells = [(plain(column), cell) for column, cell in zip(row.columns, row.cells, strict=False) if cell]
    if any(column.lower() == "status" and _WITHDRAWN.match(cell) for column, cell in cells):
        return ""
    kept = [cell for column, cell in cells if not _BOOKKEEPING.fullmatch(column)]
    return ": ".join(filter(None, ["".join(kept[:1]), "; ".join(kept[1:])]))


def _stands(text: str) -> bool:
    placeholder = len(text) < 60 and _PLACEHOLDER.fullmatch(text)
    return not placeholder and not (text.startswith("~~") and text.endswith("~~"))
