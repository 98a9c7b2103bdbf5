"""`swarmhooks merge-driver`, which git runs. It only takes needless conflicts out of the three versions.

`git merge-file` then merges them, as it does where we are missing or fail.
"""

from pathlib import Path
from typing import NamedTuple

from swarmhooks.core.cli import show
from swarmhooks.core.settings.schema import NOTES_PATH
from swarmhooks.features.team.merge_notes import join_bullets
from swarmhooks.features.team.merge_side import favoured_side
from swarmhooks.features.team.merge_ticks import share_ticks
from swarmhooks.system.file_kinds import MAX_FILE_BYTES
from swarmhooks.system.merging import Conflict, lines_of, merge

_BOM = "\ufeff"


class _Form(NamedTuple):
    """How a file is saved. Each part merges by itself, as an editor may change one on any save."""

    bom: bool
    crlf: bool
    unended: bool

    @classmethod
    def of(cls, text: str) -> "_Form":
        crlf = 0 < text.count("\r\n") == text.count("\n")
        return cls(text.startswith(_BOM), crlf, bool(text) and not text.endswith("\n"))

    def applied(self, text: str) -> str:
        text = text.removesuffix("\n") if self.unended else text
        return _BOM * self.bom + (text.replace("\n", "\r\n") if self.crlf else text)


def command(ours: Path, base: Path, theirs: Path, path: str, git_process: int) -> None:
    """For git, which `init` sets up to call it: settles ticks and added notes before a merge."""
    _settle(ours, base, theirs, path)
    if side := favoured_side(git_process):
        show(f"--{side}")  # An option for `git merge-file`.


def _settle(ours: Path, base: Path, theirs: Path, path: str) -> None:
    files = (ours, base, theirs)
    if any(file.stat().st_size > MAX_FILE_BYTES for file in files):
        return
    texts = [file.read_bytes().decode(errors="surrogateescape") for file in files]
    if any("\0" in text for text in texts):
        return
    forms = [_Form.of(text) for text in texts]
    texts = [text.removeprefix(_BOM) for text in texts]
    if all(form.crlf or "\r\n" not in text for form, text in zip(forms, texts, strict=True)):
        texts = [text.replace("\r\n", "\n") for text in texts]
    else:
        forms = [form._replace(crlf=False) for form in forms]
    form = _Form(*(right if left == old else left for left, old, right in zip(*forms, strict=True)))
    texts = _versions([share_ticks(part) if isinstance(part, Conflict) else part for part in merge(*texts)])
    if f"/{path}".lower().endswith(f"/{NOTES_PATH}"):
        texts = _versions(_with_bullets_joined(merge(*texts)))
    # The base comes last: stopped half-way, this leaves at worst a conflict.
    for side in (0, 2, 1):
        files[side].write_bytes(form.applied(texts[side]).encode(errors="surrogateescape"))


def _with_bullets_joined(parts: list[str | Conflict]) -> list[str | Conflict]:
    joined: list[str | Conflict] = []
    in_code = False
    for part in parts:
        if isinstance(part, str):
            in_code ^= part.lstrip().startswith(("```", "~~~"))
        elif not in_code and (lines := join_bullets(part)) is not None:
            joined += lines_of("".join(lines))
            continue
        joined.append(part)
    return joined


def _versions(parts: list[str | Conflict]) -> list[str]:
    """Ours, the base and theirs, which now differ only in the conflicts."""
    return [
        "".join(part if isinstance(part, str) else "".join(part[side]) for part in parts) for side in range(3)
    ]
