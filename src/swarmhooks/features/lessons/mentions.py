"""The files, commands and roles that a lesson names, and the keys under which an agent's touch finds them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from swarmhooks.text.terms import words
from swarmhooks.text.vocabulary import word_set

MAX_PATH_DEPTH = 12

_EXTENSIONS = word_set("""
    bash bat bazel c cc cfg cjs cmake conf cpp cs csproj css csv dart db env ex exs go gradle graphql h
    hcl hpp html ini ipynb java js json jsonl jsx j2 kt kts lock lua md mdx mjml mjs mod php plist prisma
    properties proto ps1 py pyi rb rs rst scala scss sh sln sql sum svelte svg swift tf toml ts tsx txt
    vue xml yaml yml zig
""")
_BARE_FILES = word_set("""
    dockerfile makefile gemfile justfile procfile jenkinsfile rakefile codeowners
""")
_PRODUCTS = word_set("""
    node.js next.js vue.js nuxt.js three.js d3.js chart.js express.js react.js
""")
# Naming one of these without its subcommand says nothing about a particular call.
_TOOLBOXES = word_set("""
    apt aws az brew bun bundle cargo composer deno docker dotnet gcloud gh git go gradle helm just kubectl
    make mix mvn npm npx pip pnpm poetry python python3 node rails rake uv yarn
""")
_PROGRAMS = word_set("""
    alembic ansible bazel chmod cmake curl cypress eslint ffmpeg flake8 gofmt jest mypy mysql nox phpunit
    playwright prettier prisma protoc psql pylint pyright pytest rm rspec rsync rubocop ruff sed sqlc ssh
    terraform tox tsc vite vitest webpack
""")
_ROLES = {
    "coder": r"\bcoders?\b",
    "reviewer": r"\breview(?:ers?|ing|s)?\b",
    "test_engineer": r"\btesters?\b|\btest.engineers?\b",
    "architect": r"\barchitects?\b",
}
_UNSPACED = "[\u3005\u3041-\u9fff\uac00-\ud7a3]+"


def named_paths(text: str) -> list[str]:
    """Files, and folders with a closing slash."""
    text = re.sub(r"\w+://\S+", " ", text.replace("\\", "/"))
    candidates = re.findall(r"[\w@*./-]+", text)
    if not text.isascii():
        # In unspaced text a name runs into the sentence, though a name may hold such letters too.
        candidates += [part for whole in candidates for part in re.split(_UNSPACED, whole)]
    likely = (word for word in candidates if not word.isalnum() or word.lower() in _BARE_FILES)
    return list(dict.fromkeys(filter(None, map(_path, likely))))


@lru_cache(maxsize=1024)
def named_roles(text: str) -> list[str]:
    return [role for role, pattern in _ROLES.items() if re.search(pattern, text.lower())]


def anchors(text: str) -> set[str]:
    """The keys that bring the lesson up."""
    keys = {_anchor(path.lower()) for path in named_paths(text)}
    for span in re.findall(r"`([^`]+)`", text):
        keys.add(_command_anchor(span.removeprefix("$ ").removeprefix("sudo ").split(), quoted=True))
    plain = [word.rstrip(".") for word in re.findall(r"[A-Za-z0-9_.:/=-]+", re.sub(r"`[^`]*`", " - ", text))]
    for index, word in enumerate(plain):
        is_run = index > 0 and plain[index - 1].lower() in ("run", "running")
        if (is_run and words(word)) or word.lower() in _PROGRAMS or word.lower() in _TOOLBOXES:
            keys.add(_command_anchor(plain[index : index + 4], quoted=False))
    return keys - {""}


def path_keys(relative: str) -> set[str]:
    """Every way in which a lesson could have named this file or a folder above it."""
    parts = relative.lower().split("/")[-MAX_PATH_DEPTH:]
    wildcard = "*." + parts[-1].rpartition(".")[2]
    keys = set()
    for start in range(len(parts)):
        keys |= {"/".join(parts[start:]), "/".join([*parts[start:-1], wildcard])}
        keys.update("/".join(parts[start:end]) + "/" for end in range(start + 1, len(parts) + 1))
    return keys


def command_keys(program: str, arguments: Sequence[str]) -> set[str]:
    return {f"${program}", *(f"${program} {word}" for word in _operands(arguments)[:2])}


def _path(candidate: str) -> str:
    path = candidate.rstrip(".").removeprefix("./").lstrip("/")
    name = path.rpartition("/")[2].lower()
    stem, dot, extension = name.rpartition(".")
    if name in _BARE_FILES or (
        dot and (extension in _EXTENSIONS or not stem) and path.lower() not in _PRODUCTS
    ):
        return path if extension else ""
    if "/" not in path or not re.search(r"\w", path):
        return ""
    return path if dot else path.rstrip("/*") + "/"


def _anchor(path: str) -> str:
    """`a/**/*.py` and `a/test_*.py` come down to the folder."""
    folder, _, name = path.rpartition("/")
    if "*" in folder or ("*" in name and not re.fullmatch(r"\*\.\w+", name)):
        fixed = path.partition("*")[0].rpartition("/")[0]
        return f"{fixed}/" if fixed else ""
    return path


def _command_anchor(typed: Sequence[str], *, quoted: bool) -> str:
    program = typed[0].rpartition("/")[2].lower() if typed else ""
    if not re.fullmatch(r"[a-z][\w.-]+", program):
        return ""
    operands = _operands(typed[1:])
    if program in _TOOLBOXES:
        return f"${program} {operands[0]}" if operands else ""
    is_subcommand = quoted and len(typed) > 1 and re.fullmatch(r"[a-z][a-z:-]+", typed[1])
    return f"${program} {operands[0]}" if is_subcommand and operands else f"${program}"


def _operands(arguments: Sequence[str]) -> list[str]:
    return [word.lower() for word in arguments if not word.startswith("-") and word not in ("run", "exec")]
