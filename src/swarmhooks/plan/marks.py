"""The many ways of writing down a state: boxes, words, symbols and tags."""

import re
from itertools import islice
from typing import NamedTuple

from swarmhooks.plan.model import Status

_MAX_REMARKS = 100
_WORDS = {
    Status.DONE: r"(?:already )?(?:done|completed?|finished|implemented|fixed)|resolved|merged|shipped"
    r"|passed|verified"
    r"|已?完成|已修复|完了|완료"
    r"|complet[ao]d[ao]|hecho|conclu[ií]d[ao]|terminée?|erledigt|fertig|готово|выполнено",
    Status.IN_PROGRESS: r"in[ _-]?progress|wip|doing"
    r"|ongoing|started|active|current|underway|partial(?:ly done)?"
    r"|进行中|進行中|当前|진행 ?중"
    r"|en (?:progreso|curso|cours)|em (?:andamento|progresso)|in arbeit|в работе",
    Status.BLOCKED: r"blocked|on[ _-]hold|stuck|已?阻塞|受阻|bloquead[ao]|bloquée?|blockiert",
    Status.SKIPPED: r"skip(?:ped)?|n/a|cancell?ed|closed|dropped|deferred|postponed|descoped"
    r"|obsolete|superseded|abandoned|won'?t[ _-]?(?:do|fix)|not (?:needed|applicable|required)"
    r"|out of scope|已?跳过|已?取消|暂缓|延期",
    Status.PENDING: r"pending|to[ _-]?do|open|not[ _-]started|planned|queued|ready|waiting|incomplete"
    r"|待[办开处执实][始理行施]?|未开始|未完成|未着手|pendiente|pendente|offen",
}
_SYMBOLS = {
    Status.DONE: "✅✔✓☑☒√🟢",
    Status.IN_PROGRESS: "🔄🚧🟡▶🔨",
    Status.BLOCKED: "🚫⛔🛑",
    Status.SKIPPED: "⏭",
    Status.PENDING: "⬜☐⏳🔲⚪⏸",
}
_BOX_SIGNS = {Status.DONE: "xXvV×хХ*+", Status.IN_PROGRESS: "-~/>.", Status.BLOCKED: "!"}
_BY_SYMBOL = {symbol: status for status, symbols in _SYMBOLS.items() for symbol in symbols}
_BY_BOX_SIGN = {sign: status for status, signs in _BOX_SIGNS.items() for sign in signs} | _BY_SYMBOL

_SYMBOL = f"[{''.join(_BY_SYMBOL)}]\ufe0f?"
_ANY_WORD = "|".join(f"(?P<{status}>{words})" for status, words in _WORDS.items())
_WORD = re.compile(rf"(?:{_ANY_WORD})(?![a-z])", re.IGNORECASE)
_BOX = re.compile(
    r"(?:\*\*|`)?[\[【]([^\[\]】]{0,24})[\]】](?!\([^\s()./#]*[./#][^\s()]*\))(`|\*\*|\\?\*(?!\*|\w))?:?\s*"
)
_LEADING_SYMBOL = re.compile(rf"({_SYMBOL})\s*")
_ANY_SYMBOL = re.compile(_SYMBOL)
_DECORATION = re.compile(r"[\W_]*")
_FOLLOWED_BY_ID = re.compile(r"\d+(?:\.\d+)+:")
# Where a remark on a task's state can start: in brackets, in bold, or after a dash, an arrow or a symbol.
_REMARK = re.compile(rf"(?:^|[(\[（【←]|<-|\*\*|\s[-–—|:]+\s|{_SYMBOL})[\s*_\[(]{{0,4}}(?=[^\W\d])")
_SEPARATOR = r"[,，、/|→]| or "
_LISTED = re.compile(rf"\s?(?:{_SEPARATOR})[^()\[\]（）]{{1,200}}")
_REMARK_END = re.compile(
    r"[*_]{0,2}(?:\s*(?:$|[)\]）】:：,，;.!(（—–]|-+\s|\d)|\s+(?:by|on|to|until|for|in|per|as)\b)"
)


