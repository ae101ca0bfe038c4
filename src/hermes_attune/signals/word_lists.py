"""The lists in words/: a `[name]` line, then its entries. Lines that open with `#` are comments."""

from functools import cache
from pathlib import Path

from ..text.tokens import words_of


@cache
def _lists(file: str) -> dict[str, str]:
    lines = (Path(__file__).with_name("words") / f"{file}.txt").read_text("utf-8").split("\n")
    _, *sections = "\n".join(["", *(line for line in lines if line[:1] != "#")]).split("\n[")
    # A line break would be read as a full stop, and join the list.
    return dict(section.replace("\n", " ").split("] ", 1) for section in sections)


def word_set(text: str) -> frozenset[str]:
    """Folded as a message's words are."""
    return frozenset(words_of(text))


@cache
def word_list(file: str, name: str) -> frozenset[str]:
    return word_set(_lists(file)[name])


@cache
def entries(file: str, name: str) -> tuple[str, ...]:
    """A list with commas, as it is written."""
    return tuple(entry.lstrip() for entry in _lists(file)[name].strip().split(","))
