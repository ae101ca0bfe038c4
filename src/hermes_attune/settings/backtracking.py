"""Judging a regular expression by its structure, as a running match cannot be stopped."""

import re
from collections.abc import Iterable
from importlib import import_module
from itertools import filterfalse, takewhile
from typing import Any

_WORD = re.compile(r"\w")
_SAMPLE = "".join(map(chr, range(32, 127))) + "\t\néя中あ"

_parser: Any = import_module("re._parser")
_compiler: Any = import_module("re._compiler")
Characters = frozenset[str]


def may_run_long(source: str, window_chars: int) -> bool:
    """By how many ways it could split a text of this length before giving up."""
    analysis = _Analysis(source, window_chars)
    return analysis.ways() > analysis.most_ways


class _Analysis:
    def __init__(self, source: str, window_chars: int) -> None:
        self._window_chars, self.most_ways = window_chars, 2 * window_chars**2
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
            ways = min(ways * node_ways, self.most_ways + 1)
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
        most = min(most, self._window_chars)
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
