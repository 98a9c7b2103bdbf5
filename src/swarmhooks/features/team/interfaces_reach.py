"""Whether a call is to a given function. No types are known, so this goes by imports and names."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import PurePosixPath

from swarmhooks.features.team.interfaces_model import Call, Function
from swarmhooks.text.languages import family_of

BY_FOLDER = ("go", "java", "csharp")
"""Files of one folder see each other without an import."""
_FOLDER_FILES = ("__init__", "index", "mod", "lib")
_ITSELF = ("self", "this", "cls", "Self", "super", "base")
# Methods of the languages' own types.
_EVERYDAY = frozenset(
    """get set add put pop push append extend insert remove delete update clear copy clone close open read
    write keys values items has contains find filter map join split format replace sort index count len
    size next send start run call apply parse load loads dump dumps encode decode string tostring
    equals error new""".split()
)


def reaches(call: Call, path: str, text: str, function: Function, source: str) -> bool:
    """`path` and `text` are the calling file's. `source` is the file that defines the function."""
    family, home = family_of(path), PurePosixPath(source)
    near = path == source or (family in BY_FOLDER and PurePosixPath(path).parent == home.parent)
    module = home.parent.name if family == "go" or home.stem in _FOLDER_FILES else home.stem
    if function.owner:
        return _reaches_method(
            call, text, function.owner, family, near or _imports(text, module), path == source
        )
    if call.receiver is not None and call.receiver not in ("super", "self", "crate"):
        named = call.receiver in (module, home.parent.name) and (
            family == "rust" or _imports(text, call.receiver)
        )
        return named or _is_alias(text, module, call.receiver)
    if family in ("java", "csharp"):
        return near or _imports(text, home.parent.name)
    return (
        near
        or _imports(text, module, call.name)
        or _imports(text, module, "*")
        or _via_package(text, home, call)
    )


def defines_elsewhere(text: str, name: str) -> bool:
    """Whether the file still offers the name, by an import, an alias or a class."""
    word = re.escape(name)
    offers = rf"(?m)^[ \t]*(?:(?:\w+ ){{0,3}}(?:{word}\s*(?::[^=\n]+)?=|class {word}\b)"
    offers += r"|export \*|from \S+ import \*)"
    return _imports(text, name) or bool(re.search(offers, text))


def _reaches_method(call: Call, text: str, owner: str, family: str, sees_file: bool, same_file: bool) -> bool:
    if call.receiver is None and family not in ("java", "csharp"):
        return False
    if call.receiver is None or call.receiver in _ITSELF:
        inherits = rf"(?m)\bclass\b[^{{\n]*\b{re.escape(owner)}\b|\bimport static .*\b{re.escape(owner)}\b"
        return same_file or bool(re.search(inherits, text))
    receiver, kind = call.receiver.replace("_", "").lower(), owner.replace("_", "").lower()
    declared = rf"\b{re.escape(call.receiver)}\b[^\n,;.]{{0,24}}\b{re.escape(owner)}\b"
    declared += rf"|\b{re.escape(owner)}\b\S* {re.escape(call.receiver)}\b"
    known = sees_file or bool(re.search(rf"\b{re.escape(owner)}\b", text))
    if receiver and (re.search(declared, text) or (known and len(receiver) > 2 and kind.endswith(receiver))):
        return True
    if call.receiver[:1].isupper() or _imports(text, call.receiver):
        return call.receiver == owner
    return known and call.name.lower() not in _EVERYDAY


def _via_package(text: str, home: PurePosixPath, call: Call) -> bool:
    """A package often passes on what its modules define, but not what comes from a sibling named outright."""
    if not (package := re.escape(home.parent.name)):
        return False
    return any(
        re.search(rf"\b{package}(?:['\"]| import\b|::[{{\w]+[^:]*$)", one) for one in _naming(text, call.name)
    )


def _is_alias(text: str, module: str, name: str) -> bool:
    """Whether the module itself is imported under this name."""
    module, name = re.escape(module), re.escape(name)
    forms = rf"\b{module} as {name}\b"
    forms += rf"|(?:\* as |import |const |^\s*){name} (?:from |= require\()?['\"].*\b{module}\b"
    return any(re.search(forms, one) for one in _statements(text))


def _imports(text: str, *words: str) -> bool:
    return all(words) and bool(_naming(text, *words))


def _naming(text: str, *words: str) -> list[str]:
    """The import statements that hold all these words."""
    patterns = [re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])") for word in words]
    return [one for one in _statements(text) if all(pattern.search(one) for pattern in patterns)]


@lru_cache(maxsize=32)
def _statements(text: str) -> list[str]:
    starts = r"(?:pub(?:\(\w+\))? |global )?(?:import|from|use|using|mod)\b|export (?:type )?(?=[{*])"
    one = rf"(?m)^[ \t]*(?:{starts})[^\n({{]*(?:\([^()]{{0,4000}}\)|\{{[^;\n]*\}}|\{{[^{{}}]{{0,4000}}\}})?.*"
    required = r"(?m)^(?:const|let|var) (?:\{[^{}]{0,4000}\}|\w+) = require\(.*"
    found = re.findall(one, text) + re.findall(required, text)
    # Go lists many packages in one statement.
    return [
        part for whole in found for part in (whole.split("\n") if whole.startswith("import (") else [whole])
    ]
