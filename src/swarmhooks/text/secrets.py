"""Find credentials in text, by their issuer's shape or by what they are assigned to."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

REDACTED = "[REDACTED]"


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


class _Rule(NamedTuple):
    kind: str
    hints: tuple[str, ...]
    """Lower-case text, one of which every match holds: most text never compiles the pattern."""
    pattern: str
    """The secret is the last group that took part, else the whole match."""
    accepts: Callable[[str], bool] = bool
    spans_lines: bool = False


_PLACEHOLDER = (
    r"(?i)[$%<{\[(*…]|\.\.\.|~?\.{0,2}/[a-z_.-]+(?:/|$)|(.)\1+$|(?:your|my|some)[_-]|x{4}"
    r"|(?:pass(?:word|wd)?|secret|token|null|none|true|false|changeme|example|placeholder|redacted|string)$"
)
_CODE = r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$"


def _is_literal(value: str) -> bool:
    return not re.match(_PLACEHOLDER, value) and not re.match(_CODE, value)


def _looks_random(value: str) -> bool:
    """Tells `hunter2x` from the `required` of "password: required"."""
    if len(value) < 6 or not value.isascii() or not _is_literal(value):
        return False
    case_changes = len(re.findall(r"[a-z][A-Z]", value))
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#^&+]", value)
    return bool(mixed) or case_changes >= 4


def _reads_as_a_password(value: str) -> bool:
    """Prose says "the token is base64-encoded" far more often than it gives one away."""
    described = r"(?i)(?:sha|base|utf|argon|pbkdf|aes|rsa?|hs|es|md|oauth|uuid|v)-?v?\d+[a-z]*\b|\d+-?[a-z]+$"
    return _looks_random(value) and not re.match(described, value)


def _is_spelt_out(value: str) -> bool:
    """Where only a password can stand, all but a variable or a blank to fill in is one."""
    return not re.match(r"(?i)[$%<{\[(*…`-]|\.\.\.|(.)\1+$|pass(?:word)?\W*$", value)


def _has_digit(value: str) -> bool:
    return any(character.isdigit() for character in value)


_START = r"(?<![A-Za-z0-9_-])"
_NAME_HINTS = tuple("pass pwd secret token key credential 密码 パスワード пароль contraseña".split())
_NAME = (
    r"(?:pass(?:word|wort|wd|phrase)|(?<![a-z])(?:pass|pwd)|secret|token|credentials?"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license|auth)[_ -]?key"
    r"|密码|パスワード|пароль|contraseña)"
)
_BARE_VALUE = r"([^\s\"'`,;&\\。，]*[^\s\"'`,;&\\。，.)])"
_WORD = r"""(?:\\?"([^"\n]{3,256}?)\\?"|'([^'\n]{3,256})'|([^\s"';|]{3,256}))"""
_ARGUMENTS = r"""(?:\s(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|\\\r?\n|[^\n;|&"']){0,300}?)??"""
# Hints, the program, and what stands before the password on its command line.
_PASSWORD_OPTIONS = (
    (("mysql", "mariadb"), r"(?:mysql|mariadb)[\w-]{0,12}", "(?:-p|--password=)"),
    (("sshpass",), r"sshpass(?=\s+-p)", "-p ?"),
    ((" login",), r"(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf) login", "(?:-p|--password) "),
    (("mongo",), r"mongo(?:sh|dump|restore|export|import)?(?=\s+(?:-|\S+[:/]))", "(?:-p|--password) "),
    (("-cli",), r"(?:redis|valkey)-cli", "(?:-a|--pass) "),
    (
        ("sqlcmd", "bcp ", "zip ", "ipmitool", "mosquitto"),
        r"sqlcmd|bcp|(?:un)?zip|ipmitool|mosquitto_\w+",
        "-P ?",
    ),
    (("ldap",), r"ldap(?:search|add|modify|delete|passwd|whoami)", "-w ?"),
    (("7z", "rar "), r"7za?|(?:un)?rar", "-p"),
    (("openssl",), "openssl", "(?:pass:|-k )"),
    (("smbclient", "rpcclient"), "smbclient|rpcclient", r"-U ?[^\s%]{1,64}%"),
    (("sqlplus",), "sqlplus", r"\w{1,64}/"),
    (("htpasswd",), "htpasswd", r"-\w{0,4}b\w{0,4} \S{1,256} \S{1,64} "),
)

