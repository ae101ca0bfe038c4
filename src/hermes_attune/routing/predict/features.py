"""What the toolset model sees of a message."""

import re
from functools import cache

from ...text.ends import clipped
from ...text.linear import END, START, Feature, stem
from ...text.tokens import words_of
from ...text.word_lists import WordLists

HEAD_CHARS = 360
TAIL_CHARS = 200
"""A request stands before or after what was pasted, so only these are read."""

_SHORT_CHARS = 60
_CLAUSE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+|, (?:so|but|and) ")
_SLASH_COMMAND = re.compile(r"(?<![^\s`'\"])/[a-z][a-z_-]+(?![\w/-]|\.\w)")
_SYSTEM_FOLDERS = frozenset({"/tmp", "/etc", "/var", "/usr", "/opt", "/home", "/mnt", "/srv"})
_URL = re.compile(r"https?://(?:www\.)?([^\s/]+)[!-~]*")
_PATH = re.compile(r"(?<![\w/])(?:~|\.\.?)?/[\w.-]+/|~/|[A-Z]:\\")
_EXTENSION = re.compile(r"(?<=[\w*])\.([a-z][a-z0-9]{0,6})(?![a-z0-9(])")
_TABLES = WordLists(__file__, "tables.txt")


@cache
def table(name: str) -> dict[str, str]:
    return dict(line.split(": ", 1) for line in _TABLES.lines[name])


@cache
def _kinds_by_ending() -> dict[str, str]:
    return {each: f"<{kind}>" for kind, line in table("endings").items() for each in line.split()}


def clauses_of(text: str) -> list[str]:
    """The first clause and the last few, or nothing for a message that is one clause."""
    if len(text) < _SHORT_CHARS and text.isascii():
        return []
    clauses = [
        each
        for each in _CLAUSE_END.split(clipped(text, HEAD_CHARS, TAIL_CHARS))
        if len(each.encode("utf-8", "replace")) > 15
    ]
    return [clauses[0], *clauses[1:][-3:]] if len(clauses) > 1 else []


def features_of(text: str) -> list[Feature]:
    """Words, stems, runs of two and three stems, and the kinds of address in the text."""
    text = clipped(text, HEAD_CHARS, TAIL_CHARS)
    shapes: list[str] = []
    if "/" in text or "\\" in text:
        text = _take_addresses(text, shapes)
    if "." in text:
        shapes += filter(None, map(_kinds_by_ending().get, _EXTENSION.findall(text.lower())))
    words = words_of(text)
    one = [START, *map(stem, words), END]
    two = one[1:]
    # A kind counts thrice, as a word does through its stem and its pairs.
    return [*words, *two, *zip(one, two), *zip(one, two, one[2:]), *shapes * 3]  # noqa: B905


def _take_addresses(text: str, shapes: list[str]) -> str:
    if "://" in text:
        shapes.append("<url>")
        shapes += (
            _kinds_by_ending().get(url[0].rpartition(".")[2], "<url>")
            for url in _URL.finditer(text)
        )
        text = _URL.sub(r"\1", text)
    if _PATH.search(text):
        shapes.append("<path>")
    if command := _SLASH_COMMAND.search(text):
        shapes.append("<path>" if command[0] in _SYSTEM_FOLDERS else "<command>")
    return text
