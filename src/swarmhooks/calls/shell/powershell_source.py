"""Rewrites PowerShell so that it avoids the gaps in the grammar.

The grammar fails on the bare words that native programs take (`--`, `--opt=value`, `./run.ps1`,
`$env:TEMP\\x`, `a, b`) and on a redirect with no space after it. Each such word is swapped for a plain name.
"""

from __future__ import annotations

import re

from swarmhooks.calls.shell.syntax import check_nesting

MASK = "Masked_"

STRING = r"""
    @'\n.*?\n'@ | @"\n.*?\n"@ | '(?:[^']|'')*+'
  | "(?:[^"`$] | `. | "" | \$\((?:[^()]|\([^()]*+\))*+\) | \$)*+"
"""
ITEM = rf"""(?: {STRING} | `[^\n] | \$\{{[^}}\n]*+\}} | @\{{\w++\}} | @(?![({{]) | [^\s(){{}};|&,'"`>@] )++"""
_TOKEN = re.compile(
    rf"""
    (?P<comment><\#.*?(?:\#>|\Z) | \#[^\n]* | `\n)
  | (?P<redirect>[1-6*]?>&[12] | [1-6*]?>>?)
  | (?P<structure>[$@]\( | @\{{(?!\w++\}}) | [(){{}};|&,\n])
  | (?P<word>{ITEM} (?: [ \t]*+,\s*+ {ITEM} )*+)
    """,
    re.X | re.S,
)
_UNDERSTOOD = re.compile(
    rf"""
    -?[A-Za-z_][\w-]*+ | \d++ | [-+*/%?!=.] | [-+*/]= | {STRING}
  | \$\{{[^}}]*+\}} | [!-]?\$[\w:?]++(?:\.\w++|\[[^\]]*+\])*+(?:\+\+|--)? | \[[\w.\[\]]++(?:::\w++|\$\w++)?
    """,
    re.X | re.S,
)
_METHOD = re.compile(r"(?:(?:\.|::|function )[\w-]+|param ?)\Z", re.I)
_ASSIGNMENT = re.compile(r"(\$[\w:]+)(\+?=)(.*)", re.S)


def respell(source: str) -> tuple[str, list[str]]:
    """The new source, in which `Masked_N` stands for the Nth of the returned words."""
    masked: list[str] = []
    in_expression = [False]

    def mask(word: str) -> str:
        if not word or _UNDERSTOOD.fullmatch(word):
            return word
        masked.append(word)
        return f"{MASK}{len(masked) - 1}"

    def replace(token: re.Match[str]) -> str:
        text, start = token[0], token.start()
        match token.lastgroup:
            case "comment":
                return " "
            case "redirect":
                return f" {text} "
            case "structure":
                if text[-1] in "({":
                    called = text == "(" and _METHOD.search(source, max(0, start - 80), start)
                    in_expression.append(text == "@{" or bool(called))
                elif text in ")}" and len(in_expression) > 1:
                    in_expression.pop()
                check_nesting(len(in_expression))
                return text
        if in_expression[-1] or (source[start - 1 : start] == ")" and text[0] in ".["):
            return text
        assignment = _ASSIGNMENT.fullmatch(text)
        return f"{assignment[1]} {assignment[2]} {mask(assignment[3])}" if assignment else mask(text)

    return _TOKEN.sub(replace, source), masked
