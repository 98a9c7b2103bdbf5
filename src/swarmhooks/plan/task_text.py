"""What one task's own lines say: its id, state, dependencies, files and acceptance criteria."""

import re
from dataclasses import dataclass, field

from swarmhooks.plan.marks import Box, Remark, find_remark, read_symbol, stated_status
from swarmhooks.plan.model import Status
from swarmhooks.text.markdown import unwrap

_ID = re.compile(
    r"(?P<bold>\*\*|~~)?(?:(?:Task|Step|任务)\s*(?P<named>[A-Z]?\d+(?:[.-]\d+)*[a-z]?)"
    r"|\[?(?P<coded>T-?\d+(?:[.-]\d+)*[a-zA-Z]?|[A-Z]{1,6}[-.]?\d+(?:[.-]\d+)*[a-z]?(?=\]|\**[:：]|\*\*)"
    r"|[A-Z]\.?\d+\.\d+[a-z]?)\]?"
    r"|(?P<dotted>\d+(?:\.\d+)+[a-z]?|\d{1,4}[a-z]?(?=[.):](?:\s|\*\*))))"
    r"(?![\w%])[.:：)]?(?P<closed>\*\*|~~)?[:：]?\s*(?:[-–—]\s+)?"
)
_STEP = re.compile(r"\W{0,4}(?:Step|步骤)", re.IGNORECASE)
_LABELS = re.compile(r"(?:\[(?:P\d?|US\d+\w?)\]\s*)+")
_SIZE = re.compile(r" ?\[(?:SMALL|MEDIUM|LARGE)\]", re.IGNORECASE)
_CURRENT = re.compile(r" ?(?:←|<-{1,2}|⬅\ufe0f?) ?\**CURRENT\b\**", re.IGNORECASE)
_DEPENDS = re.compile(r" ?\(depends(?: on)?:? ([^()]{1,400})\)", re.IGNORECASE)
_DEPENDENCY = re.compile(r"\b[A-Z]{0,6}-?\d+(?:\.\d+)*[a-z]?\b")
_NOTHING = re.compile(r"\W*(?:none|nothing|no|n/a|无)\b", re.IGNORECASE)
_NOT_A_TASK = re.compile(
    r"\b(?:phase|wave|stage|requirement|version|python|node)s? [\d.]+|\b(?:blocks|parallel)\b.*",
    re.IGNORECASE,
)
_OPTIONAL = re.compile(
    r"[(\[（【]\**(?:optional|opcional|optionnel|可选|任意|stretch(?: goal)?|nice[ -]to[ -]have)"
    r"\**\s*(?:[)\]）】,:，—–]|- )"
    r"|^\W{0,4}(?:optional|可选)\**\s*(?:[:：]|- )|\s[-–—] \**optional\**$",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[*_]{0,2}([^\W\d][\w ]{0,24}?)[*_]{0,2} ?[:：][*_]{0,2}\s*")
_STATUS_FIELDS = ("status", "state", "状态", "狀態", "状態", "상태", "estado", "statut", "статус")
_REASON_FIELDS = ("blocked", "blocked by", "blocked on", "blocker", "reason")
_PATH_CANDIDATE = re.compile(r"[\w@~./\\-]+", re.ASCII)
_PATH = re.compile(
    r"(?:[\w@.-]*[/\\])+[\w.-]+\.[A-Za-z]\w{0,7}"
    r"|[\w.-]+\.(?:pyw?|[cm]?[jt]sx?|rs|go|java|kts?|csx?|[ch](?:pp)?|cc|cxx|swift|dart|rb|rake|gemspec|php|phtml"
    r"|vue|svelte|sql|sh|md|toml|ya?ml|json|html|s?css)"
)
_PRODUCT = re.compile(r"(?:.*/)?(?:Node|Next|Nuxt|Vue|React|Three|Chart|Express|Nest|D3)\.js")


@dataclass(slots=True, eq=False)
class Draft:
    """A task while its file is still being read."""

    text: str
    line: int
    id: str | None = None
    status: Status = Status.PENDING
    optional: bool = False
    blocked_reason: str | None = None
    depends: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    acceptance: list[str] = field(default_factory=list)
    depth: int = 0
    sign: str = ""
    """What stood in the box."""
    numbered_by_us: bool = False
    is_step: bool = False
    """It is written as "Step 2", and so may be part of a task."""
    parallel: bool = False
    parent: "Draft | None" = None
    box_lines: list[int] = field(default_factory=list)
    key: str = ""
    waits_on: list[str] = field(default_factory=list)
    stage: int = 0
    _in_acceptance: bool = False

    @property
    def is_left(self) -> bool:
        is_over = self.status in (Status.DONE, Status.SKIPPED) or (self.parent and not self.parent.is_left)
        return not (is_over or (self.optional and self.status is Status.PENDING))

    def add_detail(self, text: str) -> None:
        name, value = read_field(text)
        is_acceptance = name.startswith(("acceptance", "done when", "验收")) if name else self._in_acceptance
        if name:
            # A label with nothing after it heads the lines that follow.
            self._in_acceptance = is_acceptance and not value
        if is_acceptance:
            self.acceptance.append(value)
        elif name in ("depends", "depends on", "dependencies"):
            self.depends += _dependencies(value)
        elif name in _REASON_FIELDS and self._takes_reason(name):
            self.status, self.blocked_reason = Status.BLOCKED, value
        elif status := status_field(text):
            self.status = status if self.status is Status.PENDING else self.status
            if status is Status.BLOCKED and (remark := find_remark(f"({value}")):
                self.blocked_reason = _reason(value[remark.end - 1 :])
        elif text:
            self.details.append(text)

    def _takes_reason(self, name: str) -> bool:
        return self.status is Status.BLOCKED or (self.status is Status.PENDING and name == "blocked")


def read_task(box: Box, line: int) -> Draft:
    task_id, text = split_id(unwrap(box.rest))
    task = Draft(text, line, task_id, box.status, box.optional, sign=box.sign)
    task.is_step, task.box_lines = bool(_STEP.match(box.rest)), [line]
    _take_tags(task)
    if task.status is not Status.DONE:
        _read_remarks(task, struck=box.rest.startswith("~~"))
    return task


def split_id(text: str) -> tuple[str | None, str]:
    match = _ID.match(text)
    if not match or match.end() == len(text):
        return None, text
    reopened = match["bold"] if match["bold"] and not match["closed"] else ""
    return match["named"] or match["coded"] or match["dotted"], reopened + text[match.end() :]


def read_field(text: str) -> tuple[str, str]:
    """The lower-case name and the value of "**Name:** value", or an empty name."""
    match = _FIELD.match(text)
    return (match[1].lower(), text[match.end() :]) if match else ("", text)


def status_field(text: str) -> Status | None:
    name, value = read_field(text)
    return stated_status(value) if name in _STATUS_FIELDS else None


def paths_in(text: str) -> list[str]:
    words = (word.rstrip(".") for word in _PATH_CANDIDATE.findall(text) if "." in word and len(word) < 260)
    return [
        word.replace("\\", "/").removeprefix("./")
        for word in words
        if not word.startswith("//") and _PATH.fullmatch(word) and not _PRODUCT.fullmatch(word)
    ]


def _dependencies(text: str) -> list[str]:
    """Neither "Phase 2 and Requirement 3.1" nor "None (can run beside T004)" names a task to wait for."""
    return [] if _NOTHING.match(text) else _DEPENDENCY.findall(_NOT_A_TASK.sub("", text))


def _take_tags(task: Draft) -> None:
    """Move what tools write around a task's words into fields."""
    may_be_marked = "-" in task.text or not task.text.isascii()
    text, marked = _CURRENT.subn("", task.text) if may_be_marked else (task.text, 0)
    if marked and task.status is Status.PENDING:
        task.status = Status.IN_PROGRESS
    if depends := _DEPENDS.search(text):
        task.depends = _dependencies(depends[1])
        text = text.replace(depends[0], "") if task.depends else text
    if "[" in text:
        labels = _LABELS.match(text)
        task.parallel = bool(labels and "[P]" in labels[0])
        text = _SIZE.sub("", text[labels.end() :] if labels else text)
    task.text = text.strip()
    task.optional = task.optional or bool(_OPTIONAL.search(text))


def _read_remarks(task: Draft, *, struck: bool) -> None:
    remark = find_remark(task.text)
    symbol = read_symbol(task.text)
    if task.status is Status.BLOCKED:
        _split_reason(task, remark)
    elif struck or (task.text.startswith("~~") and task.text.count("~~") == 2):
        task.status = Status.SKIPPED
    elif remark and remark.status is Status.BLOCKED:
        task.status = Status.BLOCKED
        _split_reason(task, remark)
    elif remark and remark.status in (Status.SKIPPED, Status.IN_PROGRESS):
        task.status = remark.status
        task.text = _without_tag(task.text, remark)
    elif task.text.lower().startswith(("already completed:", "already done:", "done:")):
        task.status = Status.DONE
    elif symbol and not task.sign and symbol.status is not Status.DONE and task.status is Status.PENDING:
        task.status, task.text = symbol.status, symbol.rest


def _split_reason(task: Draft, remark: Remark | None) -> None:
    if remark and remark.status is Status.BLOCKED and remark.start:
        task.text, task.blocked_reason = task.text[: remark.start].rstrip(), _reason(task.text[remark.end :])
        return
    for dash in (" - ", " — ", " – "):
        text, found, reason = task.text.rpartition(dash)
        if found:
            task.text, task.blocked_reason = text, reason
            return


def _reason(text: str) -> str | None:
    reason = text.lstrip("*_:：,—–-)] ").rstrip("*_ ")
    unmatched = reason.count(")") > reason.count("(") or reason.count("]") > reason.count("[")
    return (reason.rstrip(")]") if unmatched else reason) or None


def _without_tag(text: str, remark: Remark) -> str:
    """Drop a closing "(in progress)", so that the task keeps its words when its state changes."""
    is_tag = remark.start and not text[remark.end :].strip("*_)]）】 ")
    return text[: remark.start].rstrip() if is_tag else text
