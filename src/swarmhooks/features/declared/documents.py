"""The text of a hook file as data."""

import json
import re
from collections import Counter
from functools import cache
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.features.declared.shapes import below, wrong

MAX_VALUES = 20_000
_TOO_MANY = f"holds more than {MAX_VALUES:,} values; split it"
_YAML_1_2_TAGS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]*)|0x[0-9a-fA-F]+",
    "float": r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


def parse_json(text: str) -> Any:
    try:
        return _bounded(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise SwarmError(f"not valid JSON: {error}") from None


def parse_yaml(text: str) -> Any:
    try:
        return _bounded(json.loads(text))  # JSON may hold tabs and escapes that PyYAML refuses.
    except (ValueError, RecursionError):
        import yaml

    try:
        return _bounded(yaml.load(text, _loader()))
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SwarmError(f"not valid YAML{line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        raise SwarmError(f"not valid YAML: {error}") from None


@cache
def _loader() -> Any:
    """Reads plain scalars as YAML 1.2 does, where `no`, `on` and a date are text."""
    import yaml

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
            """PyYAML would keep the last of two equal keys, and so lose a handler in silence."""
            node = super().compose_mapping_node(anchor)
            keys = Counter(key.value for key, _ in node.value if isinstance(key.value, str))
            for key, times in keys.items():
                if times > 1 and key != "<<":
                    raise wrong(below("", key), "appears twice")
            return node

        def flatten_mapping(self, node: yaml.MappingNode) -> None:
            super().flatten_mapping(node)
            if len(node.value) > MAX_VALUES:  # Merge keys can double an object with every line.
                raise SwarmError(_TOO_MANY)

    Loader.yaml_implicit_resolvers = {
        None: [
            (f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{form})$")) for tag, form in _YAML_1_2_TAGS.items()
        ]
    }
    return Loader


def _bounded(document: Any) -> Any:
    """An alias counts each time it is used, so neither a loop nor a bomb gets further."""
    if document is None:
        raise SwarmError("is empty")
    values = [document]
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > MAX_VALUES:
            raise SwarmError(_TOO_MANY)
    return document
