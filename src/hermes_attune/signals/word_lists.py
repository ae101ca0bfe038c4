"""The lists of words.txt, as sets of words or as entries between commas."""

from functools import cache

from ..text.tokens import words_of
from ..text.word_lists import WordLists

_LISTS = WordLists(__file__, "words.txt")


def word_set(text: str) -> frozenset[str]:
    """Folded as a message's words are."""
    return frozenset(words_of(text))


@cache
def word_list(name: str) -> frozenset[str]:
    return word_set(" ".join(_LISTS.lines[name]))


@cache
def entries(name: str) -> tuple[str, ...]:
    """A space before the comma is part of the entry."""
    return tuple(entry.lstrip() for entry in " ".join(_LISTS.lines[name]).split(","))
