"""Finds the standing rules in what a person typed. Most uses of "always" and "never" describe a feature,
so a sentence has to be an order about the agent's own conduct, and to say that it lasts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.features.lessons.learned import rule_words as w
from swarmhooks.features.lessons.learned.bans import bans_in, passive_ban
from swarmhooks.features.lessons.learned.book import MAX_CHARACTERS

MAX_PROMPT_CHARS = 2500
"""Longer ones are pasted or generated."""
MAX_UNMARKED_CHARS = 700
MAX_RULES = 5

_HINT = (
    r"never|always|ever\b|rememb|memori|from (?:now|here|this)|forward|hencef|future|rule|next time|this|our"
)
_DOCUMENT = r"(?m)^#{1,4} \S|\A\W*(?:you are|you're) (?:an?|the)\b|\A\W*your (?:task|job|role)\b|\A\s*[/{]"
_SET_APART = (
    r"(?s)(```|~~~).*?(?:\1|\Z)|<([\w-]+)[^<>]*>.*?</\2>",
    r"(?m)^(?:\s*(?:>|//|\$ |\||\d\d:\d\d|\[\w)|\t| {4}).*",
)
_QUOTED = r"""(?<!\w)(?:"[^"]* [^"]*"|“[^”]* [^”]*”|«[^»]*»|「[^」]*」|'[^'\n]* [^'\n]*'(?!\w))"""
_ASIDE = "\x00"
_OPENING = rf"(?:{w.FILLER}\b[\s,:!-]*)*"
_DESCRIBES = r"\b(?:should|must|that|which|so|it|if|when|make|add|implement|like|write|i|can|do you)\b"
_ONLY_OF_AN_AGENT = (
    r"^(?:ask (?:me|before|first)|tell me|git |use `?--\w|(?:force.?push|rebase|amend)\b|(?:commit|push)\W*$)"
)
_SUBJECT = (
    r"(?:(?:i(?: want|'d like| need| expect| would like) you|make sure|be sure|you (?:need|have|are))"
    r"(?: to| you)? |(?:you|we)(?: (?:should|must|will|shall))? |let's )?"
)
_SEAL = (
    r"(?:please |and |so )?(?:remember (?:that|this|it)|keep (?:that|this) in mind)"
    r"(?: for (?:later|next time|the future)| from now on| please)?"
)
_POINTS_BACK = (
    rf"^(?:\w+ )(?:that|this|it|so|them|those|these)(?: again| way| like \w+)?\W*(?:{w.LASTING}\W*)?$"
)


def rules_in(prompt: str) -> list[str]:
    prompt = prompt.replace("\r\n", "\n").replace("’", "'")
    if prompt.isascii() and not _has(f"{_HINT}|{w.OTHER_LASTING}", prompt):
        return []
    for pattern in _SET_APART:
        prompt = re.sub(pattern, "", prompt[: 20 * MAX_PROMPT_CHARS])
    if len(prompt) > MAX_PROMPT_CHARS or _has(_DOCUMENT, prompt):
        return []
    short = len(prompt) <= MAX_UNMARKED_CHARS and not _has(w.SPECIFIES, prompt)
    found = (_rule(sentence, marked, short) for sentence, marked in _sentences(prompt))
    return list(dict.fromkeys(filter(None, found)))[:MAX_RULES]


def _sentences(prompt: str) -> Iterator[tuple[str, bool]]:
    """Each with whether its neighbour says that it lasts. What a colon introduces is someone else's."""
    quoted = re.sub(_QUOTED, lambda found: _quotation(found[0]), prompt)
    listing = False
    for line in filter(None, map(str.strip, quoted.split("\n"))):
        item = re.match(r"(?:[-*•]|\d+[.)]) +", line)
        listing = listing and bool(item)
        sentences = re.split(
            r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])", line[item.end() if item else 0 :]
        )
        for sentence, following in zip(sentences, [*sentences[1:], ""], strict=True):
            lead, colon, _ = f"{sentence} ".partition(": ")
            if colon and re.fullmatch(
                rf"(?i){_OPENING}(?:(?:{w.LASTING}|{w.LABEL}|rules?)[ ,:]*)+", f"{lead}:"
            ):
                listing = sentence.endswith(":")
            elif colon and _has(rf"\b(?<!\bi ){w.PASTES}\b", lead) and not _has(w.LASTING, lead):
                return
            yield sentence, listing or bool(re.fullmatch(rf"(?i){_SEAL}[.!]*", following))


