"""The examples in docs/declared-hooks.md."""

import re

from support import REPOSITORY, write

_BLOCK = re.compile(r"(?:^`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
BLOCKS = _BLOCK.findall((REPOSITORY / "docs/declared-hooks.md").read_text())
"""(file name or "", language, text)"""


def write_first_hook(project):
    for name, _, text in BLOCKS[:2]:
        write(project / name, text)
