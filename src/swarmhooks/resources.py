"""Files shipped with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; in a checkout they stand at the top level.
_DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent.parent

PROMPTS = _DATA / "prompts"
EXAMPLE = _DATA / ".swarm-example"
