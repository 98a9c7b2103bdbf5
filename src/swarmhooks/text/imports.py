"""Whether one file imports another, judged from import statements in the common languages.

Patterns, not syntax trees: this must cover languages we have no grammar for, and a wrong guess
costs only a label. Every repetition is bounded, so time is linear in the text.
"""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from swarmhooks.text.file_names import name_of

_FAMILIES = {
    extension: family
    for family, extensions in {
        "python": ".py .pyi .pyx",
        "web": ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro .css .scss .less .html",
        "go": ".go",
        "rust": ".rs",
        "jvm": ".java .kt .scala .groovy",
        "dotnet": ".cs .fs",
        "c": ".c .h .cc .cpp .cxx .hpp .hh .m .mm",
        "ruby": ".rb .rake .gemspec",
        "php": ".php",
        "shell": ".sh .bash .zsh",
        "dart": ".dart",
        "elixir": ".ex .exs",
        "lua": ".lua",
        "proto": ".proto",
    }.items()
    for extension in extensions.split()
}
_QUOTED = re.compile(
    r"\b(?:from|import|export|require(?:_relative|_once)?|include(?:_str!|_bytes!|_once)?|src=|href=)"
    r"[ \t]{0,4}\(?[ \t]{0,4}(?:\w{1,40} )?[\"'<]([^\"'>\n]{1,200})[\"'>]"
)
_SOURCED = re.compile(r"^[ \t]{0,16}(?:source|\.) [\"']?([^\s\"']{1,200})", re.MULTILINE)
_GO_BLOCK = re.compile(r"^import \(([^()]{0,4000})\)", re.MULTILINE)
_DOTTED = re.compile(
    r"^[ \t]{0,16}(?:pub(?:\(\w{1,8}\))? )?(?:from|import|use|using|mod|alias) "
    r"([^\n\"'({]{1,300}(?:[({][^)};\"']{0,2000})?)",
    re.MULTILINE,
)
_IDENTIFIER = re.compile(r"\w+")
_FOLDER_MODULES = frozenset({"index", "__init__", "mod"})


class Imports(NamedTuple):
    family: str | None = None
    paths: frozenset[str] = frozenset()
    """Relative imports, resolved against the importing file's folder."""
    modules: frozenset[str] = frozenset()
    """Names that are looked up on a search path."""

    def include(self, path: str) -> bool:
        name = name_of(path)
        module = path.removesuffix(name.extension)
        if path in self.paths:
            return True
        if _FAMILIES.get(name.extension) != self.family:
            return False
        if self.family == "go" or posixpath.basename(module) in _FOLDER_MODULES:
            if module in self.paths:
                return True
            module = name.folder or "."
        return module in self.paths or posixpath.basename(module) in self.modules


def can_import(path: str) -> bool:
    return name_of(path).extension in _FAMILIES


def imports_of(path: str, text: str) -> Imports:
    name = name_of(path)
    family = _FAMILIES.get(name.extension)
    paths: set[str] = set()
    modules: set[str] = set()
    for target in _targets(family, text):
        resolved = posixpath.normpath(posixpath.join(name.folder, target))
        # TypeScript imports `./a.js` to mean `a.ts`.
        paths.update((resolved, re.sub(r"\.[cm]?jsx?$", "", resolved)))
        if not target.startswith(".") and (family != "web" or "/" in target):
            modules.add(posixpath.splitext(posixpath.basename(target))[0])
    if family not in ("web", "go", "c", "ruby", "shell"):
        modules.update(_IDENTIFIER.findall(" ".join(_DOTTED.findall(text))))
    return Imports(family, frozenset(paths), frozenset(modules))


def _targets(family: str | None, text: str) -> list[str]:
    if family == "python":
        return []
    if family == "shell":
        return _SOURCED.findall(text)
    blocks = _GO_BLOCK.findall(text) if family == "go" else []
    return _QUOTED.findall(text) + [target for block in blocks for target in block.split('"')[1::2]]
