"""Splits arguments as getopt does, knowing only which options take a value."""

from __future__ import annotations

from collections.abc import Sequence

_SHORTEST_ABBREVIATION = len("--ha")


class Options:
    """`valued` lists, with spaces between, the options that take the next word.

    With `in_order`, options end at the first operand, as they do for a program that runs another.
    """

    def __init__(self, args: Sequence[str], valued: str = "", *, in_order: bool = False) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: list[str] = []
        """The operands that follow `--`."""
        takes_value = valued.split()
        words = iter(args)
        for word in words:
            if word == "--":
                self.after_dashes = list(words)
                self.operands += self.after_dashes
            elif word.startswith("--") or word in takes_value:
                name, equals, value = word.partition("=")
                self.given.append((name, next(words, "") if name in takes_value and not equals else value))
            elif word.startswith("-") and word != "-":
                for index, letter in enumerate(word[1:], 2):
                    if f"-{letter}" in takes_value:
                        self.given.append((f"-{letter}", word[index:] or next(words, "")))
                        break
                    self.given.append((f"-{letter}", ""))
            else:
                self.operands += [word, *words] if in_order else [word]

    def values(self, *names: str) -> list[str]:
        return [value for given, value in self.given if given in names]

    def has(self, *names: str) -> bool:
        """Long options may be cut short, as git and the GNU tools allow."""
        return any(
            given == name or (len(given) >= _SHORTEST_ABBREVIATION and name.startswith(given))
            for given, _ in self.given
            for name in names
        )
