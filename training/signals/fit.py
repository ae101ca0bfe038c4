"""Training the signal and topic model."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from hermes_attune.signals.features import capitals_of, features_of, passages_of
from hermes_attune.signals.labels import STATES, TOPICS
from hermes_attune.signals.scorer import PASSAGE_PENALTY, WEIGHTS
from hermes_attune.text.linear import STEM_LETTERS, LinearModel
from hermes_attune.text.own_words import own_words

from ..linear import calibrate, fit_label, matrix, quantise, save, vocabulary_of
from . import lexicon
from .corpus import LANGUAGES, Row, background, digest, real_turns, written_rows

LABELS = STATES + TOPICS
FOLDS = 4
DAMPING = 0.35
COST = 0.7
CLASS_SCALE = 2.0
"""Above 1, a weight is cheaper on a lexicon class than on one phrase, so it is learned there."""
MAX_FEATURES = 43_000
"""A dict doubles its table at 43,691 entries."""
NEGLIGIBLE = 0.015
"""Smaller weights, as a share of the label's largest, are dropped. Most then repeat in memory."""
THRESHOLD = -0.4
REAL_WEIGHT = 2.0
BACKGROUND_WEIGHTS = {"intents": 0.3, "github": 0.15, "reddit": 0.1}


@dataclass
class Design:
    """A matrix row per passage. Columns are the features, then the lexicon's classes."""

    x: sparse.csr_matrix
    owner: np.ndarray
    """The message that each passage is from."""
    vocabulary: dict
    members: sparse.csr_matrix

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Design":
        bags, owner = [], []
        for number, row in enumerate(rows):
            words = own_words(row.text)
            capitals = capitals_of(words)
            for passage in passages_of(words):
                bags.append(features_of(passage, capitals))
                owner.append(number)
        # A feature needs two of our own messages, or four of the background's.
        own = [
            bag
            for bag, at in zip(bags, owner, strict=True)
            if rows[at].source not in BACKGROUND_WEIGHTS
        ]
        vocabulary, classes = vocabulary_of(bags + own, min_count=4), lexicon.classes()
        cells = [
            # A short word is counted twice, as a word and as its stem.
            (
                share / (2 if isinstance(feature, str) and len(feature) <= STEM_LETTERS else 1),
                vocabulary.setdefault(feature, len(vocabulary)),
                column,
            )
            for column, features in enumerate(classes.values())
            for feature, share in features.items()
        ]
        values, *places = zip(*cells, strict=True)
        members = CLASS_SCALE * sparse.csr_matrix((values, places), (len(vocabulary), len(classes)))
        x = matrix(bags, vocabulary, damping=DAMPING)
        return cls(sparse.hstack([x, x @ members]).tocsr(), np.array(owner), vocabulary, members)

    def best(self, margins: np.ndarray) -> np.ndarray:
        """Each message's highest margin."""
        return np.maximum.reduceat(margins, np.flatnonzero(np.diff(self.owner, prepend=-1)))

    def fit(self, y: np.ndarray, importance: np.ndarray) -> tuple[np.ndarray, float]:
        """Every passage of a negative is negative; of a positive, only the likeliest counts."""
        y, importance = y[self.owner], importance[self.owner]
        chosen = np.bincount(self.owner)[self.owner] == 1
        for _ in range(2):
            used = (importance > 0) & (~y | chosen)
            weights, bias = fit_label(
                self.x[used], y[used], cost=COST, row_weights=importance[used]
            )
            margins = self.x @ weights + bias
            chosen = margins == self.best(margins)[self.owner]
        return weights, bias

    def per_feature(self, weights: np.ndarray) -> np.ndarray:
        size = len(self.vocabulary)
        return weights[:size] + self.members @ weights[size:]


def training_rows(data: Path, *splits: str) -> list[Row]:
    rows = [*written_rows(*splits), *real_turns(data, *splits), *background(data)]
    return [row for row in rows if row.lang in LANGUAGES]


def train(rows: Sequence[Row]) -> tuple[LinearModel, np.ndarray]:
    """The model, and each row's logits from models that never saw its author or batch."""
    design = Design.of(rows)
    fold = np.array([int(digest(row.group), 16) % FOLDS for row in rows])
    outside = np.array([row.source in BACKGROUND_WEIGHTS for row in rows])
    fold[outside] = FOLDS
    by_source = {"written": 1.0, **BACKGROUND_WEIGHTS}
    importance = np.array([by_source.get(row.source, REAL_WEIGHT) for row in rows])
    penalty = PASSAGE_PENALTY * np.log(np.bincount(design.owner))
    weights, biases, held_out = [], [], []
    for label in LABELS:
        y = np.array([label in row.labels for row in rows])
        judged = np.array([label in row.judged for row in rows])
        margins = np.zeros(len(rows))
        for left_out in range(FOLDS):
            fitted, bias = design.fit(y, importance * judged * (fold != left_out))
            margins[fold == left_out] = design.best(design.x @ fitted + bias)[fold == left_out]
        fair = judged & ~outside
        slope, _ = calibrate(margins[fair], y[fair])
        slope, offset = calibrate((margins - penalty / slope)[fair], y[fair])
        fitted, bias = design.fit(y, importance * judged)
        weights.append(slope * design.per_feature(fitted))
        biases.append(slope * bias + offset)
        held_out.append(slope * margins + offset - penalty)
    table = np.column_stack(weights)
    table[np.abs(table) < NEGLIGIBLE * np.abs(table).max(axis=0)] = 0
    model = quantise(
        LABELS,
        design.vocabulary,
        table,
        biases,
        damping=DAMPING,
        max_features=MAX_FEATURES,
        extra=dict.fromkeys(LABELS, THRESHOLD),
    )
    return model, np.column_stack(held_out)


def run(data: Path) -> None:
    rows = training_rows(data, "train", "dev")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model, _ = train(rows)
    save(model, WEIGHTS)
    print(f"signals: {len(rows)} messages, {len(model.weights)} features, saved to {WEIGHTS}")
