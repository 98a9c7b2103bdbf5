"""Rebuilds what a file tool did, and does it again inside the scratch home."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .recording import Call

FILE_TEXT = ("content", "old_string", "new_string", "oldString", "newString")
PATCHED_FILE = re.compile(
    r"(?ms)^\*\*\* (Add|Update|Delete) File: ([^\n]+)\n(.*?)"
    r"(?=^\*\*\* (?:Add|Update|Delete) File|^\*\*\* End Patch)"
)


class Edit(NamedTuple):
    path: str
    before: str | None
    after: str | None


class Files:
    """Maps the author's checkout and home folder to ours. Nothing outside our home is read or written."""

    def __init__(self, home: Path, root: Path, their_root: str) -> None:
        self.home, self.root = home, root
        their_home = re.match(r"/(Users|home)/[^/]+", their_root)
        or_home = f"|{re.escape(their_home[0])}" if their_home else ""
        self._theirs = re.compile(rf"(?:({re.escape(their_root)}){or_home})(?![\w.-])")

    def ours(self, text: str) -> str:
        return self._theirs.sub(lambda found: str(self.root if found[1] else self.home), text)

    def arguments(self, call: Call) -> dict:
        arguments = {
            name: self.ours(value) if isinstance(value, str) and name not in FILE_TEXT else value
            for name, value in call.arguments.items()
        }
        if call.command and call.cwd:
            arguments.setdefault("workdir", self.ours(call.cwd))
        return arguments

    def edits(self, call: Call) -> list[Edit]:
        """Those that can be rebuilt."""
        if not call.is_edit:
            return []
        if call.after:
            found = (Edit(self.ours(path), call.before[path], text) for path, text in call.after.items())
        else:
            found = self._patches(call) if call.name == "apply_patch" else self._replacements(call)
        return [edit for edit in found if self._is_inside(edit.path)]

    def put(self, path: str, text: str | None) -> None:
        if text is None:
            Path(path).unlink(missing_ok=True)
        elif self._read(path) != text:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(text.encode(errors="replace"))

    def _is_inside(self, path: str) -> bool:
        return os.path.realpath(path).startswith(f"{self.home}/")

    def _read(self, path: str) -> str | None:
        try:
            return Path(path).read_bytes().decode() if self._is_inside(path) else None
        except (OSError, UnicodeError):
            return None

    def _patches(self, call: Call) -> Iterator[Edit]:
        for action, named, body in PATCHED_FILE.findall(call.patch):
            path = os.path.normpath(os.path.join(self.root, self.ours(named)))
            before, lines = self._read(path), body.split("\n")[:-1]
            if action == "Add":
                yield Edit(path, before, "".join(line[1:] + "\n" for line in lines))
            elif action == "Delete":
                yield Edit(path, before, None)
            elif before and "*** Move to" not in body and (after := patched(before, lines)):
                yield Edit(path, before, after)

    def _replacements(self, call: Call) -> Iterator[Edit]:
        path = os.path.join(self.root, self.ours(call.path))
        before = after = call.before.get(call.path, self._read(path))
        if "content" in call.arguments:
            yield Edit(path, before, call.arguments["content"])
            return
        for step in call.arguments.get("edits") or [call.arguments]:
            old = step.get("old_string", step.get("oldString"))
            new = step.get("new_string", step.get("newString"))
            if after is None or old is None or old not in after:
                return
            if new == "" and call.name == "Edit" and not old.endswith("\n") and old + "\n" in after:
                old += "\n"  # Claude Code deletes the line break too.
            after = after.replace(old, new, -1 if step.get("replace_all") or step.get("replaceAll") else 1)
        yield Edit(path, before, after)


def patched(text: str, patch_lines: list[str]) -> str | None:
    """Applies one file's part of a Codex patch. None where a hunk does not fit."""
    hunks = [[]]
    for line in patch_lines:
        if line.startswith("@@"):
            hunks.append([])
        elif not line.startswith("***"):
            hunks[-1].append(line or " ")
    lines, position = text.split("\n"), 0
    for hunk in filter(None, hunks):
        old = [line[1:].strip() for line in hunk if line[0] in " -"]
        new = [line[1:] for line in hunk if line[0] in " +"]
        bare = [line.strip() for line in lines]
        starts = range(position, len(lines) - len(old) + 1)
        start = next((start for start in starts if bare[start : start + len(old)] == old), None)
        if not old or start is None:
            return None
        lines[start : start + len(old)] = new
        position = start + len(new)
    return "\n".join(lines)
