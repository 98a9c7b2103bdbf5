"""A reader's only way to the disk. Every answer is kept until something that it rests on changes."""

import math
import os
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from swarmhooks.core.state import PROJECT, Key, Store
from swarmhooks.errors import SwarmError
from swarmhooks.plan.matches import Matches
from swarmhooks.plan.model import fingerprint
from swarmhooks.system.files import MAX_FILE_BYTES, FileCache, Signature, decode, is_settled, signature
from swarmhooks.text.scrubbing import scrub

T = TypeVar("T")
Question = tuple[Callable[..., Any], tuple[Hashable, ...]]

HALF_WRITTEN_NS = 1_000_000_000
"""For this long after a write, a file that looks cut short is taken to be still on its way."""
_MAX_ANSWERS = 100_000
_WHOLE_TEXT = Key("plan-text:", str, PROJECT, __name__)
_LASTING = Key("plan-answer:", list[Any], PROJECT, __name__)


@dataclass(eq=False)
class Answer:
    value: Any = None
    problem: str | None = None
    stamps: dict[str, Signature | None] = field(default_factory=dict)
    """Every file and folder that it rests on."""
    until: float = math.inf
    inputs: "dict[Question, Answer]" = field(default_factory=dict)
    is_direct: bool = False
    """It looked at the disk or the clock itself, so equal inputs do not prove it still right."""

    def holds(self) -> bool:
        return time.time() < self.until and all(signature(path) == was for path, was in self.stamps.items())

    def result(self) -> Any:
        if self.problem:
            raise SwarmError(self.problem)
        return self.value


