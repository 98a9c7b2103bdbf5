"""The linters."""

from dataclasses import field

from swarmhooks.core.feature import Section
from swarmhooks.core.settings.schema import GLOB
from swarmhooks.values import light_dataclass

MAX_LINT_SECONDS = 8


@light_dataclass
class LintCommand:
    glob: str = field(metadata=GLOB)
    command: tuple[str, ...] = field(metadata={"min_length": 1})
    timeout: float = field(default=5, metadata={"gt": 0, "le": MAX_LINT_SECONDS})

    @property
    def takes_file(self) -> bool:
        return any("{file}" in word for word in self.command)


LINT = Section("lint", tuple[LintCommand, ...], needs_trust=True)
