"""GSD: ROADMAP.md lists the phases, STATE.md names the current one, and a SUMMARY closes each PLAN."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from swarmhooks.errors import SwarmError
from swarmhooks.plan.data import front_matter, number, texts
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.listing import Listing, details
from swarmhooks.plan.marks import find_remark, read_box, stated_status, symbol_status
from swarmhooks.plan.model import Plan, Status, Task
from swarmhooks.plan.parse import box_on
from swarmhooks.plan.reader import Reader
from swarmhooks.text.markdown import plain, read_blocks

Number = tuple[int, ...]

_NUMBER = r"(\d{1,4}(?:\.\d{1,3})*)"
_PHASE = re.compile(rf"\W{{0,6}}Phase {_NUMBER}\b[:.]? *(?:[-—–] )?(.*)", re.IGNORECASE)
_LISTED_PLAN = re.compile(rf"{_NUMBER}-(?:[a-z][\w-]*?-)?(\d{{1,3}}[a-z]?)(-PLAN(?:\.md)?)?\b[:\s—–-]*(.*)")
_FILE = re.compile(r"(?:.*-)?(\d{1,3}[a-z]?)-(PLAN|SUMMARY)\.md")
_POSITION = (
    re.compile(rf"^current_phase: *['\"]?{_NUMBER}", re.MULTILINE),
    re.compile(rf"^[-* ]*(?:Current )?Phase[*:]+ *\**(?:Phase )?{_NUMBER}", re.MULTILINE | re.IGNORECASE),
    re.compile(rf"^stopped_at: *['\"]?(?:Completed |Phase )+{_NUMBER}", re.MULTILINE),
)
_STATUS = re.compile(r"^[-* ]*status[*:]+ *(.*)", re.MULTILINE | re.IGNORECASE)
_CLOSED = re.compile(
    r"milestone[\w .]{0,12}(?:complete|shipped|archived)|awaiting next milestone", re.IGNORECASE
)
_OBJECTIVE = re.compile(r"<objective>\s*(.+)")
_BACKLOG = 999


@dataclass
class _Step:
    """One of a phase's plans, as the roadmap and the folder show it."""

    text: str = ""
    line: int = 0
    status: Status = Status.PENDING
    is_written: bool = False
    file: str | None = None


@dataclass
class _Phase:
    name: str = ""
    label: str = ""
    line: int = 1
    box_line: int = 0
    status: Status = Status.PENDING
    goal: str = ""
    steps: dict[str, _Step] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"Phase {self.label}: {self.name}".rstrip(": ")


class Gsd(Reader):
    def read(self, path: str, folder: Folder) -> Plan | None:
        home = path.rpartition("/")[0]
        path, state = f"{home}/ROADMAP.md", folder.text(f"{home}/STATE.md") or ""
        text = folder.text(path) or ""
        title, phases = _roadmap(text, path)
        _add_files(phases, home, folder)
        if not phases:
            return None
        now = _position(state, phases)
        is_closed = any(_CLOSED.search(status) for status in _STATUS.findall(state)[:2])
        builder = _Builder(path, text.split("\n"), folder)
        for place, (key, phase) in enumerate(sorted(phases.items())):
            builder.add(
                phase, place, is_past=is_closed or key < now, is_now=key == now, later=key[0] >= _BACKLOG
            )
        return builder.listing.plan(title, is_markdown=True)


def _roadmap(text: str, path: str) -> tuple[str, dict[Number, _Phase]]:
    phases: dict[Number, _Phase] = {}
    blocks, around = read_blocks(text, path), None
    for block in blocks:
        box = read_box(block.text) if block.kind == "item" else None
        line = plain((box.rest if box else block.text).partition("\n")[0])
        status = Status.SKIPPED if box and (box.sign == "~" or line.startswith("~~")) else box and box.status
        if (box or block.kind == "heading") and (named := _PHASE.match(line)):
            phase = _phase(phases, named[1])
            remark = find_remark(f"x {named[2]}")
            status = status if box else (remark and remark.status) or symbol_status(line)
            phase.status = status if status in (Status.DONE, Status.SKIPPED) else phase.status
            if box:
                name, _, goal = re.sub(" [—–] ", " - ", named[2]).partition(" - ")
                phase.name, phase.goal, phase.box_line = phase.name or name, phase.goal or goal, block.line
            else:
                phase.name, around = named[2], phase
            phase.line = block.line
        elif box and status and (listed := _LISTED_PLAN.match(line.lstrip("["))):
            step = _Step(listed[4], block.line, status, is_written=bool(listed[3]))
            _phase(phases, listed[1]).steps[listed[2].zfill(2)] = step
        elif around and block.kind == "paragraph" and line.startswith("Goal"):
            around.goal = line.removeprefix("Goal").lstrip(": ")
        elif (
            block.kind == "row"
            and block.cells
            and (row := re.match(_NUMBER + r"\.? ", plain(block.cells[0])))
        ):
            stated = [
                cell for name, cell in zip(block.columns, block.cells, strict=False) if name == "Status"
            ]
            if _key(row[1]) in phases and (status := stated_status("".join(stated))) in (
                Status.DONE,
                Status.SKIPPED,
            ):
                phases[_key(row[1])].status = status
    titles = (plain(block.text) for block in blocks if block.kind == "heading" and block.level == 1)
    return next(titles, ""), phases


