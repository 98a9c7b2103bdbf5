"""Rewrites PowerShell so that it avoids the gaps in the grammar.

The grammar fails on the bare words that native programs take (`--`, `--opt=value`, `./run.ps1`,
`$env:TEMP\\x`) and on a redirect with no space after it. Each such word is swapped for a plain name.
"""

from __future__ import annotations

import re

from swarmhooks.analysis.shell.syntax import check_nesting

MASK = "Masked_"

STRING = r"""
    @'\n.*?\n'@ | @"\n.*?\n"@ | '(?:[^']|'')*+'
  | "(?:[^"`$] | `. | "" | \$\((?:[^()]|\([^()]*+\))*+\) | \$)*+"
"""
_TOKEN = re.compile(
    rf"""
    (?P<comment><\#.*?(?:\#>|\Z) | \#[^\n]* | `\n)
  | (?P<redirect>[1-6*]?>&[12] | [1-6*]?>>?)
  | (?P<structure>[$@]\( | @\{{ | [(){{}};|&,\n])
  | (?P<word>(?: {STRING} | `[^\n] | \$\{{[^}}\n]*+\}} | @\{{\w*+\}} | [^\s(){{}};|&,'"`>] )++)
    """,
    re.X | re.S,
)
_UNDERSTOOD = re.compile(
    rf"""
    -?[A-Za-z_][\w-]*+ | \d++ | [-+*/%?!=.] | [-+*/]= | {STRING}
  | [!-]?\$[\w:?]++(?:\.\w++|\[[^\]]*+\])*+(?:\+\+|--)? | \[[\w.\[\]]++(?:::\w++|\$\w++)?
    """,
    re.X | re.S,
)
_ASSIGNMENT = re.compile(r"(\$[\w:]+)(\+?=)(.*)", re.S)


def respell(source: str) -> tuple[str, list[str]]:
    """The new source, in which `Masked_N` stands for the Nth of the returned words."""
    masked: list[str] = []
    depth = 0

    def mask(word: str) -> str:
        if not word or _UNDERSTOOD.fullmatch(word):
            return word
        masked.append(word)
        return f"{MASK}{len(masked) - 1}"

    def replace(token: re.Match[str]) -> str:
        nonlocal depth
        text, before = token[0], source[token.start() - 1 : token.start()]
        match token.lastgroup:
            case "comment":
                return " "
            case "redirect":
                return f" {text} "
            case "structure":
                depth += (text[-1] in "({") - (text in ")}")
                check_nesting(depth)
                return text
        if before == ")" and text[0] in ".[":
            return text
        assignment = _ASSIGNMENT.fullmatch(text)
        return f"{assignment[1]} {assignment[2]} {mask(assignment[3])}" if assignment else mask(text)

    return _TOKEN.sub(replace, source), masked
