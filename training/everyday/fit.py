"""Fit the model, after scoring each written batch with one that has not seen it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hermes_attune.sources import needs
from hermes_attune.sources.mentions import ends
from hermes_attune.text.linear import LinearModel

from ..linear import fit_label, matrix, quantise, save, vocabulary_of
from . import corpus
from .corpus import Row

COST = 3.0
DAMPING = 0.4
BORROWED_WEIGHT = 0.15
MAX_FEATURES = 16_000
THRESHOLDS = {"possible": -0.8, "calendar": 0.05, "listing": 0.0, "weather": 0.05}
"""Margins, in the order of `Needs`. They are taken off the bias, so the scorer compares with 0."""


class Examples:
    def __init__(self, rows: Sequence[Row]) -> None:
        texts = [ends(row.text) for row in rows]
        words = [needs.word_features(text) for text in texts]
        bags = [
            each + needs.cue_features(needs.cues_in(text))
            for each, text in zip(words, texts, strict=True)
        ]
        self.vocabulary = vocabulary_of(bags)
        self.words, self.whole = (
            matrix(each, self.vocabulary, damping=DAMPING) for each in (words, bags)
        )
        self.batches = np.array([row.batch for row in rows])
        self.needed = np.array([(row.calendar, row.weather) for row in rows])
        self.listing = np.array([row.listing for row in rows])

    def fit(self, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights, with a column per label, and biases."""
        row_weights = np.where(self.batches == corpus.BORROWED, BORROWED_WEIGHT, 1.0)
        told = np.array([each is not None for each in self.listing])
        tasks = (
            (self.words, self.needed.any(axis=1), used),
            (self.whole, self.needed[:, 0], used),
            (self.whole, self.listing.astype(bool), used & told),
            (self.whole, self.needed[:, 1], used),
        )
        fitted = [
            fit_label(x[at], y[at], cost=COST, row_weights=row_weights[at]) for x, y, at in tasks
        ]
        weights, biases = zip(*fitted, strict=True)
        return np.column_stack(weights), np.array(biases) - list(THRESHOLDS.values())

    def held_out(self, batch: str) -> np.ndarray:
        """Whether the calendar and the weather are chosen for each of its rows."""
        at = self.batches == batch
        weights, biases = self.fit(~at)
        possible = self.words[at] @ weights[:, :1] + biases[0] >= 0
        return possible & (self.whole[at] @ weights + biases > 0)[:, [1, 3]]

    def model(self) -> LinearModel:
        weights, biases = self.fit(np.ones(len(self.batches), bool))
        return quantise(
            [*THRESHOLDS],
            self.vocabulary,
            weights,
            biases,
            damping=DAMPING,
            max_features=MAX_FEATURES,
        )


def run(data: Path) -> None:
    written = [*corpus.written()]
    examples = Examples(
        [*written, *corpus.development(), *corpus.borrowed(data), *corpus.remarks()]
    )
    print(f"everyday: {len(written)} written rows of {len(examples.batches)}")
    for batch in sorted({row.batch for row in written}):
        chosen, needed = examples.held_out(batch), examples.needed[examples.batches == batch]
        some = needed.any(axis=1)
        right, wrong = (chosen >= needed).all(axis=1)[some], chosen.any(axis=1)[~some]
        print(
            f"  batch {batch}, left out: right source {right.sum()} of {len(right)},"
            f" one that is not needed {wrong.sum()} of {len(wrong)}"
        )
    save(examples.model(), needs.WEIGHTS)
