"""Phrases that mean the same, so that what is learned about one holds for all of them.

A line of lexicon/LANG.txt is `class: phrase, phrase, …`. A class is a label, a label with `?` for
weak evidence, or `~name` for words that argue against one. Classes are shared between languages.
In a phrase, `(a|b)` is either, `(a)` and `(a |b )` are optional, `word*` is every word that starts
so, `0` is a digit, and `^` and `$` are the start and end of a passage.

A class only ties weights together. What it weighs is learned from the labelled messages, and is
added to its phrases' own weights, so the lexicon costs nothing when a message is scored.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from hermes_attune.signals.features import respelled
from hermes_attune.text.files import read_text
from hermes_attune.text.linear import END, START, Feature, stem
from hermes_attune.text.tokens import words_of

FOLDER = Path(__file__).parent / "lexicon"
LONGEST_RUN = 4
_PURE = 0.85
_CHOICE = re.compile(r"\(([^()]*)\)")
_BETWEEN_PHRASES = re.compile(r"(?<=\S), (?![^()]*\))")


def classes(seen: Counter[str], folder: Path = FOLDER) -> dict[str, dict[Feature, float]]:
    """Each class's features. A phrase too long for one feature is shared between several.

    `seen` counts the words of the training messages.
    """
    members: dict[str, dict[Feature, float]] = defaultdict(dict)
    for path in sorted(folder.glob("*.txt")):
        for name, phrase in phrases(path):
            if phrase.endswith("*") and len(words := words_of(phrase)) == 1:
                members[name] |= dict.fromkeys(_forms(words[0], seen), 1)
                continue
            features = _features(phrase)
            for feature in features:
                members[name][feature] = max(members[name].get(feature, 0), 1 / len(features))
    return members


def phrases(path: Path) -> Iterator[tuple[str, str]]:
    for line in read_text(path, max_mb=1).split("\n"):
        if line and not line.startswith("#"):
            name, _, listed = line.partition(": ")
            for pattern in _BETWEEN_PHRASES.split(listed):
                yield from ((name, phrase.strip()) for phrase in _expanded(pattern))


def _expanded(pattern: str) -> Iterator[str]:
    if not (choice := _CHOICE.search(pattern)):
        yield pattern
        return
    optional = [""] if choice[1].endswith(" ") or "|" not in choice[1] else []
    for option in choice[1].split("|") + optional:
        yield from _expanded(pattern[: choice.start()] + option + pattern[choice.end() :])


def _forms(start: str, seen: Counter[str]) -> list[str]:
    """The stem, unless other words share it, as "control" does with "contradict"."""
    opening = stem(start)
    sharing = [word for word in seen if word.startswith(opening)]
    forms = [word for word in sharing if word.startswith(start)]
    pure = sum(map(seen.__getitem__, forms)) >= _PURE * sum(map(seen.__getitem__, sharing))
    return [stem(start)] if pure else [start, *forms]


def _features(phrase: str) -> list[Feature]:
    words = respelled(words_of(phrase))
    words = [START] * phrase.startswith(START) + words + [END] * phrase.endswith(END)
    if len(words) <= 1:
        return list(words)
    stems = tuple(map(stem, words))
    return [stems[at : at + LONGEST_RUN] for at in range(max(1, len(stems) - LONGEST_RUN + 1))]
