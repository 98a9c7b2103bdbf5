"""The languages we know. One with a grammar gets every rule; the others, the rules that need no tree."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str
    extensions: str
    comments: str
    """Its comment markers, as named in lexer.py."""
    grammar: str = ""
    """`module:function` of the tree-sitter grammar."""
    queries: str = ""
    """Files in queries/, without their extension."""
    family: str = ""
    """Languages of one family can import each other's functions."""


_JS = "javascript"
_TS = "javascript typescript"
LANGUAGES = (
    Language("python", "py pyi pyw", "#", "tree_sitter_python:language", "python"),
    Language(_JS, "js jsx mjs cjs", "// /*", "tree_sitter_javascript:language", f"{_JS} jsx", _JS),
    Language("typescript", "ts mts cts", "// /*", "tree_sitter_typescript:language_typescript", _TS, _JS),
    Language("tsx", "tsx", "// /*", "tree_sitter_typescript:language_tsx", f"{_TS} jsx", _JS),
    Language("go", "go", "// /*", "tree_sitter_go:language", "go"),
    Language("rust", "rs", "// /*", "tree_sitter_rust:language", "rust"),
    Language("java", "java", "// /*", "tree_sitter_java:language", "java"),
    Language("csharp", "cs", "// /*", "tree_sitter_c_sharp:language", "csharp"),
    Language("c-like", "c h cc cpp cxx hh hpp m mm kt kts swift scala dart groovy gradle zig", "// /*"),
    Language("schema", "proto sol scss less jsonc", "// /*"),
    Language("json", "json", "// /*"),
    Language("php", "php tf hcl", "// /* #"),
    Language("script", "rb rake sh bash zsh ps1 pl r jl ex exs nix cmake yml yaml toml", "#"),
    Language("build", "dockerfile makefile mk", "#"),
    Language("sql", "sql lua hs elm", "-- /*"),
    Language("css", "css", "/*"),
    Language("component", "vue svelte astro", "// /* <!--"),
    Language("markup", "html htm xml xaml csproj", "<!--"),
)
_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions.split()}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(posixpath.basename(path).rpartition(".")[2].lower())


def has_grammar(path: str) -> bool:
    language = language_of(path)
    return language is not None and bool(language.grammar)


def family_of(path: str) -> str:
    language = language_of(path)
    return (language.family or language.name) if language else ""
