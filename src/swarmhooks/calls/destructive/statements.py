"""Finds the statement that destroys data in SQL, a MongoDB script or Redis commands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import Command
from swarmhooks.calls.site import Site

_VERBS = re.compile(r"drop|truncate|delete|update", re.I)
_OPTION = re.compile(r"--[\w-]+=|-[A-Za-z]*?[ceQq](?=[A-Za-z]+\s)")
# An opening without its end takes the rest, so no text is scanned twice.
_TOKEN = r"""(?P<comment> --[^\n]* | /\*(?!!).*?(?:\*/|\Z) | {comment} )
  | (?P<text> [Ee]'(?:[^'\\]|\\.)*+'? | '{quoted}'? | \$(?P<tag>\w*)\$ (?P<body>.*?) (?:\$(?P=tag)\$|\Z) )
  | (?P<end> ; | \\[gG]\b | ^[ \t]*(?:[\\.][A-Za-z][^\n;]* | [Gg][Oo][ \t\r]*$) )
  | "[^"]*"? | `[^`]*`? | [\w\x01\x02]+ | [(),=]"""
_STANDARD = re.compile(_TOKEN.format(comment=r"/\*!\d*", quoted="[^']*"), re.X | re.S | re.M)
_MYSQL = re.compile(
    _TOKEN.format(comment=r"/\*!\d* | \#[^\n]*", quoted=r"(?:[^'\\]|\\.)*+"), re.X | re.S | re.M
)
_MYSQL_CLIENTS = ("mysql", "mariadb", "mycli")
_OPENERS = ("BEGIN", "THEN", "ELSE", "LOOP")
_DROPS_NO_DATA = "CONSTRAINT DEFAULT NOT INDEX KEY PRIMARY FOREIGN CHECK IDENTITY EXPRESSION".split()
_AFTER_CONDITION: tuple[list[str], ...] = ([], ["RETURNING"], ["ORDER"], [")"])
_MONGO_TEXT = re.compile(r"""//[^\n]*|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""")
_MONGO = re.compile(
    r"\.(dropDatabase|drop)\s*\(|\.(deleteMany|remove|updateMany)\s*\(\s*(?:\{\s*\}|\))|\{\s*(dropDatabase)\s*:"
)
_REDIS_VALUED = "-h -p -a -n -u -s -r -i -d -t --user --pass --cacert --cert --key --sni --pattern"
_MAX_SHOWN_WORDS = 6


def in_arguments(command: Command, site: Site) -> str:
    texts = (word[found.end() :] if (found := _OPTION.match(word)) else word for word in command.args)
    # Each `-c` goes to the same connection, and a line break ends the comment that an option looks like.
    return in_sql("\n;".join((*texts, command.input)), mysql=command.program in _MYSQL_CLIENTS)


def in_sql(text: str, *, mysql: bool = False) -> str:
    """The first words of the first such statement that is not rolled back."""
    if not _VERBS.search(text):
        return ""
    pending, in_transaction, temporary = "", False, set()
    for spelled in _statements(text, mysql):
        words = [word.upper() for word in spelled]
        if words[0] in ("BEGIN", "START") and len(words) < 3:
            in_transaction = True
        elif words[0] == "ROLLBACK" and "TO" not in words:
            pending, in_transaction = "", False
        elif words[0] in ("COMMIT", "END") and pending:
            break
        elif words[0] in ("COMMIT", "END"):
            in_transaction = False
        elif words[:3] in (["CREATE", "TEMP", "TABLE"], ["CREATE", "TEMPORARY", "TABLE"]):
            temporary.update(words[3:4])
        elif _destroys(words) and not (words[-1] in temporary and "," not in words):
            pending = pending or " ".join(spelled[:_MAX_SHOWN_WORDS])
            # MySQL commits before it changes a table's shape.
            if not in_transaction or (mysql and words[0] not in ("DELETE", "UPDATE")):
                break
    return pending


def in_mongo_script(command: Command, site: Site) -> str:
    texts = (*Options(command.args, "--eval").values("--eval"), command.input)
    return next(filter(None, map(in_mongo, texts)), "")


def in_mongo(text: str) -> str:
    found = _MONGO.search(_MONGO_TEXT.sub('""', text))
    return f"{found[1] or found[2] or found[3]}()" if found else ""


def flushes(command: Command, site: Site) -> str:
    options = Options(command.args, _REDIS_VALUED)
    words = options.operands[2:] if options.has("--cluster") else options.operands
    verbs = words[:1] or [word for line in command.input.splitlines() for word in line.split()[:1]]
    return next((verb for verb in verbs if verb.lower() in ("flushall", "flushdb")), "")


def _statements(text: str, mysql: bool, *, nested: bool = False) -> Iterator[list[str]]:
    """Each as its words, without comments, and with a quote in place of each string."""
    words: list[str] = []
    for token in (_MYSQL if mysql else _STANDARD).finditer(text):
        if token["end"] or (nested and token[0].upper() in _OPENERS):
            yield from [words] if words else []
            words = []
        elif token["body"] and words and words[0].upper() == "DO" and not nested:
            yield from _statements(token["body"], mysql, nested=True)
        elif not token["comment"]:
            words.append("'" if token["text"] else token[0])
    yield from [words] if words else []


def _destroys(words: list[str]) -> bool:
    match words:
        case ["DROP", "TEMPORARY", *_] | ["TRUNCATE", "(", *_]:
            return False
        case ["DROP", _, _, *_] | ["TRUNCATE", _, *_]:
            return True
        case ["ALTER", "TABLE", *rest]:
            pairs = pairwise(rest)
            return any(word in ("DROP", "TRUNCATE") and what not in _DROPS_NO_DATA for word, what in pairs)
        case ["IF", *rest]:
            return "DROP" in rest or "TRUNCATE" in rest
        case ["DELETE" | "UPDATE" | "WITH", _, *_]:
            return _changes_every_row(words)
        case ["EXPLAIN", *rest]:
            return "ANALYZE" in rest[:4] and _changes_every_row(rest)
    return False


def _changes_every_row(words: list[str]) -> bool:
    """A condition counts only for the statement in whose brackets it stands."""
    unlimited = [False]
    for index, word in enumerate(words):
        if word == "(":
            unlimited.append(False)
        elif word == ")" and len(unlimited) > 1:
            if unlimited.pop():
                return True
        elif word in ("DELETE", "UPDATE"):
            unlimited[-1] |= index == 0 or words[index - 1] in ("(", ")", "ANALYZE", "VERBOSE")
        elif word == "WHERE" and not _is_always_true(words[index + 1 : index + 5]):
            unlimited[-1] = False
    return any(unlimited)


def _is_always_true(words: list[str]) -> bool:
    conditions = (["1", "=", "1"], ["TRUE"], ["1"])
    return any(words[: len(one)] == one and words[len(one) :][:1] in _AFTER_CONDITION for one in conditions)
