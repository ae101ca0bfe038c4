"""The terms by which a request is matched to a tool's description."""

import re
from functools import cache, lru_cache
from pathlib import Path

from ..text.tokens import words_of

LEXICON = Path(__file__).parent / "lexicon"
CONCEPT = "#"
"""Starts a term that stands for a line of concepts.txt."""

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ings?|ments?|ers?|ed|es|e|y|ie[sd]|(?<![su])s)$")
_LONGEST_UNSPACED_WORD = 7


def terms_of(text: str) -> list[str]:
    """Roots of words, pairs of Chinese or Japanese characters, and the concepts that they name."""
    terms: list[str] = []
    unspaced = ""
    for word in (*words_of(text), "."):
        if is_unspaced(word):
            unspaced += word
            continue
        if unspaced:
            terms += _unspaced_terms(unspaced)
            unspaced = ""
        terms += _word_terms(word)
    return terms


def split_name(name: str) -> str:
    return _CAMEL_CASE.sub(" ", name)


def is_unspaced(word: str) -> bool:
    return "\u3040" <= word[0] <= "\u9fff"


def root_of(word: str) -> str:
    """Crude, but the same for a word's common forms."""
    if not word.isascii():
        return word if is_unspaced(word) else word[: 5 if len(word) > 5 else 4]
    root = _ENDING.sub("", word)
    if len(root) > 3 and root[-1] == root[-2]:
        root = root[:-1]
    return (root.removesuffix("at") if len(root) > 5 else root)[:7]


@lru_cache(maxsize=2048)
def _word_terms(word: str) -> tuple[str, ...]:
    if not word.isalpha() or len(word) < 2 or word in _stop_words():
        return ()
    root = root_of(word)
    return (root, *concepts().get(root, ()))


def _unspaced_terms(run: str) -> list[str]:
    terms = [run[at : at + 2] for at in range(len(run) - 1)]
    known, at = concepts(), 0
    while at < len(run):
        for size in range(min(_LONGEST_UNSPACED_WORD, len(run) - at), 0, -1):
            if found := known.get(run[at : at + size]):
                terms += found
                break
        at += max(1, size - 1)
    return terms


def concept_lines() -> list[list[str]]:
    """Each concept's words as `words_of` gives them. The first names the concept."""
    lines = (LEXICON / "concepts.txt").read_text(encoding="utf-8").splitlines()
    return [
        ["".join(words_of(word)) for word in line.split()]
        for line in lines
        if line and not line.startswith("#")
    ]


@cache
def concepts() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for words in concept_lines():
        concept = (CONCEPT + words[0],)
        for root in set(map(root_of, words)):
            found[root] = found.get(root, ()) + concept
    return found


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(words_of((LEXICON / "stop_words.txt").read_text(encoding="utf-8")))
