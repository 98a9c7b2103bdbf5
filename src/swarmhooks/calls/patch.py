"""The files a patch changes. Reads `*** Begin Patch` envelopes and unified diffs.

Both readers are lenient: a patch the tool will reject costs nothing, but a file we miss escapes the guard.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from swarmhooks.calls.paths import absolute, is_path
from swarmhooks.events import Write

_ENVELOPE_HEADER = re.compile(r"\s*\*\*\* (Add File|Update File|Delete File|Move to):(.*)")
_HUNK_HEADER = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_QUOTED = re.compile(r'"((?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*)"')
_NO_FILE = ("/dev/null", "dev/null")


@dataclass
class _Section:
    """One file's part of a patch. A missing name means that the file is created or deleted."""

    old: str | None
    new: str | None
    hunks: list[list[str]] = field(default_factory=lambda: [[]])


def parse_patch(patch: str, cwd: str) -> tuple[Write, ...]:
    lines = patch.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")
    is_envelope = "*** Begin Patch" in lines or not any(_HUNK_HEADER.match(line) for line in lines)
    readers = (_read_envelope, _read_diff) if is_envelope else (_read_diff, _read_envelope)
    sections = readers[0](lines) or readers[1](lines)
    return tuple(write for section in sections for write in _writes(section, cwd))


def _read_envelope(lines: list[str]) -> list[_Section]:
    sections: list[_Section] = []
    for line in lines:
        # Headers may be indented, except inside an update, where a leading space marks context.
        is_context = line[:1] == " " and sections and sections[-1].old and sections[-1].new
        if not is_context and (header := _ENVELOPE_HEADER.match(line)):
            action, name = header[1], header[2].strip()
            if action == "Move to" and sections:
                sections[-1].new = name
            else:
                old = None if action == "Add File" else name
                sections.append(_Section(old, None if action == "Delete File" else name))
        elif sections and line.startswith("@@"):
            sections[-1].hunks.append([])
        elif sections and line[:1] in ("+", "-", " ", ""):
            sections[-1].hunks[-1].append(line)
    return sections


def _read_diff(lines: list[str]) -> list[_Section]:
    sections: list[_Section] = []
    announced = False  # A `diff --git` line has opened a section whose `---` line is yet to come.
    old_left = new_left = 0
    for index, line in enumerate(lines):
        if line.startswith("diff --git "):
            sections.append(_Section(*_git_names(line.removeprefix("diff --git "))))
            announced, old_left, new_left = True, 0, 0
        elif line.startswith("--- ") and _opens_file(lines[index + 1 : index + 3], min(old_left, new_left)):
            following = lines[index + 1]
            if announced:
                sections.pop()
            sections.append(_Section(_diff_name(line[4:], "a/"), _diff_name(following[4:], "b/"), []))
            announced, old_left, new_left = False, 0, 0
        elif announced:
            _read_git_header(line, sections[-1])
        elif sections and line.startswith("@@"):
            counts = _HUNK_HEADER.match(line)
            old_left, new_left = (int(count or 1) for count in counts.groups()) if counts else (0, 0)
            sections[-1].hunks.append([])
        elif sections and sections[-1].hunks and line[:1] in ("+", "-", " ", ""):
            sections[-1].hunks[-1].append(line)
            old_left -= line[:1] != "+"
            new_left -= line[:1] != "-"
    return sections


def _opens_file(following: list[str], lines_left: int) -> bool:
    """Inside a hunk, `--- ` may be a removed `-- ` line. Models miscount, so a hunk header decides too."""
    second, third = (*following, "", "")[:2]
    return second.startswith("+++ ") and (lines_left <= 0 or third.startswith("@@"))


def _read_git_header(line: str, section: _Section) -> None:
    """Renames, empty files and binary files have only these lines."""
    if line.startswith("rename from "):
        section.old = _unquote(line.removeprefix("rename from "))
    elif line.startswith(("rename to ", "copy to ")):
        section.new = _unquote(line.split(" ", 2)[2])
    elif line.startswith(("new file mode", "copy from ")):
        section.old = None
    elif line.startswith("deleted file mode"):
        section.new = None


def _git_names(names: str) -> tuple[str | None, str | None]:
    """Names may hold spaces. They are equal unless rename lines follow, so the middle divides them."""
    middle = len(names) // 2
    return _diff_name(names[:middle], "a/"), _diff_name(names[middle + 1 :], "b/")


def _diff_name(text: str, prefix: str) -> str | None:
    name = _unquote(text.partition("\t")[0].strip())
    return None if name.removeprefix(prefix) in _NO_FILE else name.removeprefix(prefix)


def _unquote(name: str) -> str:
    """Git quotes unusual names as C strings, with UTF-8 bytes in octal."""
    if not (quoted := _QUOTED.fullmatch(name)):
        return name
    raw = codecs.decode(quoted[1].encode(errors="replace"), "unicode_escape").encode("latin-1")
    return raw.decode(errors="replace")


def _writes(section: _Section, cwd: str) -> Iterator[Write]:
    old, new = (
        absolute(name, cwd) if name and is_path(name) else None for name in (section.old, section.new)
    )
    if new is None:
        if old is not None:
            yield Write(old, deleted=True)
    elif old is None:
        added = (line[1:] + "\n" for hunk in section.hunks for line in hunk if line[:1] == "+")
        yield Write(new, content="".join(added))
    else:
        pairs = ((_side(hunk, "+"), _side(hunk, "-")) for hunk in section.hunks)
        changes = tuple((before, after) for before, after in pairs if before != after)
        yield Write(new, replacements=changes, moved_from=old if old != new else None)


def _side(hunk: list[str], other_side: str) -> str:
    return "".join(line[1:] + "\n" for line in hunk if line[:1] != other_side)
