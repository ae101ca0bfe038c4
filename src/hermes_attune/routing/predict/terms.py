"""The terms by which a request is matched to a tool's description."""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path

from ...text.ends import clipped
from ...text.tokens import words_of
from .features import table

LEXICON = Path(__file__).parent / "lexicon"
CONCEPTS = LEXICON / "concepts.txt"
CONCEPT = "#"
"""Starts a term that stands for a line of concepts.txt."""

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ings?|ments?|ers?|ed|es|e|y|ie[sd]|(?<![su])s)$")
_LONGEST_UNSPACED_WORD = 7
_HEAD_CHARS = 900
_TAIL_CHARS = 300
_REPEATED = 0.25
_VAGUE = 0.4
# A host and a file's name say what a request is about; the rest of an address is noise.
_URL = re.compile(r"https?://(?:www\.)?([^\s/]+)[!-~]*")
_FOLDERS = re.compile(r"(?<![\w/])[~.]?/(?:[\w.-]+/)+")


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


def request_terms(text: str) -> dict[str, float]:
    """A request's terms, each with its weight, and what its addresses imply."""
    text = clipped(text, _HEAD_CHARS, _TAIL_CHARS)
    implied = [words for words, pattern in table("implied").items() if re.search(pattern, text)]
    if "/" in text:
        text = _FOLDERS.sub(" ", _URL.sub(r" \1 ", text))
    counts = Counter(terms_of(" . ".join([text, *implied])))
    return {
        term: _weight_of(term) * min(1 + _REPEATED * (count - 1), 2.0)
        for term, count in counts.items()
    }


def _weight_of(term: str) -> float:
    """Less for words such as "get" that fit any request, however few tools happen to use them."""
    return _VAGUE if term in _vague_terms() else 1.0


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


def word_lines(path: Path) -> list[list[str]]:
    """Each line's words, as `words_of` gives them."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [
        ["".join(words_of(word)) for word in line.split()]
        for line in lines
        if line and not line.startswith("#")
    ]


@cache
def concepts() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for words in word_lines(CONCEPTS):
        concept = (CONCEPT + words[0],)
        for root in set(map(root_of, words)):
            found[root] = found.get(root, ()) + concept
    return found


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(words_of((LEXICON / "stop_words.txt").read_text(encoding="utf-8")))


@cache
def _vague_terms() -> frozenset[str]:
    return frozenset(terms_of((LEXICON / "vague_words.txt").read_text(encoding="utf-8")))