class Folder:
    """Paths are relative to `root`, with forward slashes. Hold `lock` while asking."""

    def __init__(self, root: Path, worktree: Path, files: FileCache) -> None:
        self.root, self.worktree = root, worktree
        self.lock = threading.RLock()
        self.memory: Store | None = None
        """Where a process leaves what the next one should not have to work out again."""
        self._files = files
        self._answers: dict[Question, Answer] = {}
        self._working: list[Answer] = []

    def text(self, path: str) -> str | None:
        """None where there is no such file."""
        return self.ask(_text, path)

    def loose_text(self, path: str) -> str:
        """For a file that only helps: UTF-16 is read too, and one that cannot be read is empty."""
        return self.ask(_loose_text, path)

    def content(self, path: str) -> bytes | None:
        """The bytes, for a file that need not be UTF-8."""
        full = self.full(path)
        self.watch(full)
        if not os.path.exists(full):
            return None
        real = self._files.confine(full)
        if not real.is_file():
            raise SwarmError(f"{path} is not a regular file")
        try:
            if real.stat().st_size > MAX_FILE_BYTES:
                raise SwarmError(f"{path} is over the limit of {MAX_FILE_BYTES // 1024:,} KiB")
            return real.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise SwarmError(f"{path} cannot be read: {error.strerror}") from None

    def exists(self, path: str) -> bool:
        return self.ask(_exists, path)

    def glob(self, pattern: str) -> list[str]:
        return self.ask(_glob, pattern)

    def saved_at(self, path: str) -> int:
        found = self.watch(self.full(path))
        return found[2] if found else 0

    def has_passed(self, moment: float) -> bool:
        if time.time() < moment:
            self.expire(moment)
            return False
        return True

    def full(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def watch(self, full: str) -> Signature | None:
        """Makes the answer under way rest on this file. Call it before looking at the file."""
        found = signature(full)
        self._working[-1].stamps.setdefault(full, found)
        self.expire(0 if found and not is_settled(found) else math.inf)
        return found

    def expire(self, moment: float) -> None:
        self._working[-1].is_direct = True
        self._working[-1].until = min(self._working[-1].until, moment)

    def ask(self, work: Callable[..., T], *arguments: Hashable, lasting: bool = False) -> T:
        """`work(folder, *arguments)`. A `lasting` answer must be JSON, and outlives the process."""
        return cast(T, self.answer((work, arguments), lasting=lasting).result())

    def answer(self, question: Question, *, lasting: bool = False) -> Answer:
        answer = self._answers.get(question) or (self._recall(question) if lasting else None)
        if answer is None or not (answer.holds() or self._renew(answer)):
            answer = self._work_out(question, answer)
            if lasting:
                self._keep(question, answer)
        if len(self._answers) >= _MAX_ANSWERS:
            self._answers.clear()
        self._answers[question] = answer
        if self._working:
            outer = self._working[-1]
            outer.inputs[question] = answer
            outer.stamps |= answer.stamps
            outer.until = min(outer.until, answer.until)
        return answer

    def whole_text(self, path: str, start: str) -> str | None:
        """The file as it was last read, here or by an earlier process, if `start` is only part of that."""
        if answer := self._answers.get((_text, (path,))):
            before = answer.value or ""
        else:
            before, start = self.memory[_WHOLE_TEXT.of(self.full(path))] if self.memory else "", scrub(start)
        return before if before.startswith(start) and before[len(start) :].strip() else None

    def keep_text(self, path: str, memory: Store) -> None:
        answer, key = self._answers.get((_text, (path,))), _WHOLE_TEXT.of(self.full(path))
        if answer and answer.value and memory[key] != answer.value:
            memory[key] = answer.value

    def _renew(self, answer: Answer) -> bool:
        """Files were touched. If every input still reads the same, so does the answer."""
        if answer.is_direct:
            return False
        probe = Answer()
        self._working.append(probe)
        try:
            same = all(_is_same(self.answer(question), was) for question, was in answer.inputs.items())
        finally:
            self._working.pop()
        if same:
            answer.stamps, answer.until, answer.inputs = probe.stamps, probe.until, probe.inputs
        return same

    def _work_out(self, question: Question, old: Answer | None) -> Answer:
        answer = Answer()
        self._working.append(answer)
        try:
            answer.value = question[0](self, *question[1])
        except SwarmError as error:
            answer.problem = str(error)
        finally:
            self._working.pop()
        if old and _is_same(answer, old):
            answer.value = old.value
        return answer

    def _keep(self, question: Question, answer: Answer) -> None:
        stored = [answer.value, [[path, *(found or ())] for path, found in answer.stamps.items()]]
        # A name that looks like a secret would come back redacted.
        if self.memory and answer.until == math.inf and not answer.problem and scrub(stored) == stored:
            self.memory[self._key(question)] = stored

    def _recall(self, question: Question) -> Answer | None:
        stored = self.memory[self._key(question)] if self.memory else None
        if not stored:
            return None
        stamps = {path: cast(Signature, tuple(found)) if found else None for path, *found in stored[1]}
        return Answer(stored[0], stamps=stamps, is_direct=True)

    def _key(self, question: Question) -> Key[list[Any]]:
        # Another release may read the same files otherwise.
        facts = (os.fspath(self.root), question[0].__name__, question[1], signature(__file__))
        return _LASTING.of(fingerprint(repr(facts)))


def _is_same(one: Answer, other: Answer) -> bool:
    return one.problem == other.problem and (one.value is other.value or one.value == other.value)


def _exists(folder: Folder, path: str) -> bool:
    return folder.watch(folder.full(path)) is not None


def _glob(folder: Folder, pattern: str) -> list[str]:
    return Matches(os.fspath(folder.root), pattern, folder.watch).files


def _loose_text(folder: Folder, path: str) -> str:
    try:
        content = folder.content(path) or b""
    except SwarmError:
        return ""
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    # Appending from PowerShell leaves UTF-16 lines in a UTF-8 file.
    return content.decode(encoding, "replace").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _text(folder: Folder, path: str) -> str | None:
    content = folder.content(path)
    text = None if content is None else decode(content, path)
    if text is None or text.endswith("\n") or abs(time.time_ns() - folder.saved_at(path)) >= HALF_WRITTEN_NS:
        return text
    # Empty or cut off inside a line, just now. Believing it would call the plan finished or gone.
    if before := folder.whole_text(path, text):
        folder.expire(0)
        return before
    return text