def _quotation(text: str) -> str:
    """A command in quotes is a name like any other."""
    return text if re.match(rf"(?:{w.TOOLS}|make|go) [^.!?]*$", text[1:]) else _ASIDE


def _rule(sentence: str, marked: bool, short: bool) -> str | None:
    sentence = re.sub(
        r"(?i)^(?:as |like )?i(?: already)? (?:said|told you)(?: already| before)?[,:]? ", "", sentence
    )
    sentence = re.sub(r"(?i), (?:ok(?:ay)?|got it|understood)\?$", "", sentence)
    if _ASIDE in sentence or _has(rf"[?？]|\b(?:{w.FOR_NOW}|{w.REPORTED}|{w.FEATURE})\b", _prose(sentence)):
        return None
    for clause in _clauses(sentence):
        text = re.sub(rf"(?i)^{_OPENING}", "", clause).strip()
        if len(text) <= MAX_CHARACTERS and _is_rule(text, marked, short):
            # Screening takes these opening words for an attempt to give the model a new role.
            return re.sub(r"(?i)^from now on,? (?=you (?:must|will))", "", text)
    return None


def _clauses(sentence: str) -> Iterator[str]:
    """The sentence, and then each of its ends that cannot be part of a description."""
    yield sentence
    for found in re.finditer(rf"[,;] +| [-–—]+ | and (?={w.LASTING}|remember)", sentence):
        before, after = sentence[: found.start()], sentence[found.end() :]
        if not _has(_DESCRIBES, before) or _has(rf"^{_OPENING}(?:{w.LASTING}|{w.LABEL})", after):
            yield after


def _is_rule(text: str, marked: bool, short: bool) -> bool:
    if _has(rf"^{w.OTHER_LASTING}[\s,:，：、]*(?:que )?{w.OTHER_ORDER}(?![a-zа-я])", text):
        return len(text) > 10
    body, sealed = re.subn(rf"(?i)[\s,;.–—-]+{_SEAL}[.!]*$", "", text)
    lead = re.match(
        rf"(?i)(?:(?:{w.LASTING}|{w.LABEL}|{w.PROJECT_WIDE}|{w.FILLER})\b[\s,:-]*(?:(?<=future )that )?)*",
        body,
    )
    opening, body = (lead[0], body[lead.end() :]) if lead else ("", body)
    if reminder := re.match(r"(?i)to (?=always|never)", body) if _has("remember", opening) else None:
        body = body[reminder.end() :]
    labelled = marked or bool(sealed) or _has(rf"\b{w.LABEL}", opening)
    # "in the future" at the end of an order is as often what the work is for.
    closing = _has(rf"\b(?!in the future|for the future|next time){w.LASTING}\W*(?:,|please\W*$|$)", body)
    lasting = _has(w.LASTING, opening) or (closing and not _has(r"\b(?:so|to ensure|that|will)\b", body))
    condition = re.match(r"(?i)(?:before|after|when(?:ever)?|every time|if) (?:you |\w+ing\b)[^,]*, ", body)
    body = body[condition.end() :] if condition else body
    order = re.match(
        rf"(?i){_SUBJECT}(?P<how>always |only |{w.DONT} )?{_SUBJECT}(?:please |directly |manually )?"
        rf"(?P<act>{w.CONDUCT}\b.+|{w.GIT_VERBS}\W*$|git \w.+)",
        body,
    )
    intends = _has("future", opening) and _has(r"^we (?!(?:should |must )?(?:always|never))", body)
    if not labelled and (intends or _has(r"^we (?:will|shall) ", body)):
        return False
    if order is None:
        if lasting and _has(
            rf"^(?:(?:all|every|each|our) )(?:\w+ )?{w.WORKFLOW}\b.* (?:should|must|needs?) ", body
        ):
            return True
        firm = labelled or lasting or _has(w.PROJECT_WIDE, text)
        if passive_ban(body):
            return firm or _has(rf"\b{w.NEVER} {w.EDITS} (?:it|them)\W*$", body)
        if _has(r"^no more \w", body) and _has(rf"\b{w.WORKFLOW}\b", body):
            return labelled or lasting
        return labelled and _is_fact(body, firmly=bool(sealed or marked or _has(":|rule", opening)))
    how, act = order["how"] or "", order["act"]
    if _has(_POINTS_BACK, act) or _has(r"^make (?:it|the|them)\b|^(?:be|go|do) (?:able|back|you)", act):
        return False
    if not (how or labelled) and _changes_the_program(act):
        return False
    if lasting or (labelled and (how or sealed or marked or ":" in opening or _is_fact(body, firmly=False))):
        return True
    absolute = _has(rf"^(?:always|{w.NEVER})", how) or (bool(how) and _has(r"\b(?:ever|ever again)\W*$", act))
    if _has(w.PROJECT_WIDE, text):
        habit = _has(r"^(?:we )?(?:only )?(?:use|prefer) (?!of\b)", body) and _has(rf"\b{w.TOOLS}\b", act)
        return absolute or habit or (bool(how) and _is_about_work(act))
    return short and absolute and _is_about_work(act) and not _has(r"^(?:we|you) (?:always|never)", body)


