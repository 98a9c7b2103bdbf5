"""Each language's grammar and parser. Import this only in what `isolated` runs."""

import importlib
from functools import cache

import tree_sitter

from swarmhooks.text.languages import Language


@cache
def grammar_of(language: Language) -> tree_sitter.Language:
    module, _, function = language.grammar.partition(":")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


@cache
def parser_of(language: Language) -> tree_sitter.Parser:
    return tree_sitter.Parser(grammar_of(language))
