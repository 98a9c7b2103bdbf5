"""A work record as text, each part with its shorter forms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from swarmhooks.core.work.record import Failure, Record, Remark
from swarmhooks.events import Candidate
from swarmhooks.text.abridge import abridged
from swarmhooks.text.intent import length

Say = Callable[..., str]
"""`Scope.say`."""

MAX_PART_BYTES = 4000
_LEAST_BYTES = 240
_REMARK_WORDS = 8


def render_record(record: Record, say: Say) -> str:
    return "\n".join(part.text for part in record_candidates(record, say))


def record_candidates(
    record: Record, say: Say, heading: str = "", budget: int = MAX_PART_BYTES
) -> list[Candidate]:
    """They outrank the plan's position. With a byte for each token of `budget`, a part takes a quarter."""
    most = max(min(budget, MAX_PART_BYTES), _LEAST_BYTES)
    candidates = []
    for kind, priority, forms in _parts(record, say, (most, max(most // 3, _LEAST_BYTES), _LEAST_BYTES)):
        full, *shorter = dict.fromkeys(forms)
        candidates.append(Candidate(kind, full, tuple(shorter), priority, key="", heading=heading))
    return candidates


def _parts(record: Record, say: Say, sizes: tuple[int, ...]) -> Iterator[tuple[str, int, Iterable[str]]]:
    if record.request:
        yield "request", 105, (say("record.request", text=abridged(record.request, size)) for size in sizes)
    if remarks := record.remarks:
        last = next((one for one in reversed(remarks) if length(one.text) >= _REMARK_WORDS), remarks[-1])
        weighty = [one for one in remarks if one.corrects or one in (last, remarks[-1])]
        steps = zip((remarks, weighty, weighty[-3:]), sizes, strict=True)
        yield "remarks", 104, (_remarks(say, list(shown), last, size) for shown, size in steps)
    if record.plan:
        texts = (abridged(record.plan, size) for size in sizes)
        yield "approved_plan", 101, (say("record.plan", text=text, path=record.plan_path) for text in texts)
    if record.todos:
        yield "todos", 102, (_todos(say, record, *form) for form in ((60, 10), (30, 0), (8, 0), (2, 0)))
    if edited := record.edited[::-1]:
        yield (
            "edited",
            95,
            (say("compaction.edited", paths=edited[:n], count=len(edited)) for n in (40, 10, 3)),
        )
    if failing := record.failing[::-1]:
        yield "failing", 103, (_failing(say, failing[:n], quoted) for n, quoted in ((6, 3), (6, 1), (2, 0)))
    if delegated := [one._asdict() for one in record.delegated]:
        yield "delegated", 78, (say("record.delegated", tasks=delegated[-n:]) for n in (6, 2))
    if record.said:
        yield "said", 77, [say("record.said", text=record.said)]


def _remarks(say: Say, shown: list[Remark], last: Remark, size: int) -> str:
    share = max(size // (2 * len(shown)), _LEAST_BYTES)
    texts = [abridged(one.text, max(size // 2, share) if one is last else share) for one in shown]
    return say("record.remarks", texts=texts)


def _failing(say: Say, failures: tuple[Failure, ...], quoted: int) -> str:
    return "\n".join(
        say("compaction.failing", command=one.command, output=one.output if index < quoted else "")
        for index, one in enumerate(failures)
    )


def _todos(say: Say, record: Record, most_open: int, most_done: int) -> str:
    waiting = record.open_todos
    done = [todo for todo in record.todos if todo.status == "done"]
    begun_first = sorted(waiting, key=lambda todo: todo.status != "in_progress")
    shown = {*begun_first[:most_open], *done[::-1][:most_done]}
    return say(
        "record.todos",
        todos=[todo._asdict() for todo in record.todos if todo in shown],
        done=len(done),
        total=len(record.todos),
        more=max(0, len(waiting) - most_open),
    )
