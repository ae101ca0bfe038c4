"""The word lists of words.txt."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

_FIRST_UNSPACED = "\u3000"
"""Chinese and Japanese have no spaces to find a word's ends by."""


def any_of(name: str) -> str:
    """A regular expression for any entry of a list."""
    return f"(?:{'|'.join(map(_expression, _lists()[name]))})"


def has(lowered: str, name: str) -> bool:
    """Few messages hold even the start of an entry, so few ever compile an expression."""
    return any(start in lowered for start in _starts(name)) and bool(
        re.search(any_of(name), lowered)
    )


def _expression(entry: str) -> str:
    escaped = re.escape(entry).replace(r"\*", r"\w*")
    return escaped if entry >= _FIRST_UNSPACED else rf"\b{escaped}\b"


@cache
def _starts(name: str) -> list[str]:
    return [entry.partition("*")[0] for entry in _lists()[name]]


@cache
def _lists() -> dict[str, list[str]]:
    lists = defaultdict[str, list[str]](list)
    for line in Path(__file__).with_name("words.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            name, _, entries = line.partition(": ")
            lists[name] += entries.split(", ")
    return dict(lists)
