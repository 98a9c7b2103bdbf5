"""markdown-it, set up for lists as people type them.

CommonMark reads `-[x]` and `• text` as prose and an over-indented bullet as code, and it hides the lines
after a `<details>` tag. So our own rules stand in for its list and HTML rules, and nesting follows
indentation alone. Inline parsing is off: nothing here needs it, and it is most of the cost.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence, paragraph
from markdown_it.token import Token

from swarmhooks.errors import SwarmError
from swarmhooks.text.markdown import Block

MAX_NESTING = 32

_ITEM = re.compile(
    r"([-*+]|\d{1,9}[.)])(?:\s+|$|(?=\[.?\]))"
    r"|(-(?=\[[\w /]{2,12}\] |\*\*)|[•◦▪‣·●○–—]|\d{1,9}、)\s*"
    r"|(?=\[[ xX]\](?![(:\[])|[☐☑☒✅⬜])"
)
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_CODE_OR_COMMENT = re.compile(r"`[^`\n]*`|<!--(?:(?!<!--).)*?(?:-->|\Z)", re.DOTALL)
# "**Status:** done" above a rule is a field, although CommonMark makes it a heading.
_NOT_A_TITLE = re.compile(r"\n|^\W*\w+\W{0,2}:\*\*|^\W*(?:status|phase|swarm)\W{0,2}:|[.。]$", re.IGNORECASE)
_INTERRUPTS = ["paragraph", "reference", "blockquote"]


def parse(text: str, name: str) -> list[Block]:
    tokens: list[Token] = []
    parser = _parser()
    parser.block.parse(text, parser, {"last_comment_end": text.rfind("-->")}, tokens)
    return _Flattener(name).flatten(tokens)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("zero", {"maxNesting": MAX_NESTING + 2})
    parser.enable(["table", "fence", "blockquote", "hr", "heading", "lheading"])
    rules = parser.block.ruler
    rules.before("table", "comment", _comment, {"alt": _INTERRUPTS})
    rules.before("table", "item", _item, {"alt": _INTERRUPTS})
    rules.at("fence", _fence, {"alt": _INTERRUPTS})
    rules.at("paragraph", _paragraph)
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _without_comments(text: str) -> str:
    if "<!--" not in text:
        return text.strip()
    return _CODE_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == "`" else "", text).strip()


def _opens_comment(state: StateBlock, number: int) -> bool:
    """Whether the line ends inside a comment that a later line closes."""
    if state.env["last_comment_end"] < state.eMarks[number]:
        return False
    text = _line(state, number)
    return "<!--" in text and any(
        found.startswith("<") and not found.endswith("-->") for found in _CODE_OR_COMMENT.findall(text)
    )


def _after_comment(state: StateBlock, number: int, end: int) -> int:
    if not _opens_comment(state, number):
        return number + 1
    return next((later + 1 for later in range(number + 1, end) if "-->" in _line(state, later)), end)


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that is a comment, or that opens one. Text before the comment is kept."""
    text = _line(state, start)
    if "<!--" not in text or _ITEM.match(text) or _FENCE.match(text):
        return False
    kept = _without_comments(text)
    if kept and not _opens_comment(state, start):
        return False
    if not silent:
        if kept:
            state.md.block.parse(kept, state.md, {"last_comment_end": -1}, before := list[Token]())
            for token in before:
                token.map = [start, start + 1]
            state.tokens.extend(before)
        state.line = _after_comment(state, start, end)
    return True


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The stock rule, except that an indented fence also ends where the outer list or document resumes."""
    if not fence(state, start, end, True):
        return False
    if silent or not state.sCount[start]:
        return silent or fence(state, start, end, False)
    for number in range(start + 1, end):
        text = _line(state, number)
        if _FENCE.match(text):
            break
        if not state.sCount[number] and text.startswith(("- [", "## ", "### ")):
            return fence(state, start, number, False)
    return fence(state, start, end, False)


def _paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The stock rule, noting the indentation that says which bullet the paragraph belongs to."""
    paragraph(state, start, end, silent)
    state.tokens[-3].meta["indent"] = state.sCount[start]
    return True


def _item(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One bullet with its wrapped lines."""
    text = _line(state, start)
    match = _ITEM.match(text)
    if not match or (len(text) > 4 and not text.strip("-*_ ")):
        return False
    if silent:
        return True
    token = state.push("item", "li", 0)
    token.markup = match[1] or match[2] or ""
    token.map = [start, start + 1]
    token.meta["indent"] = state.sCount[start]
    if _FENCE.match(text, match.end()):
        state.tShift[start] += match.end()
        return fence(state, start, end, False)
    lines = [_without_comments(text[match.end() :])]
    number = _after_comment(state, start, end)
    while number < end and _continues(state, number, end):
        lines.append(_without_comments(_line(state, number)))
        number += 1
    token.content = "\n".join(lines)
    state.line = number
    return True


def _continues(state: StateBlock, number: int, end: int) -> bool:
    text = _line(state, number)
    # An unindented bold label or tag starts something new, although CommonMark would wrap it in.
    if not text or _ITEM.match(text) or (state.sCount[number] <= 0 and text.startswith(("**", "<", "__"))):
        return False
    return not any(rule(state, number, end, True) for rule in state.md.block.ruler.getRules("paragraph"))


class _Flattener:
    def __init__(self, name: str) -> None:
        self.name = name
        self.blocks: list[Block] = []
        self.indents: list[int] = []
        self.cells: list[str] = []
        self.columns: tuple[str, ...] = ()

    def flatten(self, tokens: list[Token]) -> list[Block]:
        line = 0
        for index, token in enumerate(tokens):
            line = token.map[0] + 1 if token.map else line
            if token.type == "item":
                self._item(token, line)
            elif token.type == "inline":
                self._inline(tokens[index - 1], _without_comments(token.content), line)
            elif token.type == "thead_open":
                self.columns = ()
            elif token.type == "tr_close":
                self._row(line)
            if max(len(self.indents), token.level) > MAX_NESTING:
                raise SwarmError(f"{self.name}:{line} is nested more than {MAX_NESTING} deep. Flatten it.")
        return self.blocks

    def _depth(self, indent: int) -> int:
        # One stray space does not nest.
        while self.indents and indent < self.indents[-1] + 2:
            self.indents.pop()
        return len(self.indents)

    def _item(self, token: Token, line: int) -> None:
        indent = token.meta["indent"]
        self.blocks.append(Block("item", token.content, line, self._depth(indent), token.markup))
        self.indents.append(indent)

    def _inline(self, opening: Token, text: str, line: int) -> None:
        if opening.type in ("th_open", "td_open"):
            self.cells.append(text)
        elif opening.type == "heading_open" and not (opening.markup == "-" and _NOT_A_TITLE.search(text)):
            self.indents.clear()
            self.blocks.append(Block("heading", text, line, int(opening.tag[1])))
        elif text:
            text = "\n".join(part.strip() for part in text.split("\n"))
            self.blocks.append(Block("paragraph", text, line, self._depth(opening.meta.get("indent", 0))))

    def _row(self, line: int) -> None:
        cells, self.cells = tuple(self.cells), []
        if not self.columns:
            self.columns = cells
            return
        self.indents.clear()
        text = " | ".join(filter(None, cells))
        self.blocks.append(Block("row", text, line, cells=cells, columns=self.columns))
