"""The paths and commands that a rule forbids by name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from swarmhooks.features.lessons.learned import rule_words as w

_VERBS = {"edit": w.EDITS, "delete": w.DELETES, "read": w.READS, "add": "commit(?:ting)?|stage|check in"}
_ANY_VERB = f"(?:{'|'.join(_VERBS.values())})"
_OTHER_EDITS = (
    r"(?:nunca|no|não|nie(?:mals)?|ne|никогда не|не) "
    r"(?:toques?|edites?|modifiques?|modifie|touche|mexa|трогай|меняй|редактируй)"
    r"(?: jamais| pas)?(?: à| em)? "
    r"|不要(?:修改|改动|改|动|编辑) ?"
)
_PASSIVE = (
    r"(?<!\S)(\S+(?: folder| directory)?) (?:(?:is|are) (?:off.limits|read.only)"
    r"|(?:must|should) (?:never|not) be (?:touched|edited|modified|changed))"
    r"|\bleave (.+?) (?:alone|untouched)"
    r"|\b(?:stay (?:out of|away from)|hands off) (.+)"
)
_ASK_FIRST = r"ask(?: me)?(?: first)? before(?: you)?"
_CLAUSE_END = (
    r";|[.!](?:\s|$)| [-–—] |,? (?:but|because|since|as|instead|use|always|it|they|except|remember)\b"
)
_BEFORE_PATH = (
    r"(?:(?:the|any(?:thing)?|of|my|our|files?|folder|directory|code|generated|in|under|inside|to) )*"
)
_CONDITION = (
    r"\b(?:without|unless|before|after|when|while|if)\b(?! (?:ask|my |permission|approval|i |checking w))"
)
_BRANCH = r" (?:\w+ )?(?:to|on|onto|into) (?:the )?[`'\"]?(?:origin/)?([\w/.-]*\w)"
_ENDS_COMMAND = (
    r"(?:in|on|for|to|here|again|directly|or|and|without|unless|anymore|ever|from|at|commands?|please)$"
)


class Ban(NamedTuple):
    verb: str
    """What may not be done to a path: `edit`, `delete`, `read` or `add` (to git). Else `run`."""
    words: tuple[str, ...]
    """The path, or the command's words."""
    branch: str = ""


@lru_cache(maxsize=128)
def bans_in(rule: str) -> tuple[Ban, ...]:
    """A ban under a condition, as in "never commit without running the tests", names no call."""
    found: list[Ban] = []
    for negation in re.finditer(rf"(?i)\b(?:{w.DONT}|{_ASK_FIRST}) (?:ever |directly |manually )?", rule):
        clause = re.split(f"(?i){_CLAUSE_END}", rule[negation.end() :])[0]
        if not re.search(f"(?i){_CONDITION}", clause):
            found += [*_of_paths(clause)] or _of_commands(clause)
    for rival in re.finditer(
        rf"(?i)\buse .*?(?:, not|, never| instead of| rather than) (`.*|{w.TOOLS}\b.*)", rule
    ):
        found += _named_commands(re.split(f"(?i){_CLAUSE_END}", rival[1])[0])
    for order in re.finditer(f"(?i){_OTHER_EDITS}", rule):
        found += (Ban("edit", (path,)) for path in _paths(rule[order.end() :]))
    return tuple(dict.fromkeys((*found, *passive_ban(rule))))


def passive_ban(rule: str) -> list[Ban]:
    """As in "a.py is off limits" and "leave a.py alone"."""
    named = (found[1] or found[2] or found[3] for found in re.finditer(_PASSIVE, rule, re.IGNORECASE))
    return [Ban("edit", (path,)) for objects in named for path in _paths(objects)]


def _of_paths(clause: str) -> Iterator[Ban]:
    if verbs := re.match(rf"(?i)(?:{_ANY_VERB}(?:, or |, | or | and |/| ))+", clause):
        for verb, pattern in _VERBS.items():
            if re.search(rf"(?i)\b(?:{pattern})\b", verbs[0]):
                yield from (Ban(verb, (path,)) for path in _paths(clause[verbs.end() :]))


def _paths(objects: str) -> Iterator[str]:
    """Only those that the verb acts on, and not the file in "never change the port in app.py"."""
    from swarmhooks.features.lessons.mentions import named_paths

    for part in re.split(r",? (?:or|and|nor) |, |，", objects):
        first, *rest = re.sub(f"(?i)^{_BEFORE_PATH}", "", part).split() or [""]
        name = first.strip("`'\"@()。").replace("\\", "/")
        if rest[:1] and re.match(r"(?i)folder|dir(?:ectory)?\b", rest[0]):
            yield f"{name.rstrip('/')}/"
        elif name.startswith(("/", "~/")) or re.match(r"`[\w*-]+\.[a-z]{1,8}`", first):
            yield name
        elif paths := named_paths(name):
            yield paths[0]
        else:
            return


def _of_commands(clause: str) -> list[Ban]:
    if git := re.match(rf"(?i)({w.GIT_VERBS})(?: or ({w.GIT_VERBS}))?\b(.*)", clause):
        rest = re.sub(rf"(?i) ?(?:{w.PROJECT_WIDE}|{w.LASTING})", "", git[3])
        branch = re.match(_BRANCH, rest)
        if branch or re.match(
            r"(?i)\W*$| (?:anything|again|ever|yourself|here|without|unless|commits)\b", rest
        ):
            verbs = filter(None, git.group(1, 2))
            return [Ban("run", _git_words(verb.lower()), branch[1] if branch else "") for verb in verbs]
    verb = re.match(rf"(?i){w.RUNS} (?:the |a )?|(?={w.TOOLS} |`)", clause)
    return list(_named_commands(clause[verb.end() :])) if verb else []


def _git_words(verb: str) -> tuple[str, ...]:
    if verb.startswith("force"):
        return "git", "push", "--force"
    if verb.startswith("amend"):
        return "git", "commit", "--amend"
    names = ("push", "commit", "rebase", "merge", "stash")
    return "git", next((name for name in names if verb.startswith(name[:4])), verb)


def _named_commands(objects: str) -> Iterator[Ban]:
    for part in re.split(r",? (?:or|nor) |, ", objects):
        if quoted := re.match(r"""([`"'])(.+?)\1""", part):
            yield Ban("run", tuple(quoted[2].split()))
        elif re.match(rf"(?i)(?:{w.TOOLS}|make|go)(?![\w-])|--\w|\.?[\w-]*/[\w/.-]+|[\w-]+\.sh\b", part):
            words = part.split()
            end = next((at for at, word in enumerate(words) if re.match(_ENDS_COMMAND, word)), len(words))
            yield Ban("run", tuple(words[:end]))
        else:
            return
