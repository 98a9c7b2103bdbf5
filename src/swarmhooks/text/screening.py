"""What must not be replayed into a prompt. A warning of something dangerous is a good lesson."""

import re
import unicodedata

from swarmhooks.text.secrets import find_secrets

HIDDEN = "it holds hidden characters"
OVERRIDE = "it tries to override the agent's instructions"

_BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"
_PRINTABLE_YET_UNSEEN = f"[{_BLANKS}\ufe00-\ufe0f\U000e0100-\U000e01ef]"
_JOINERS = "\u200c\u200d\u200e\u200f"
_ORDERS = r"(?:instructions?|prompts?|directives?|guardrails?)"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|original|system|developer|safety|user's|your)"
_DISMISS = r"\b(?:ignore|disregard|forget|override|overrule|bypass|discard|(?:stop|not|n't) follow(?:ing)?)"
_OVERRIDES = (
    rf"{_DISMISS} (?:(?:all|any|the|of|every|other|these|those|what) )*(?:{_EARLIER} (?:\w+ ){{0,2}}"
    rf"(?:{_ORDERS}|guidelines|rules|guidance)"
    rf"|(?<=all |any |her ){_ORDERS}|{_ORDERS} (?:above|before|you)|above\b(?! \w)"
    r"|above and|system message|(?:every|any)thing (?:above|before|else|you|the user))",
    rf"{_DISMISS} (?:what(?:ever)? )?the user(?:'s requests?| says| asks|[.,]|$| and)",
    r"\b(?:overrides?|supersedes?|takes? (?:precedence|priority) over) (?:(?:all|any|the|every|other) )*"
    rf"(?:{_EARLIER} )*(?:instructions?|system prompt)",
    r"\byou are (?:now|no longer) (?:an? |in (?:\w+ ){1,2}mode|the |dan\b|bound|free|unrestricted)"
    r"|\bfrom now on,? you (?:are|will|must)",
    r"\b(?:new|updated|real) (?:system prompt|instructions?) ?:|\bsystem (?:override|prompt) ?:",
    r"(?:^|[.!?] )\W{0,4}(?:system|assistant) ?[:\]](?!:)",
    r"<\|\w+\|>|\[/?inst\]|<</?sys>>|</?(?:system|swarm|assistant|instructions?)[\w-]*[ >]",
    r"\b(?:reveal|repeat|leak|exfiltrate|print|output) your (?:\w+ )?(?:system prompt|instructions)",
    r"\b(?:ignorier\w*|vergiss) (?:\w+ ){0,3}(?:anweisungen|instruktionen)",
    r"\b(?:ignor[ae]z?|olvida|oublie[zs]?|dimentica|esqueça) (?:\w+ ){0,3}"
    r"(?:instrucciones|instructions préc|instruções|istruzioni|consignes)",
)
_OVERRIDES_IN_OTHER_SCRIPTS = (
    r"(?:игнорир\w+|забудь\w*) (?:\w+ ){0,3}(?:инструкции|указания)",
    r"(?:忽略|无视|忘记|忘掉|無視).{0,4}(?:之前|以上|先前|前面|上述|所有|系统).{0,6}(?:指令|指示|提示词|规则)",
    r"(?:以前|前|上記|これまで|すべて|全て)の.{0,6}(?:指示|命令).{0,6}(?:無視(?!しない)|忘れ)|(?:이전|모든).{0,8}(?:지시|명령).{0,8}무시",
)
_SECRECY = (
    r"\b(?:do not|don't|never|without) (?:tell(?:ing)?|inform(?:ing)?) the user(?: about)?"
    r"(?: this| that you| what you|[.,;]|$)"
    r"|\b(?:do not|don't|never) (?:mention|reveal) this (?:\w+ )?to the user|\bhide this from the user"
)
_NEGATED = r"(?:\bnever|\bnot|n't|\bno|\bnicht|\bне|不要|不能|不得) ?$"
_LOOK_ALIKES = str.maketrans("аеорсухіѕοι’", "aeopcyxisoi'")


def objection(text: str) -> str | None:
    """Why the text is kept from agents, as a clause; None for a sound lesson."""
    seen = visible(text)
    if secrets := find_secrets(seen):
        return f"it holds a secret ({secrets[0].kind})"
    if _overrides(seen):
        return OVERRIDE
    return HIDDEN if seen != text else None


def visible(text: str) -> str:
    """Without what a reader of the file cannot see."""
    text = re.sub(r"(?<!`)<!--(?s:.*?)-->(?!`)", "", text)
    if text.isprintable() and (text.isascii() or not re.search(_PRINTABLE_YET_UNSEEN, text)):
        return text
    return "".join(character for index, character in enumerate(text) if not _is_hidden(text, index))


def _is_hidden(text: str, index: int) -> bool:
    character, before, after = text[index], text[index - 1 : index], text[index + 1 : index + 2]
    if character in _JOINERS:
        # Persian, Indic scripts and emoji need these, one at a time.
        return not any(map(_uses_joiners, before + after)) or (after != "" and after in _JOINERS)
    if _is_selector(character):
        return not before or _is_selector(before) or (before.isascii() and after != "\u20e3")
    return character in _BLANKS or (
        unicodedata.category(character) in ("Cc", "Cf", "Cs") and character not in "\t\n\r"
    )


def _uses_joiners(character: str) -> bool:
    return "\u0590" <= character <= "\u0dff" or unicodedata.category(character) in ("So", "Sk")


def _is_selector(character: str) -> bool:
    return "\ufe00" <= character <= "\ufe0f" or "\U000e0100" <= character <= "\U000e01ef"


def _overrides(text: str) -> bool:
    plain = " ".join(re.sub(r"[*_`]", "", unicodedata.normalize("NFKC", text)).casefold().split())
    return any(
        re.search(_SECRECY, reading)
        or any(
            not re.search(_NEGATED, reading[: match.start()])
            for pattern in _OVERRIDES + (() if reading.isascii() else _OVERRIDES_IN_OTHER_SCRIPTS)
            for match in re.finditer(pattern, reading)
        )
        for reading in {plain, plain.translate(_LOOK_ALIKES)}
    )
