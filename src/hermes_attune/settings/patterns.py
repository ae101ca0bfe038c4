"""Users' regular expressions, refused if some message could make them run for long.

A running match cannot be stopped, so the pattern's structure is judged instead: how many ways
it could split the same text before giving up.
"""

import re
import time
from collections.abc import Iterable
from importlib import import_module
from itertools import filterfalse, takewhile
from typing import Any

from .fields import Invalid, KeyPath, text

MAX_PATTERN_CHARS = 300
WINDOW_CHARS = 400
"""A pattern sees this much of a message at a time."""
_OVERLAP_CHARS = 100
_PATIENCE_S = 0.05
_MAX_WAYS = 2 * WINDOW_CHARS**2
_WORD = re.compile(r"\w")
_SAMPLE = "".join(map(chr, range(32, 127))) + "\t\néя中あ"

_parser: Any = import_module("re._parser")
_compiler: Any = import_module("re._compiler")
Characters = frozenset[str]


def pattern(value: object, place: KeyPath) -> re.Pattern[str]:
    source = text(value, place).replace("’", "'")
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
    words = words.replace("’", "'")
    for each in patterns:
        give_up_at = time.thread_time() + _PATIENCE_S
        for start in range(0, max(1, len(words) - _OVERLAP_CHARS), WINDOW_CHARS - _OVERLAP_CHARS):
            end = start + WINDOW_CHARS
            found = each.search(words, start, end)
            # To the pattern, a window's end looks like the end of the text or of a word.
            if found and (end >= len(words) or found.end() < end or _open_ended(found)):
                return found[0]
            if time.thread_time() > give_up_at:
                break
    return None


def _open_ended(found: re.Match[str]) -> bool:
    """Whether a match that reaches a window's end also holds in a text one character longer."""
    return bool(found.re.match(found.string, found.start(), found.endpos + 1)) and not any(
        anchor in found.re.pattern for anchor in ("$", r"\Z")
    )


class _Analysis:
    def __init__(self, source: str) -> None:
        self._tree = _parser.parse(source, re.IGNORECASE)
        self._alphabet = set(_SAMPLE + source + "".join(_named_characters(self._tree)))
        self._longest_run = 1
        """Of the repeats walked so far, which are those later in the pattern."""
        self._rerun = 1
        """The longest run that has to be read again for each way of matching what precedes it."""

    def ways(self) -> float:
        return self._walk(self._tree, frozenset())[0] * self._rerun

    def _walk(self, nodes: Any, follow: Characters) -> tuple[float, Characters]:
        """The ways through `nodes`, and the characters that can come first, given what follows."""
        ways, before_boundary = 1.0, False
        for node in reversed(list(nodes)):
            if before_boundary and self._repeats_word_characters(node):
                follow = frozenset(filterfalse(_WORD.match, follow))  # as in \w+\b
            before_boundary = str(node[0]) == "AT" and str(node[1]) == "AT_BOUNDARY"
            node_ways, follow = self._node(node, follow)
            ways = min(ways * node_ways, _MAX_WAYS + 1)
        return ways, follow

    def _repeats_word_characters(self, node: Any) -> bool:
        body: Any = node[1][2] if str(node[0]).endswith("_REPEAT") else ()
        if len(body) != 1 or str(body[0][0]) not in ("LITERAL", "IN"):
            return False
        return all(map(_WORD.match, self._node(body[0], frozenset())[1]))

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
        walked = [(*self._walk(branch, follow), _opening_text(branch)) for branch in branches]
        rivals = (
            sum(
                ways
                for ways, other_first, other in walked
                if first & other_first and (opening.startswith(other) or other.startswith(opening))
            )
            for _, first, opening in walked
        )
        return max(1, *rivals), frozenset().union(*(first for _, first, _ in walked))

    def _repeat(self, argument: Any, follow: Characters) -> tuple[float, Characters]:
        least, most, body = argument
        most = min(most, WINDOW_CHARS)
        first = self._walk(body, frozenset())[1]
        body_ways, opening = self._walk(body, follow | first if most > 1 else follow)
        choices = max(1, most - least + 1) if first & follow else 1
        if choices > 2:
            self._rerun = max(self._rerun, self._longest_run)
        else:
            self._longest_run = max(self._longest_run, most)
        return choices * body_ways ** min(most, 20), opening | follow if least == 0 else opening


def _opening_text(nodes: Any) -> str:
    literals = takewhile(lambda node: str(node[0]) == "LITERAL", nodes)
    return "".join(chr(code) for _, code in literals).casefold()


def _named_characters(node: Any) -> Iterable[str]:
    """Characters written as escapes or range ends, which the pattern's own text does not show."""
    if isinstance(node, tuple) and str(node[0]) in ("LITERAL", "RANGE"):
        yield from map(chr, node[1] if isinstance(node[1], tuple) else (node[1],))
    elif isinstance(node, tuple | list | _parser.SubPattern):
        for child in node:
            yield from _named_characters(child)
