"""Letting related words learn from each other, at no cost when the model runs.

In training, a word also switches on its concepts and its runs of letters. Their weights are then
added into the word's own, so that a word from the lexicon has weights though no row holds it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from scipy import sparse

from hermes_attune.routing.predict.terms import CONCEPTS, concepts, is_unspaced, root_of, word_lines
from hermes_attune.text.linear import Feature, stem

from .corpus import ROWS

CONCEPT_SHARE = 1.1
ROOT_SHARE = 0.7
LETTERS_SHARE = 0.25
PAIR_SHARE = 1.0
TRIPLE_SHARE = 0.5


def sharing_matrix(seen: Mapping[Feature, int]) -> tuple[dict[Feature, int], sparse.csr_matrix]:
    """The vocabulary with the lexicon's words added, and each feature's part in each column."""
    named: dict[Feature, set[str]] = defaultdict(set)
    for words in (*word_lines(CONCEPTS), *word_lines(ROWS / "word_groups.txt")):
        for word in words:
            for feature in _features_naming(word):
                named[feature].add("#" + words[0])
    vocabulary = {feature: at for at, feature in enumerate(dict.fromkeys([*seen, *named]))}
    columns: dict[object, int] = {}
    entries = [
        (share, row, columns.setdefault(column, len(columns)))
        for feature, row in vocabulary.items()
        for column, share in _parts(feature, named.get(feature, set()))
    ]
    shares, rows, places = zip(*entries, strict=True)
    return vocabulary, sparse.csr_matrix((shares, (rows, places)))


def _features_naming(word: str) -> list[Feature]:
    if is_unspaced(word):
        return [tuple(word[:3]) if len(word) > 1 else word]
    return [word, stem(word)] if not word.isascii() else [word, f"{word}s"]


def _parts(feature: Feature, named: set[str]) -> Iterator[tuple[object, float]]:
    if isinstance(feature, tuple):
        yield feature, PAIR_SHARE if len(feature) == 2 else TRIPLE_SHARE
        yield from ((concept, 2 * CONCEPT_SHARE) for concept in sorted(named))
        return
    yield feature, 1.0 if feature.isalpha() or feature[0] == "<" else 0.5
    if not feature.isalpha():
        return
    root = root_of(feature)
    yield from ((each, CONCEPT_SHARE) for each in sorted({*named, *concepts().get(root, ())}))
    if len(feature) > 2:
        yield f"root:{root}", ROOT_SHARE
        edged = f"<{feature}>"
        yield from (
            (f"letters:{edged[at : at + 4]}", LETTERS_SHARE) for at in range(len(edged) - 3)
        )
