"""Reading the files in `lists/`, whose lines are `name: entry, entry`."""

from collections import defaultdict
from functools import cache
from pathlib import Path


@cache
def table(file: str) -> dict[str, list[str]]:
    """A name may have several lines, and an indented line continues the one above."""
    entries: dict[str, list[str]] = defaultdict(list)
    text = (Path(__file__).parent / "lists" / f"{file}.txt").read_text("utf-8")
    for line in text.replace("\n ", ", ").splitlines():
        if line and not line.startswith("#"):
            name, _, rest = line.partition(": ")
            entries[name] += filter(None, map(str.strip, rest.split(", ")))
    return dict(entries)