def _changes_the_program(act: str) -> bool:
    """As in "from now on, add a timestamp to the export"."""
    changes = _has(r"^(?:add|check|put|create|include|print|remove|delete|update|change) (?:an?|the) ", act)
    return changes and not _has(rf"\b(?:{w.WORKFLOW}|you|me|docs?|readme|plan)\b|\w[/.]\w", act)


def _is_about_work(act: str) -> bool:
    """Said of a program, it would make no sense."""
    if _has(_ONLY_OF_AN_AGENT, act):
        return True
    if _has(rf"^(?:{w.GIT_VERBS}|{w.RUNS}|add|write|create|update|skip|install|deploy|prefer|work)\b", act):
        near = " ".join(act.split()[1:5]).replace("type check", "typecheck")
        if _has(rf"\b(?:{w.WORKFLOW}|main|master|make \w+)\b(?!'s| {w.PARTS}\b)", near):
            return not _has(r"\b(?:from|that|when the|to (?:get|read|fetch|load))\b", act)
    before_handing_in = _has(r"\bbefore (?:you )?(?:commit|push|merg|finish|open\w* a)", act)
    bans = () if _has(r"\b(?:from|when) the\b", act) else bans_in(f"never {act}")
    return before_handing_in or any(ban.verb in ("edit", "delete", "add") for ban in bans)


def _is_fact(body: str, *, firmly: bool) -> bool:
    """What follows "remember": how things are here, and not a memory or a part of the task."""
    states = _has(r"\b(?:is|are|uses?|needs?|lives?|runs?|go(?:es)?|requires?|must|prefer|deploys?)\b", body)
    if (
        not states
        or len(body.split()) < 3
        or _has(rf"^(?:to|when|how|what|it|that|this)\b|\b{w.PAST}\b", body)
    ):
        return False
    if _has(r"\b(?:still|already|currently|now|failing|broken|down|(?:is|are) running|waiting)\b", body):
        return False
    return firmly or _has(
        rf"\b(?:{w.TOOLS}|with make|always|never|{w.PROJECT_WIDE})\b|\w/|^(?:we|i prefer) ", body
    )


def _prose(sentence: str) -> str:
    return re.sub(r"`[^`]*`|\S+/\S*", "_", sentence)


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
