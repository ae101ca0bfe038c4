"""Users' regular expressions, refused if some message could make them run for long.

A running match cannot be stopped, so the pattern's structure is judged instead: how many ways
it could split the same text before giving up.
"""

import re
from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from .fields import Invalid, Place, text

MAX_PATTERN_CHARS = 300
WINDOW_CHARS = 400
"""A pattern sees this much of a message at a time."""
_MAX_WAYS = 2 * WINDOW_CHARS**2
_SAMPLE = "".join(map(chr, range(32, 127))) + "\t\néя中あ"

_parser: Any = import_module("re._parser")
_compiler: Any = import_module("re._compiler")
Characters = frozenset[str]


def pattern(value: object, place: Place) -> re.Pattern[str]:
    source = text(value, place)
    if len(source) > MAX_PATTERN_CHARS:
        raise Invalid(f"keep a pattern within {MAX_PATTERN_CHARS} characters")
    if "\b" in source:
        raise Invalid(r"put the pattern in single quotes; in double quotes \b is a backspace")
    try:
        compiled = re.compile(source, re.IGNORECASE)
    except (re.error, OverflowError, RecursionError) as error:
        raise Invalid(f"not a regular expression: {error}") from None
    if compiled.search(""):
        raise Invalid("it matches empty text, so would fire on anything; require a word")
    if _Analysis(source).ways() > _MAX_WAYS:
        raise Invalid(
            "it can take catastrophically long; do not nest repeats, and bound gaps as in .{0,40}"
        )
    return compiled


def first_match(patterns: Iterable[re.Pattern[str]], words: str) -> str | None:
    """The text that the first matching pattern found. Curly apostrophes match straight ones."""
    windows = list(_windows(words.replace("’", "'")))
    for each in patterns:
        for window in windows:
            if found := each.search(window):
                return found[0]
    return None


def _windows(words: str) -> Iterable[str]:
    while len(words) > WINDOW_CHARS:
        cuts = (words.rfind(mark, WINDOW_CHARS // 2, WINDOW_CHARS) for mark in ("\n", ". ", " "))
        cut = next((cut + 1 for cut in cuts if cut > 0), WINDOW_CHARS)
        yield words[:cut]
        words = words[cut:].lstrip()
    yield words


class _Analysis:
    def __init__(self, source: str) -> None:
        self._tree = _parser.parse(source, re.IGNORECASE)
        self._alphabet = set(_SAMPLE + source + "".join(_named_characters(self._tree)))

    def ways(self) -> float:
        return self._walk(self._tree, frozenset())[0]

    def _walk(self, nodes: Any, follow: Characters) -> tuple[float, Characters]:
        """The ways through `nodes`, and the characters that can come first, given what follows."""
        ways = 1.0
        for node in reversed(list(nodes)):
            node_ways, follow = self._node(node, follow)
            ways = min(ways * node_ways, _MAX_WAYS + 1)
        return ways, follow

    def _node(self, node: Any, follow: Characters) -> tuple[float, Characters]:
        kind, argument = str(node[0]), node[1]
        if kind in ("LITERAL", "NOT_LITERAL", "IN", "ANY"):
            one = _compiler.compile(_parser.SubPattern(self._tree.state, [node]), re.I | re.S)
            return 1, frozenset(filter(one.match, self._alphabet))
        if kind.endswith("_REPEAT"):
            return self._repeat(argument, follow)
        if kind == "BRANCH":
            return self._branch(argument[1], follow)
        if kind == "GROUPREF_EXISTS":
            return self._branch([argument[1], argument[2] or []], follow)
        if kind == "SUBPATTERN":
            return self._walk(argument[3], follow)
        if kind == "ATOMIC_GROUP":
            return self._walk(argument, follow)
        if kind in ("ASSERT", "ASSERT_NOT"):
            return self._walk(argument[1], frozenset())[0], follow
        if kind == "GROUPREF":
            return 1, frozenset(self._alphabet)
        return 1, follow

    def _branch(self, branches: Any, follow: Characters) -> tuple[float, Characters]:
        ways_by_character: Counter[str] = Counter()
        for branch in branches:
            ways, first = self._walk(branch, follow)
            ways_by_character.update(dict.fromkeys(first, int(ways)))
        return max(ways_by_character.values(), default=1), frozenset(ways_by_character)

    def _repeat(self, argument: Any, follow: Characters) -> tuple[float, Characters]:
        least, most, body = argument
        most = min(most, WINDOW_CHARS)
        first = self._walk(body, frozenset())[1]
        body_ways, opening = self._walk(body, follow | first if most > 1 else follow)
        choices = max(1, most - least + 1) if first & follow else 1
        return choices * body_ways ** min(most, 20), opening | follow if least == 0 else opening


def _named_characters(node: Any) -> Iterable[str]:
    """Characters written as escapes or range ends, which the pattern's own text does not show."""
    if isinstance(node, tuple) and str(node[0]) in ("LITERAL", "RANGE"):
        yield from map(chr, node[1] if isinstance(node[1], tuple) else (node[1],))
    elif isinstance(node, tuple | list | _parser.SubPattern):
        for child in node:
            yield from _named_characters(child)
