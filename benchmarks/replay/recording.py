"""A recorded session, whichever host wrote it, with room for what the product answers."""

from dataclasses import dataclass, field

SHELLS = ("Bash", "bash", "exec_command", "shell_command", "shell")
EDITORS = ("Edit", "Write", "MultiEdit", "edit", "write", "apply_patch")


@dataclass(kw_only=True)
class Event:
    told: str = ""
    notices: list[str] = field(default_factory=list)
    rule: str | None = None


@dataclass
class Prompt(Event):
    """Typed by a person."""

    text: str


@dataclass
class HostMessage(Event):
    """Sent in the user's name by the host."""

    text: str


@dataclass
class Reply(Event):
    text: str


@dataclass
class Compaction(Event):
    pass


@dataclass
class Call(Event):
    name: str
    arguments: dict
    cwd: str | None
    output: str = ""
    failed: bool = False
    done: bool = False
    late_output: str = ""
    """Of a command that was still running when the call returned."""
    before: dict[str, str | None] = field(default_factory=dict)
    """Whole files by path, where the host recorded them. None is a file that does not exist."""
    after: dict[str, str | None] = field(default_factory=dict)
    decision: str = "none"
    files_edited: int = 0

    @property
    def command(self) -> str | None:
        if self.name not in SHELLS:
            return None
        command = self.arguments.get("command") or self.arguments.get("cmd")
        return command[-1] if isinstance(command, list) else command

    @property
    def is_edit(self) -> bool:
        return self.name in EDITORS and self.done and not self.failed

    @property
    def path(self) -> str:
        return self.arguments.get("file_path") or self.arguments.get("filePath") or ""

    @property
    def patch(self) -> str:
        return self.arguments.get("input") or self.arguments.get("patchText") or ""


@dataclass
class Recording:
    root: str | None = None
    started: str | None = None
    base_commit: str | None = None
    events: list[Event] = field(default_factory=list)
