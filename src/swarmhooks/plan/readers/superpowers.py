"""superpowers: "Task N" headings in a dated plan, and a ledger that says which are complete."""

import re
from collections.abc import Mapping
from dataclasses import replace

from swarmhooks.plan.candidate import candidate
from swarmhooks.plan.collect import Dialect
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.marks import read_box, stated_status
from swarmhooks.plan.model import Plan, Status
from swarmhooks.plan.names import date_in, plan_name, slug
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Pointer, Reader
from swarmhooks.plan.task_text import Draft

_FLAT = ".superpowers/sdd/progress.md"
_PLANS = ("docs/superpowers/plans/*.md", "docs/plans/*.md")
_OWN_WORDS = re.compile(r"superpowers:|SUB-SKILL")
_NAMED_PLAN = re.compile(
    r"(?:plans[/\\]|^\W*plan(?: file)?\W*:\W*(?:\S*[/\\])?)([^\s/\\`*]+)\.md", re.IGNORECASE
)
_ENTRY = re.compile(
    r"(?P<before>[^\w\[]{0,8}(?:\[.\][ *]*)?)(?:tasks?|任务) ?"
    r"(?P<ids>[A-Z]?\d{1,4}(?:\.\d+)?[a-z]?(?: ?[-–~,+&/] ?\d{1,4})*)"
    r"\b(?P<rest>.*)",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"[:：—–|]| - ")
_ASIDE = re.compile(r"\([^()]*\)")
_HAS_TASKS = re.compile(r"^#+ \W*(?:Task|任务) ?[A-Z]?\d", re.MULTILINE)


class Superpowers(Reader):
    def read(self, path: str, folder: Folder) -> Plan | None:
        text = folder.text(path) or ""
        ledger = folder.ask(_ledgers).get(plan_name(path)) if "plans/" in path else None
        if not (
            ledger or "superpowers/" in path or (_OWN_WORDS.search(text, 0, 2000) and _HAS_TASKS.search(text))
        ):
            return None
        document = Document(path, text, Dialect.TASK_HEADINGS)
        if not ledger:
            _pass_over_stepless(document.tasks)
            return document.plan()
        logged = _logged(ledger[1])
        for task in document.tasks:
            if task.status is not Status.DONE and (task.id or "").lower() in logged:
                task.status, task.blocked_reason = logged[(task.id or "").lower()]
        return replace(document.plan(), shows_progress=True, ledger=ledger[0])

    def pointer(self, plans: list[str], folder: Folder, env: Mapping[str, str]) -> Pointer | None:
        """A ledger is deleted when its plan is done, so one that is left marks work under way."""
        ledgers = folder.ask(_ledgers)
        logged = [plan for plan in plans if plan_name(plan) in ledgers]
        latest = max(logged, key=lambda plan: (self.date(plan, folder), plan), default=None)
        if latest is None or not candidate(folder, latest).unfinished:
            return None
        source = ledgers[plan_name(latest)][0]
        is_overtaken = any(self.date(plan, folder) > self.date(latest, folder) for plan in plans)
        # A flat ledger was never deleted, and the tool no longer trusts one.
        return None if source == _FLAT and is_overtaken else Pointer(latest, source)


def _pass_over_stepless(tasks: list[Draft]) -> None:
    """Nothing can tick a task that has no steps, so it counts as over once the work has moved past it."""
    with_steps = [task for task in tasks if any(line.startswith("[") for line in task.details)]
    done = [task.line for task in with_steps if task.status is Status.DONE]
    for task in set(tasks).difference(with_steps):
        if done and task.status is Status.PENDING and (task.line < done[-1] or len(done) == len(with_steps)):
            task.status = Status.SKIPPED


def _ledgers(folder: Folder) -> dict[str, tuple[str, str]]:
    """The path and the text of each plan's ledger, by the plan's name."""
    ledgers = {}
    if flat := folder.loose_text(_FLAT):
        ledgers = {name: (_FLAT, text) for name, text in _parts(flat, folder).items()}
    for path in folder.glob(".superpowers/sdd/*/progress.md"):
        text = folder.loose_text(path)
        named = _NAMED_PLAN.search(text.partition("\n")[0][:1000])
        ledgers[plan_name(f"{named[1]}.md") if named else path.split("/")[-2]] = (path, text)
    return ledgers


def _parts(ledger: str, folder: Folder) -> dict[str, str]:
    """The earlier, flat ledger served one plan after another."""
    parts: dict[str, list[str]] = {}
    unnamed: list[str] = []
    lines = unnamed
    for line in ledger.split("\n"):
        if not _ENTRY.match(line) and (named := _NAMED_PLAN.search(line[:1000])):
            lines = parts.setdefault(plan_name(f"{named[1]}.md"), [])
        lines.append(line)
    if not parts and (owner := _likeliest_plan(unnamed, folder)):
        parts[owner] = unnamed
    return {name: "\n".join(lines) for name, lines in parts.items()}


def _likeliest_plan(lines: list[str], folder: Folder) -> str | None:
    """The plan whose name or title the ledger's own headings share most, else the newest."""
    heads = [
        line
        for line in lines
        if line.startswith("#") or line.lower().lstrip("-* ").startswith(("branch", "plan"))
    ]
    said = set(slug(" ".join(heads)[:2000]).split("-"))
    scores = []
    for path in (path for place in _PLANS for path in folder.glob(place)):
        text, name = folder.loose_text(path), plan_name(path)
        if _HAS_TASKS.search(text):
            title = slug(text.lstrip().partition("\n")[0][:200])
            names = (set(words.split("-")) - {"plan", "implementation", ""} for words in (slug(name), title))
            share = max(len(words & said) / max(len(words), 1) for words in names)
            scores.append((share if share >= 0.5 else 0, date_in(name), name))
    return max(scores)[-1] if scores and _logged("\n".join(lines)) else None


def _logged(ledger: str) -> dict[str, tuple[Status, str | None]]:
    states: dict[str, tuple[Status, str | None]] = {}
    last = ""
    for entry in filter(None, map(_ENTRY.match, ledger.split("\n"))):
        rest, names = entry["rest"][:2000], _expanded(entry["ids"].lower())
        box = read_box(entry["before"].lstrip("-*+ "))
        clauses = [entry["before"].lstrip("-*+ "), *_CLAUSE.split(_ASIDE.sub("", rest))[:3]]
        status = box.status if box else next(filter(None, map(stated_status, clauses)), None)
        is_again = states.get("1", (None,))[0] is Status.DONE and last not in ("", "1") and not box
        if names[0] == "1" and is_again and status is Status.DONE and len(names) == 1:
            states = {}  # The numbering has started over, for a later plan.
        for name in names:
            if status in (Status.DONE, Status.SKIPPED):
                states[name] = (status, None)
            elif states.get(name, (None,))[0] is not Status.DONE:
                reason = rest.partition("BLOCKED")[2].strip(" :—–-()") or None
                states[name] = (
                    (Status.BLOCKED, reason) if status is Status.BLOCKED else (Status.PENDING, None)
                )
        last = names[-1] if status is Status.DONE and not box else last
    return states


def _expanded(ids: str) -> list[str]:
    """Each task of "1-3, 5"."""
    names: list[str] = []
    for part in re.split(r" ?[,+&/] ?", ids):
        span = re.fullmatch(r"(\d+) ?[-–~] ?(\d+)", part)
        names += map(str, range(int(span[1]), min(int(span[2]), int(span[1]) + 200) + 1)) if span else [part]
    return names or [ids]


READER = Superpowers()