_RULES = (
    _Rule(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?s:(?:(?!-----BEGIN ).)*?-----END [A-Z ]{1,50}-----"
        r"|(?:.{0,80}?[A-Za-z0-9+/=]{20,}+)*+[\s\w+/=]*+)",
        spans_lines=True,
    ),
    _Rule("AWS key", ("akia", "asia"), _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _Rule(
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,})",
    ),
    _Rule("API key", ("sk-",), _START + r"sk-[A-Za-z0-9_-]{20,}", _has_digit),
    _Rule("API key", ("sk-",), _START + r"sk-(?:(?:ant|proj)-[A-Za-z0-9_-]{16,}|[A-Za-z0-9]{20,})"),
    _Rule(
        "Stripe key",
        ("k_live_", "k_test_", "whsec_"),
        _START + r"(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{12,}",
    ),
    _Rule("Slack token", ("xox", "xapp-"), _START + r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}"),
    _Rule(
        "webhook URL",
        ("hooks.slack.com/", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([A-Za-z0-9/_-]{20,})",
    ),
    _Rule("Google key", ("aiza", "ya29.", "gocspx-"), _START + r"(?:AIza|ya29\.|GOCSPX-)[A-Za-z0-9_-]{24,}"),
    _Rule(
        "access token",
        ("glpat-", "npm_", "hf_", "pypi-", "dop_v1_", "shpat_", "hvs.", "xai-", "gsk_", "sg."),
        _START + r"(?:(?:npm_|hf_|dop_v1_|shpat_|xai-|gsk_)[A-Za-z0-9]{30,}"
        r"|(?:glpat-|pypi-Ag|hvs\.)[A-Za-z0-9_-]{20,}|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,})",
    ),
    _Rule("JSON web token", ("eyj",), _START + r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*"),
    _Rule("password in a URL", ("://",), r"://[^\s/:@]{0,256}:([^\s/]{1,256})@", _is_literal),
    _Rule(
        "authorization header",
        ("authorization",),
        r"(?i)authorization\\?[\"']?[ \t]{0,8}[:=][ \t]{0,8}\\?[\"']?(?:bearer|basic|token) ([\w.~+/=-]{6,})",
        _is_literal,
    ),
    _Rule("bearer token", ("bearer ",), r"(?i)\bbearer ([\w.~+/=-]{12,})", _looks_random),
    _Rule(
        "password",
        ("curl",),
        r"\s(?:-[A-Za-z]{0,6}[uU] ?|--(?:proxy-)?user[ =])[\"']?[^\s:\"']{1,64}:([^\s\"']{1,256})",
        _is_literal,
    ),
    *(
        _Rule("password", hints, rf"\b(?:{program})(?:\.exe)?{_ARGUMENTS}\s{option}{_WORD}", _is_spelt_out)
        for hints, program, option in _PASSWORD_OPTIONS
    ),
    _Rule(
        "password", ("-pass", "pass="), rf"\s--?[a-z-]{{0,20}}pass(?:word|wd|phrase)?={_WORD}", _is_literal
    ),
    _Rule("password", ("storepass", "keypass"), rf"\s-(?:src|dest)?(?:store|key)pass {_WORD}", _is_spelt_out),
    _Rule(
        "password",
        ("-stdin", "sudo -s", "--with-token"),
        rf"\b(?:echo(?: -n)?|printf(?: [\"']?%s[\\n\"']{{0,3}})?) {_WORD} ?\|"
        r"[^\n|]{0,200}?(?:sudo -S|--password-stdin|--with-token)",
        _is_spelt_out,
    ),
    _Rule(
        "password",
        ("identified ", "password '"),
        r"(?i)\b(?:identified (?:with \w{1,40} )?by|(?:user|role) [^\n;]{1,80}? password) "
        r"(?:'\"'\"|'?\\'?)?'([^'\n]{3,256})'",
        _is_spelt_out,
    ),
    _Rule("cookie", ("cookie:",), r"(?i)\bcookie: ?([\w.-]{1,64}=[^\n\"']{6,4096})", _has_digit),
    _Rule(
        "password",
        ("-pass", "-token", "-key", "-secret", "_access_key", "_authtoken"),
        r"(?:--(?:[a-z]{1,12}-){0,2}(?:pass(?:word|wd|phrase)?|token|(?:api|access|secret)-key|secret)"
        r"|secret_access_key|_authToken)[ =][\"']?" + _BARE_VALUE,
        _looks_random,
    ),
    _Rule(
        "assigned secret",
        _NAME_HINTS,
        rf"(?i){_NAME}\\?[\"']?[ \t]{{0,8}}(?::=|=>|[:=])[ \t]{{0,8}}\\?"
        r"(?:\"([^\"\n\\]{4,4096})\\?\"|'([^'\n]{4,4096})')",
        lambda value: _is_literal(value) and (" " not in value or _has_digit(value)),
    ),
    _Rule(
        "assigned secret",
        (*_NAME_HINTS, "cli_auth"),
        rf"(?:PASSWORD|PASSWD|_PASS|SSHPASS|MYSQL_PWD|REDISCLI_AUTH|SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)={_BARE_VALUE}",
        lambda value: len(value) > 3 and _is_literal(value),
    ),
    _Rule(
        "assigned secret",
        ("_key=",),
        r"[A-Z](?<!PUBLIC)(?<!CACHE)_KEY=[\"']?([A-Za-z0-9+/_-]{16,4096}={0,2})",
        lambda value: _looks_random(value) and len(re.findall(r"\d[A-Za-z]", value)) > 1,
    ),
    _Rule(
        "assigned secret",
        _NAME_HINTS,
        rf"(?i){_NAME}[\"'`]?(?:[ \t]{{0,8}}[:=：是は][ \t]{{0,8}}| (?:for [\w .-]{{1,30}} )?(?:is|ist|es) )"
        rf"[\"'`]?{_BARE_VALUE}",
        _reads_as_a_password,
    ),
)
_LINE_END = re.compile(r"\n(?<!\\\n)(?<!\\\r\n)")
_HINTS = frozenset(hint for rule in _RULES for hint in rule.hints)


def _matches(text: str) -> Iterator[Secret]:
    lowered = text.replace("İ", "i").lower()  # The one letter whose lower case is longer.
    present = set(filter(lowered.__contains__, _HINTS))
    for rule in _RULES if present else ():
        if hints := present.intersection(rule.hints):
            pattern = re.compile(rule.pattern)
            spans = [(0, len(text))] if rule.spans_lines else _lines_with(hints, lowered)
            for match in (match for span in spans for match in pattern.finditer(text, *span)):
                group = match.lastindex or 0
                if rule.accepts(match[group]):
                    yield Secret(rule.kind, *match.span(group))


def _lines_with(hints: set[str], text: str) -> set[tuple[int, int]]:
    """Each with the lines that a backslash joins to it. In a whole file, most lines need no search."""
    spans = set()
    for hint in hints:
        end = 0
        while (at := text.find(hint, end)) >= 0:
            line_end = _LINE_END.search(text, at)
            end = line_end.end() if line_end else len(text)
            spans.add((max(text.rfind("\n", 0, at), 0), end))
    return spans


def find_secrets(text: str) -> list[Secret]:
    """The secrets in order of position, overlapping finds joined."""
    found: list[Secret] = []
    for secret in sorted(_matches(text), key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, secret.end))
        else:
            found.append(secret)
    return found


def redact(text: str) -> str:
    """The text with each secret replaced, and what names it left readable."""
    pieces, position = [], 0
    for secret in find_secrets(text):
        pieces += [text[position : secret.start], REDACTED]
        position = secret.end
    return "".join(pieces) + text[position:]
