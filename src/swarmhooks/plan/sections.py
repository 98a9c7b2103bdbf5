"""A plan's headings: which are phases, which are tasks, and which hold lists that are not the work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from swarmhooks.plan.marks import find_remark, only_status, read_box, read_symbol, symbol_status
from swarmhooks.plan.model import Status
from swarmhooks.plan.task_text import Draft, split_id, status_field
from swarmhooks.text.markdown import Block, plain

_PHASE_WORD = (
    r"(?:phase|wave|sprint|stage|milestone|iteration|batch|week|part|fase|etapa|étape|фаза|этап"
    r"|阶段|階段|フェーズ|단계)"
)
_NUMBER = r"\d{1,6}(?:\.\d+)*[a-z]?|[A-Z]\d*|[IVX]+|[一二三四五六七八九十]+"
PHASE_NAME = re.compile(
    rf"{_PHASE_WORD} ?((?-i:{_NUMBER}|\d+[A-Z]))(?![a-z\d])|第 ?({_NUMBER}) ?[阶階]段", re.IGNORECASE
)
TASK_TITLE = re.compile(
    r"\W{0,4}(?:Task|任务|任務|タスク|Tarea|Tarefa|Tâche|Aufgabe|Задача)\s*([A-Z]?\d[\w.]*\b)"
)
_WHOLE_PHASE = re.compile(r"phase \d+(?!\.?\w)", re.IGNORECASE)
_LEADING_DECORATION = re.compile(r"^[\W_]+")
_LEADING_NUMBER = re.compile(r"(\d{1,6})[.)、:]? ")
_CODE_TAG = re.compile(r" `(complete[d]?|done|in[ _-]progress|pending|blocked)`$")
_TRAILING_SYMBOLS = " \ufe0f✅✔✓🔄🚧🟡🟢⏳⬜-–—*"
_CRITERIA = re.compile(
    r"(?:success|acceptance|exit|completion|done|quality) (?:criteria|metrics|gates?)"
    r"|definition of done|done when|\bdod\b|(?:验收|成功|完成)(?:标准|条件|准则)"
    r"|criterios de (?:éxito|aceptación)|critérios de (?:sucesso|aceit)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"(?:\d+\.? )?(?:(?:task |status |progress )?(?:legend|format|key)|(?:key|open) questions"
    r"|lessons learned|notes|risks|non-goals|out of scope|decisions(?: made)?|errors encountered"
    r"|(?:table of )?contents|图例|关键问题"
    r"|(?:(?:engineering|coding|code|global|style|general) )?"
    r"(?:best practices|guidelines|conventions|constraints))"
    r"\W*(?:$|[:(（].*)",
    re.IGNORECASE,
)
_LATER = re.compile(
    r"\((?:optional|future|deferred|post-mvp|stretch)\b|\[optional\]|[(（]可选"
    r"|^(?:\d+\.? |phase \w+: )?(?:optional|future|backlog|icebox|someday|nice[ -]to[ -]have"
    r"|stretch|post-mvp)\b",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Section:
    title: str = ""
    line: int = 0
    level: int = 0
    parent: "Section | None" = None
    name: str | None = None
    """What a phase is called for short: "2" in "Phase 2: Search"."""
    status: Status | None = None
    status_is_field: bool = False
    """The state comes from a box or a Status line, which is firmer than a word in the title."""
    status_line: int = 0
    is_folded: bool = False
    """It is part of a task that has steps."""
    body: list[Block] = field(default_factory=list)
    tasks: list[Draft] = field(default_factory=list)

    def lineage(self) -> Iterator["Section"]:
        """This section and those around it, innermost first."""
        section: Section | None = self
        while section:
            yield section
            section = section.parent

    @property
    def phase(self) -> "Section | None":
        """The phase around this section. A sprint, or a "Phase 2.1", inside a phase belongs to that phase."""
        phases = [section for section in self.lineage() if section.name]
        phases = [section for section in phases if section.level > 1] or phases
        whole = (section for section in phases if _WHOLE_PHASE.match(section.title))
        return next(whole, phases[-1]) if phases else None

    @property
    def number(self) -> int | None:
        digits = re.match(r"\d{1,6}", self.name) if self.name else _LEADING_NUMBER.match(self.title)
        return int(digits[0].rstrip(".)、: ")) if digits else None

    @property
    def column(self) -> Status | None:
        """The state of a heading that names nothing else, as the columns of a board do."""
        return only_status(self.title) if self.level > 1 else None

    @property
    def is_aside(self) -> bool:
        # Plans often put their tasks one level below whatever heading came last.
        around = takewhile(lambda section: not TASK_TITLE.match(section.title), self._below_title())
        return any(is_aside(section.title) for section in around if not section._is_work)

    @property
    def is_optional(self) -> bool:
        return any(_LATER.search(section.title) for section in self._below_title())

    @property
    def _is_work(self) -> bool:
        task_id, words = split_id(self.title)
        return bool(self.name or task_id) and not _CRITERIA.fullmatch(words)

    def _below_title(self) -> Iterator["Section"]:
        return (section for section in self.lineage() if section.level > 1 or section is self)


def is_aside(title: str) -> bool:
    title = _LEADING_DECORATION.sub("", title)
    return bool(_CRITERIA.search(title) or _ASIDE.fullmatch(title))


def read_sections(blocks: list[Block]) -> list[Section]:
    """Every section in order. The first is the untitled one that holds all the others."""
    sections = [Section()]
    for block in blocks:
        if block.kind == "heading":
            parent = next(outer for outer in sections[-1].lineage() if outer.level < block.level)
            sections.append(_read_heading(block, parent))
        else:
            sections[-1].body.append(block)
    for section in sections[1:]:
        _read_status_line(section)
    return sections


def _read_heading(block: Block, parent: Section) -> Section:
    title = plain(_CODE_TAG.sub(r" [\1]", block.text))
    section = Section(title, block.line, block.level, parent)
    if box := read_box(title) or read_symbol(title):
        section.title, section.status = box.rest, box.status
        section.status_is_field = title.startswith("[")
    _read_title_tag(section)
    bare = _LEADING_DECORATION.sub("", section.title)
    numbered = _LEADING_NUMBER.match(bare)
    if phase := PHASE_NAME.match(bare, numbered.end() if numbered else 0):
        section.name = (phase[1] or phase[2]).lower()
        repeated = f"{phase[0]}: {phase[0]}:"
        section.title = section.title.replace(repeated, f"{phase[0]}:", 1)
    return section


def _read_title_tag(section: Section) -> None:
    title = section.title
    if title.endswith(("[x]", "[X]", "[ ]")):
        section.status = Status.PENDING if title.endswith("[ ]") else Status.DONE
        section.title, section.status_is_field = title[:-3].rstrip(), True
    elif (remark := find_remark(title)) and remark.start:
        section.status = remark.status
        if not title[remark.end :].strip(")]）】" + _TRAILING_SYMBOLS):
            section.title = title[: remark.start].rstrip(_TRAILING_SYMBOLS) or title
    elif status := symbol_status(title):
        section.status, section.title = status, title.rstrip(_TRAILING_SYMBOLS) or title


def _read_status_line(section: Section) -> None:
    for block in section.body:
        # A line nested in a bullet, or wrapped below one, speaks of that bullet.
        lines = [] if block.level else block.text.split("\n")[: 1 if block.kind == "item" else None]
        for offset, status in enumerate(map(status_field, lines)):
            if status:
                section.status, section.status_is_field = status, True
                section.status_line = block.line + offset
                return