class Box(NamedTuple):
    sign: str
    status: Status
    optional: bool
    rest: str


class Remark(NamedTuple):
    status: Status
    start: int
    end: int
    """Where the word that names the state ends."""


def read_box(text: str) -> Box | None:
    """The checkbox that `text` starts with. Labels such as `[P]` and links are not boxes."""
    match = _BOX.match(text)
    if not match:
        return None
    sign, rest = match[1].strip().rstrip("\ufe0f"), text[match.end() :]
    status = _BY_BOX_SIGN.get(sign) if sign else Status.PENDING
    if status is None:
        status = only_status(sign)
    if status is None and ((len(sign) == 1 and not sign.isalnum()) or _FOLLOWED_BY_ID.match(rest)):
        status = Status.PENDING
    if status is None:
        return None
    if text.startswith("**") and match[2] != "**":
        rest = f"**{rest}"
    return Box(sign, status, match[2] in ("*", "\\*"), rest)


def read_symbol(text: str) -> Box | None:
    """A leading symbol used in place of a box."""
    match = _LEADING_SYMBOL.match(text)
    return Box(match[1], _BY_SYMBOL[match[1][0]], False, text[match.end() :]) if match else None


def only_status(text: str) -> Status | None:
    """The state that `text` names, if it says nothing else."""
    word = _WORD.match(text, _words_start(text))
    return Status(word.lastgroup or "") if word and _DECORATION.fullmatch(text, word.end()) else None


def stated_status(value: str) -> Status | None:
    """The state given as a field's value: "[x]", "in_progress", "✅ Done on Monday"."""
    if box := read_box(value):
        return box.status
    if word := _WORD.match(value, _words_start(value)):
        return Status(word.lastgroup or "")
    return symbol_status(value)


def symbol_status(text: str) -> Status | None:
    symbol = None if text.isascii() else _ANY_SYMBOL.search(text)
    return _BY_SYMBOL[symbol[0][0]] if symbol else None


def find_remark(text: str) -> Remark | None:
    """A state noted beside a title or task: "(blocked: no key)", "— DONE", "← CURRENT"."""
    for opening in islice(_REMARK.finditer(text), _MAX_REMARKS):
        word = _WORD.match(text, opening.end())
        if word and _is_remark(text, opening, word):
            return Remark(Status(word.lastgroup or ""), opening.start(), word.end())
    return None


def _is_remark(text: str, opening: re.Match[str], word: re.Match[str]) -> bool:
    if text.count("`", 0, word.start()) % 2 or _opens_list_of_states(text, word):
        return False
    ending = _REMARK_END.match(text, word.end())
    if opening.start() == 0 and not opening[0].strip("*_ "):
        # "Skip to the next page" and "Complete (or drop) the form" are tasks; "BLOCKED: ..." is a remark.
        return bool(ending and ending[0].strip("*_ ") in (":", "：", "-", "—"))
    if word[0].lower() in ("skip", "open", "active", "current", "closed", "complete", "partial", "ready"):
        # These are everyday words too, so they count only in capitals or on their own.
        rest = text[word.end() :].lstrip("*_ ")
        # Brackets in the middle of a sentence describe the word before them: "the mentor (active) role".
        is_tag = rest.startswith("]") or (
            rest.startswith(")") and not (opening.start() and rest[2:3].isalpha())
        )
        alone = is_tag or rest.startswith("for ") or word.end() == len(text)
        return bool(ending and (alone or word[0].isupper())) or "←" in opening[0]
    return bool(ending) or word[0].isupper()


def _opens_list_of_states(text: str, word: re.Match[str]) -> bool:
    """A task such as "Add order states (cancelled, shipped)" is about states, and has none of them."""
    listed = _LISTED.match(text, word.end())
    others = re.split(_SEPARATOR, listed[0])[1:] if listed else []
    return any(only_status(other) not in (None, word.lastgroup) for other in others)


def _words_start(text: str) -> int:
    decoration = _DECORATION.match(text)
    return decoration.end() if decoration else 0