def _add_files(phases: dict[Number, _Phase], home: str, folder: Folder) -> None:
    for path in folder.glob(f"{home}/phases/*/*.md"):
        *_, directory, name = path.split("/")
        if not (numbered := re.match(_NUMBER + "-?(.*)", directory)):
            continue
        if file := _FILE.fullmatch(name):
            phase = _phase(phases, numbered[1])
            phase.name = phase.name or numbered[2]
            step = phase.steps.setdefault(file[1].zfill(2), _Step())
            if file[2] == "PLAN":
                step.file, step.is_written = path, True
            else:
                step.status = Status.DONE
        elif name.endswith("UAT.md") and _key(numbered[1]) in phases:
            phases[_key(numbered[1])].gaps.append(path)


def _position(state: str, phases: dict[Number, _Phase]) -> Number:
    """The phase on record, whose body may lag. Without one, the last in which anything was done."""
    named = [found and _key(found[1]) for found in (pattern.search(state) for pattern in _POSITION)]
    worked = [
        key for key, phase in phases.items() if any(one.status is Status.DONE for one in phase.steps.values())
    ]
    return named[0] or max(filter(None, named), default=None) or max(worked, default=())


def _phase(phases: dict[Number, _Phase], label: str) -> _Phase:
    return phases.setdefault(_key(label), _Phase(label=".".join(map(str, _key(label)))))


def _key(label: str) -> Number:
    return tuple(map(int, label.split(".")))


class _Builder:
    def __init__(self, path: str, lines: list[str], folder: Folder) -> None:
        self.listing = Listing(path)
        self._path, self._lines, self._folder = path, lines, folder

    def add(self, phase: _Phase, place: int, *, is_past: bool, is_now: bool, later: bool) -> None:
        is_over = is_past or phase.status is not Status.PENDING
        common = Task(None, phase.title, phase.line, phase=phase.title, optional=later, stage=100 * place)
        steps = {_name(phase, name): step for name, step in sorted(phase.steps.items())}
        if not any(step.is_written or step.status is Status.DONE for step in steps.values()):
            sketch = (f"{name}: {step.text}" for name, step in steps.items())
            status = phase.status if phase.status is not Status.PENDING or not is_past else Status.SKIPPED
            boxes = box_on(self._path, self._lines, phase.box_line)
            self.listing.add(
                replace(common, status=status, details=details(phase.goal, *sketch), boxes=boxes)
            )
            return
        if is_now and not is_past:
            self._add_gaps(phase, common)
        left = [name for name, step in steps.items() if step.status not in (Status.DONE, Status.SKIPPED)]
        for name, step in steps.items():
            status = Status.SKIPPED if is_over and name in left else step.status
            boxes = box_on(self._path, self._lines, step.line)
            task = replace(common, id=name, text=step.text or phase.name, status=status, boxes=boxes)
            task = replace(task, line=step.line or 1, path=None if step.line else step.file)
            if step.file and task.is_open:
                task = self._with_file(task, step, phase)
            self.listing.add(task, (), (other for other in task.depends if other in left and other != name))

    def _add_gaps(self, phase: _Phase, common: Task) -> None:
        """Gaps that acceptance found come first, until plans have been written to close them."""
        text = self._folder.loose_text
        diagnosed = [path for path in phase.gaps if "status: diagnosed" in text(path)]
        if diagnosed and not any(
            "gap_closure: true" in text(step.file) for step in phase.steps.values() if step.file
        ):
            for path in diagnosed:
                name = path.rpartition("/")[2].removesuffix(".md")
                gaps = replace(
                    common, id=name, text=f"{phase.name}: diagnosed gaps", line=1, path=path, files=(path,)
                )
                self.listing.add(gaps)

    def _with_file(self, task: Task, step: _Step, phase: _Phase) -> Task:
        path = step.file or ""
        text, head = self._folder.loose_text(path), {}
        with suppress(SwarmError):
            head = front_matter(text, path) or {}
        objective = found[1] if (found := _OBJECTIVE.search(text)) else ""
        needs = (
            re.search(rf"(?:{_NUMBER}-)?(\d{{1,3}}[a-z]?)(?:-PLAN(?:\.md)?)?$", one)
            for one in texts(head.get("depends_on"))
        )
        own = (
            need[2].zfill(2) for need in needs if need and (not need[1] or _key(need[1]) == _key(phase.label))
        )
        return replace(
            task,
            text=step.text or "".join(details(objective)) or task.text,
            details=details(objective if step.text else ""),
            files=(path, *texts(head.get("files_modified"))),
            depends=tuple(_name(phase, name) for name in own),
            stage=task.stage + int(number(head.get("wave"), 0)),
        )


def _name(phase: _Phase, step: str) -> str:
    whole, dot, part = phase.label.partition(".")
    return f"{whole.zfill(2)}{dot}{part}-{step}"


READER = Gsd()
