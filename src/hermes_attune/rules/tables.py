"""Reading the word lists and grammars, whose entries are `name: line`."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

_ENTRY = re.compile(r"^([^#\s][^:\n]*):(.*(?:\n .*)*)", re.MULTILINE)


def lines_of(file: str) -> dict[str, list[str]]:
    """A name may come several times, and an indented line belongs to the one above."""
    entries: dict[str, list[str]] = defaultdict(list)
    for name, body in _ENTRY.findall((Path(__file__).parent / f"{file}.txt").read_text("utf-8")):
        entries[name] += map(str.strip, body.split("\n"))
    return dict(entries)


@cache
def table(file: str) -> dict[str, list[str]]:
    """One of checking/lists, where commas part the entries."""
    entries = lines_of(f"checking/lists/{file}").items()
    return {name: ", ".join(lines).split(", ") for name, lines in entries}
