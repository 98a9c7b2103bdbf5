"""Reduces a lesson to the words that carry its meaning, in order. Unlike ranking, this keeps every
negation, number, symbol and preposition."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from swarmhooks.analysis.lessons.terms import without_accents
from swarmhooks.analysis.lessons.vocabulary import word_set

NOT = "not"

_LIST_MARK = r"^(?:\s*(?:[-*+•‣◦–—]\s+|[>・]\s*|#{1,6}\s+|\(?\d{1,3}[.)]\s+|\d{1,3}、|\[[ xX]\]\s+))+"
_EMPHASIS = r"(?<![A-Za-z0-9*/.])(\*{1,3}|_{1,3})(?=[^\s*_./])(.+?)(?<=[^\s*/])\1(?![A-Za-z0-9*/]|\.\w)"
_LABEL = (
    r"(?i)^\W*(?:(?:lessons?(?: learn(?:ed|t))?|learning|note|tip|important|remember|reminder|rule|gotcha"
    r"|warning|nb|fyi|takeaway|hinweis|wichtig|nota"
    r"|lección|importante|remarque|урок|важно|教训|教訓|经验|注意|重要|メモ|교훈|주의)"
    r"(?: ?#?\d+)?\s*(?::|\]|\s[-–—]\s))+\s*"
)
_LEAD_IN = (
    r"(?i)(?:^|(?<=, ))(?:(?:please|always|(?:do not|don't|never) forget to|(?:make|be) sure (?:to|that|you)"
    r"|(?:remember|note|keep in mind|ensure|we learn(?:ed|t))(?: to| that|,)|it is important to"
    r"|(?:you|we) (?:must|should|need to|have to)(?= (?!not\b)))\s+)+"
)
# Each pattern is tried only on text that holds its hint, as a first index runs them on every lesson.
_PHRASES = (
    ("can", r"(?i)\b(?:can't|cannot)\b", "can not"),
    ("won't", r"(?i)\bwon't\b", "will not"),
    ("n't", r"(?i)n't\b", " not"),
    ("'s", r"(?i)\b(it|that|there)'s\b", r"\1 is"),
    ("'re", r"(?i)'re\b", " are"),
    ("always", r"(?i)\bnot always\b", "sometimes not"),
    ("should", r"(?i)\bshould\b", "must"),
    ("must", r"(?i)^(?:you|we) must (?=not\b|never\b)", ""),
    ("do", r"(?i)\b(?:do|does) not(?: ever)?\b", NOT),
    ("never", r"(?i)\bnever(?: ever)?\b", NOT),
    (" to", r"(?i)\b(?:ha(?:s|ve)|needs?) to\b", "must"),
    ("in order", r"(?i)\bin order to\b", "to"),
    ("prior", r"(?i)\bprior to\b", "before"),
    ("rather", r"(?i)\brather than\b", "instead of"),
    (" that", r"(?i)\b(check|verify|confirm|so) that\b", r"\1"),
    (",", r"(?<=\d),(?=\d{3}\b)", ""),
    (" -", r"(?<=\s)--?(?=\s)", ","),
    ("=>", r"(?<=\s)=>(?=\s)", ","),
)
_UNSPACED_PHRASES = (
    ("[❌🚫⛔✗✘👎]", f" {NOT} "),
    ("必ず|常に|一定要|务必|(?<![申邀])请(?![求假])|记得|반드시|항상|꼭 ", ""),
    ("(?:し|する)(?:ます|てください|て下さい|こと|ようにする)", "する"),
    ("しません|しないでください|しないで下さい", "しない"),
    ("(?:こと|です)(?=。?$)", ""),
    ("不要|禁止|切勿|不得", "勿"),
    ("[之以]([前后])", r"\1"),
    ("(?<![存正现])在(?=[^,。]{1,20}[前后时中里上])", " "),
    ("(から|まで|[をにはでがへ]|[前后时中里](?![にはでの])|必须)", r"\1 "),
)
_TOKEN = (
    r"(?<![\w-])--?[A-Za-z][A-Za-z0-9-]*"  # a flag
    r"|(?<![A-Za-z0-9.])[A-Za-z0-9_~*@$.-]*+[/\\][A-Za-z0-9_~*@$./\\-]*|(?<=\s)\.\.?(?=[\s,])"  # a path
    r"|(?<![A-Za-z0-9.])[.*_]*[A-Za-z0-9]+(?:(?:[._]+|::?(?=\d))[A-Za-z0-9]+)+_*|(?<![\w.])[.*_]+[A-Za-z]\w*"
    r"|(?<![\w-])-?\d+|[^\W_][^\W_]*|[<>=!]=+|[<>=+#%$&|@~^*€£¥≤≥≠→←]|!(?=\w)|(?<=\s):(?=\w)"
)
_DROPPED = {"a", "an", "the", "always", "please", "el", "la", "los", "las", "le", "les", "der", "die", "das"}
_DROPPED |= {"siempre", "immer", "bitte", "toujours", "sempre", "всегда", "обязательно", "пожалуйста"}
_SPELLINGS = {
    **{
        word: str(value)
        for value, word in enumerate("one two three four five six seven eight nine ten".split(), 1)
    },
    "is": "be",
    "are": "be",
    "has": "have",
    "does": "do",
    "goes": "go",
    "each": "every",
    "&": "and",
    "percent": "%",
    **dict.fromkeys(("millisecond", "milliseconds"), "ms"),
    **dict.fromkeys(("sec", "secs"), "second"),
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "nunca": "no",
    "niemals": "nie",
}
_NOT_PLURAL = word_set(
    "https ftps ldaps mqtts amqps smtps imaps coaps grpcs aws ios tls dns its news windows nfs ecs sms"
)
# With a space or a hyphen inside, each of these says something else.
_UNSPLIT = word_set("nowhere notable resign resigned recover resent resort")
# Signs that are the point of a lesson, though others like them are mere punctuation.
_SIGNS = (
    r"""[{}±]|\[(?:\]|(?<=\w\[))|(?<=["'])[^\w\s]{1,3}(?=["'])|(?<=\s)["'](?=\s)|(?<=\d)-(?=\d)"""
    r"|(?<=\b[Uu][Ss][Ee] )[-_:;,.?!]{1,3}(?= )|<[aA]>"
)


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    spellings: frozenset[str]
    """Every token as it was typed."""
    literal: frozenset[str]
    """Tokens whose exact spelling matters: code, paths, units."""
    typed: str
    """Without markup, and otherwise as it was typed."""

    @property
    def signs(self) -> list[str]:
        return sorted(re.findall(_SIGNS, re.sub(r"(?<=\d)[–~](?=\d)", "-", self.typed.replace("`", ""))))

    @property
    def joined(self) -> str:
        """Spaces and hyphens aside, so that "front end", "front-end" and "frontend" agree."""
        return "".join(self.words)


def without_markup(text: str) -> str:
    """One line, without the list mark or emphasis that it was typed with. Code spans are kept."""
    text = re.sub(_LIST_MARK, "", " ".join(text.split()))
    if "*" not in text and "_" not in text:
        return text
    parts = re.split(r"(`[^`]*`)", text)
    spans = parts[1::2]
    plain = "`".join(parts[::2])
    if plain.count("`") != len(spans):
        return "".join(parts)
    plain = re.sub(_EMPHASIS, lambda match: match[0] if _is_dunder(match) else match[2], plain)
    return "".join(piece + span for piece, span in zip(plain.split("`"), [*spans, ""], strict=True))


@lru_cache(maxsize=512)
def wording(text: str) -> Wording:
    typed = _as_typed(text)
    text = _plain(typed)
    quoted = {token for span in re.findall(r"`([^`]+)`", text) for token in _tokens(span)}
    tokens = _tokens(text.replace("`", ","))
    words = (_word(token, first=position == 0) for position, token in enumerate(tokens))
    literal = {token for token in tokens if _is_literal(token)}
    return Wording(tuple(filter(None, words)), frozenset(tokens), frozenset(literal | quoted), typed)


def clauses(said: Wording) -> list[tuple[str, ...]]:
    """The words between one pause and the next."""
    parts = re.split(r"[,;—、。()]|[.:!?–]\s", _plain(said.typed))
    words = ((_word(token, first=True) for token in _tokens(part.replace("`", ","))) for part in parts)
    return [clause for part in words if (clause := tuple(filter(None, part)))]


@lru_cache(maxsize=20_000)
def _is_literal(token: str) -> bool:
    return bool(re.search(r"[A-Za-z][/._]\w|^[a-z]{2,}[A-Z]|^[KMGT][bB](?:ps)?$|^[mM](?:[AVW]h?|Hz)$", token))


def _is_dunder(match: re.Match[str]) -> bool:
    return match[1] == "__" and match[2].isidentifier() and match[2].islower()


def _as_typed(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", re.sub("([⁰¹²³⁴-⁹]+)", r"^\1", text))
        text = re.sub("[“”]", '"', re.sub("[‘’ʼ]", "'", text)).replace("−", "-")
    return re.sub(_LABEL, "", without_markup(text))


def _plain(text: str) -> str:
    text = re.sub(_LEAD_IN, "", text)
    lowered = text.lower()
    for hint, pattern, replacement in _PHRASES:
        if hint in lowered:
            text = re.sub(pattern, replacement, text)
    for pattern, replacement in () if text.isascii() else _UNSPACED_PHRASES:
        text = re.sub(pattern, replacement, text)
    return text


def _tokens(text: str) -> list[str]:
    if not text.isascii():
        # Latin names inside unspaced text are words of their own, and vowel signs belong to theirs.
        text = re.sub("([\u0e00-\u0eff\u3005\u3041-\u9fff\uac00-\ud7a3]+)", r",\1,", text)
        text = "".join(map(_as_letter, text))
    found = re.findall(_TOKEN, re.sub(r"\b(\d+(?:\.\d+)?)(?=[A-Za-z]{1,7}\b)", r"\1 ", text) + " ")
    return [
        re.sub(r"(?<=[\w/])\.$|(?<=\.{3})\.$", "", token) if token[-1] == "." else token for token in found
    ]


def _as_letter(character: str) -> str:
    """`re` does not count marks as letters: vowel signs become Yi syllables, and optional marks go."""
    if unicodedata.category(character) not in ("Mn", "Mc"):
        return character
    return chr(0xA000 + ord(character) % 0x480) if "\u0900" <= character < "\u2000" else ""


@lru_cache(maxsize=20_000)
def _word(token: str, *, first: bool) -> str:
    if token.startswith("-") and not token[-1].isdigit():
        return f"<{token}>"  # -d and -D are different flags.
    if token == "A" and not first:
        return "a"
    word = without_accents(token.casefold())
    word = _SPELLINGS.get(word, word)
    if word in _DROPPED:
        return ""
    if re.fullmatch(r"[-\d.:]+", word) or word in _UNSPLIT:
        return f"<{word}>"
    return _singular(word) if word.isalpha() and word.isascii() else word


def _singular(word: str) -> str:
    if len(word) > 2 and word not in _NOT_PLURAL and not word.endswith(("ss", "us")):
        word = re.sub(r"(?<=..)ies$", "y", word).removesuffix("s")
    word = re.sub(r"(?<=ss)e$|(?<=[cs]h)e$|(?<=[x])e$|(?<=us)e$", "", re.sub(r"(?<=..)ie$", "y", word))
    return re.sub(r"(?<=...)our$", "or", re.sub(r"(?<=...[iy])z(?=e|ing|ation)", "s", word))
