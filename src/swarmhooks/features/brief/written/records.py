"""Reads one decision record, in Nygard's form, as MADR, or with its status in front matter."""

import re
from typing import NamedTuple

from swarmhooks.text.markdown import Block, plain, under_headings, unwrap

_STATUS = r"(?:status|state|estado|statut|stato|статус|状态|狀態|ステータス|状態|상태)"
_STATUS_TITLE = re.compile(rf"^[\W\d]*{_STATUS}\W*$", re.IGNORECASE)
_STATUS_FIELD = re.compile(rf"(?:^|[|·] )\W{{0,6}}{_STATUS}[*_ ]*[:：|=](.+)", re.IGNORECASE | re.MULTILINE)
_ACCEPTED = re.compile(
    r"[\W_]*(?:accept|approved|adopted|active|implemented|decided|final|done|complete|amended|a[ck]+ept|aceit"
    r"|accett|aprobad|aprovad|akzeptiert|angenommen|принят|已?(?:接受|采纳|採納|批准|通过)|承認|採用|採択|승인|채택)",
    re.IGNORECASE,
)
_ENDED = re.compile(r"super[sc]eded|deprecated|obsolete|reverted|withdrawn|replaced by", re.IGNORECASE)
_SUCCESSOR = re.compile(
    r"^[\W_]{0,6}super[sc]eded[ _-]by[*_ ]*:?[*_ \"'\[]*(?:adr|\d|decision)", re.IGNORECASE | re.MULTILINE
)
_SUPERSEDES = re.compile(
    r"(?:^|[.,;(] ?)[\W_]{0,6}super[sc]edes[\W_]{1,8}(?:adr|decision)?[ -]?(\d+)"
    r"(?!\d|['’]s|.*(?:\bpart|§|section))",
    re.IGNORECASE | re.MULTILINE,
)
_DECISION = re.compile(
    r"^[\W\d]*(?:(?:the |final )?(?:decisions?|decisión|décision|decisão|entscheidung|решение)\b"
    r"(?! (?:driver|maker|criteri|factor|matrix|date|context))|决策|决定|決定|결정)",
    re.IGNORECASE,
)
_DECISION_FIELD = re.compile(r"^\W{0,4}decision[*_ ]*[:：][*_ ]*(.+)", re.IGNORECASE | re.MULTILINE)
_NUMBERING = re.compile(r"^(?:(?:adr|decision)[ -]?\d+\W*|adr: |\d+\s?[.:—–-]\s+)", re.IGNORECASE)
_TITLE_FIELD = re.compile(r"^title *[:=] *[\"']?(.+?)[\"']?$", re.IGNORECASE | re.MULTILINE)
_HEAD_LINES = 30
_ENOUGH = 120


class Record(NamedTuple):
    text: str
    supersedes: list[int]


def read_record(text: str, blocks: list[Block]) -> Record | None:
    """None unless it is accepted. MADR's status is optional, so one without any stands if it decides."""
    headings = [block for block in blocks if block.kind == "heading"]
    body = next((block.line for block in headings[1:]), _HEAD_LINES)
    head = "\n".join(line[:300] for line in text.split("\n")[: min(body, _HEAD_LINES)])
    section = "\n".join(block.text[:300] for block in under_headings(blocks, _STATUS_TITLE))
    stated = _STATUS_FIELD.search(head) or _STATUS_FIELD.search(section)
    status = stated[1] if stated else section.partition("\n")[0]
    # "Accepted; supersedes the deprecated queue" is accepted.
    ended = _ENDED.search(re.split(r"(?i)super[sc]edes", status)[0]) or _SUCCESSOR.search(
        f"{head}\n{section}"
    )
    titled = _TITLE_FIELD.search(head)
    named = headings[0].text if headings and headings[0].level == 1 else ""
    title = _NUMBERING.sub("", plain(titled[1] if titled else named))
    decision = _decision([block for block in blocks if (block.kind, block.level) != ("heading", 1)])
    if ended or not (_ACCEPTED.match(status) if status else decision):
        return None
    said = decision if title.casefold() in decision.casefold() else ": ".join(filter(None, (title, decision)))
    return Record(said, [int(number[:9]) for number in _SUPERSEDES.findall(f"{head}\n{section}")])


def number_of(path: str) -> int | None:
    found = re.match(r"(?:adr|decision)?[-_ ]?(\d{1,6})(?!\d|-\d\d-\d\d)", path.rpartition("/")[2].lower())
    return int(found[1]) if found else None


def _decision(blocks: list[Block]) -> str:
    parts: list[str] = []
    for block in under_headings(blocks, _DECISION):
        if parts and (sum(map(len, parts)) >= _ENOUGH or block.kind == "heading") and parts[-1][-1] != ":":
            break
        if block.text:
            parts.append(unwrap(block.text) + (":" if block.kind == "heading" else ""))
    fields = (found[1] for block in blocks if (found := _DECISION_FIELD.search(block.text)))
    return " ".join(parts) or next(fields, "")
