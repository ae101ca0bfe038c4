"""Training the signal and topic model."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from hermes_attune.core.labels import STATES, TOPICS
from hermes_attune.signals.features import capitals_of, features_of, passages_of
from hermes_attune.signals.scorer import PASSAGE_PENALTY, WEIGHTS
from hermes_attune.text.linear import STEM_LETTERS, Feature, LinearModel
from hermes_attune.text.own_words import own_words

from ..linear import calibrate, fit_label, matrix, quantise, save, vocabulary_of
from . import lexicon
from .corpus import LANGUAGES, Row, background, digest, real_turns, written_rows

LABELS = STATES + TOPICS
FOLDS = 4
DAMPING = 0.35
COST = 0.7
CLASS_SCALE = 2.5
"""Above 1, a weight is cheaper on a lexicon class than on one phrase, so it is learned there."""
MAX_FEATURES = 43_000
"""A dict doubles its table at 43,691 entries."""
NEGLIGIBLE = 0.015
"""Smaller weights, as a share of the label's largest, are dropped. Most then repeat in memory."""
THRESHOLDS = (
    dict.fromkeys(STATES, 0.15)
    | {"frustration": 0.3, "confusion": 1.0, "learning": 1.2, "exploration": 1.0}
    | dict.fromkeys(TOPICS, -0.7)
)
"""In logits. A wrong nudge is worse than none, while a wrong topic only costs a look-up."""
BACKGROUND_WEIGHTS = {"intents": 0.3, "github": 0.15, "reddit": 0.1}
IMPORTANCE = {"written": 1.3, "random": 2, "mined": 2, "unlabelled": 2, **BACKGROUND_WEIGHTS}

Fit = tuple[np.ndarray, float]


@dataclass
class Design:
    """A matrix row per passage. Columns are the features, then the lexicon's classes."""

    x: sparse.csr_matrix
    owner: np.ndarray
    """The message that each passage is from."""
    vocabulary: dict[Feature, int]
    members: sparse.csr_matrix
    cost: float

    @classmethod
    def of(
        cls,
        rows: Sequence[Row],
        phrases: Path = lexicon.FOLDER,
        class_scale: float = CLASS_SCALE,
        cost: float = COST,
    ) -> "Design":
        bags, owner, seen = [], [], Counter[str]()
        for number, row in enumerate(rows):
            words = own_words(row.text)
            capitals = capitals_of(words)
            for passage in passages_of(words):
                bags.append(features_of(passage, capitals))
                owner.append(number)
                seen.update(passage)
        # A feature needs two of our own messages, or four of the background's.
        own = [bag for at, bag in enumerate(bags) if fold_of(rows[owner[at]]) < FOLDS]
        vocabulary = vocabulary_of(bags + own, min_count=4)
        members = class_scale * _class_members(vocabulary, lexicon.classes(seen, phrases))
        x = matrix(bags, vocabulary, damping=DAMPING)
        return cls(
            sparse.hstack([x, x @ members]).tocsr(), np.array(owner), vocabulary, members, cost
        )

    def best(self, margins: np.ndarray) -> np.ndarray:
        """Each message's highest margin."""
        return np.maximum.reduceat(margins, np.flatnonzero(np.diff(self.owner, prepend=-1)))

    def fit(self, y: np.ndarray, importance: np.ndarray) -> Fit:
        """Every passage of a negative is negative; of a positive, only the likeliest counts."""
        y, importance = y[self.owner], importance[self.owner]
        chosen = np.bincount(self.owner)[self.owner] == 1
        for _ in range(2):
            used = (importance > 0) & (~y | chosen)
            weights, bias = fit_label(
                self.x[used], y[used], cost=self.cost, row_weights=importance[used]
            )
            margins = self.x @ weights + bias
            chosen = margins == self.best(margins)[self.owner]
        return weights, bias

    def per_feature(self, weights: np.ndarray) -> np.ndarray:
        size = len(self.vocabulary)
        return weights[:size] + self.members @ weights[size:]


def _class_members(
    vocabulary: dict[Feature, int], classes: dict[str, dict[Feature, float]]
) -> sparse.csr_matrix:
    """A row per feature and a column per class. Adds the lexicon's features to the vocabulary."""
    values, rows, columns = [], [], []
    for column, features in enumerate(classes.values()):
        for feature, share in features.items():
            # A short word is counted twice, as a word and as its stem.
            twice = isinstance(feature, str) and len(feature) <= STEM_LETTERS
            values.append(share / (2 if twice else 1))
            rows.append(vocabulary.setdefault(feature, len(vocabulary)))
            columns.append(column)
    return sparse.csr_matrix((values, (rows, columns)), (len(vocabulary), len(classes)))


def training_rows(data: Path, *splits: str) -> list[Row]:
    rows = [*written_rows(*splits), *real_turns(data, *splits), *background(data)]
    return [row for row in rows if row.lang in LANGUAGES]


def fold_of(row: Row) -> int:
    """The background is in no fold: it is always trained on and never calibrated on."""
    if row.fold is not None:
        return row.fold
    return FOLDS if row.source in BACKGROUND_WEIGHTS else int(digest(row.group), 16) % FOLDS


def train(rows: Sequence[Row]) -> list[LinearModel]:
    """A model without each fold, for studying errors; and last, the model of all the rows."""
    design = Design.of(rows)
    by_label = [calibrated_fits(design, rows, label, IMPORTANCE) for label in LABELS]
    thresholds = {label: THRESHOLDS[label] for label in LABELS}
    return [
        model_of(design, fits, LABELS, MAX_FEATURES, thresholds)
        for fits in zip(*by_label, strict=True)
    ]


def calibrated_fits(
    design: Design, rows: Sequence[Row], label: str, by_source: Mapping[str, float]
) -> list[Fit]:
    """Margins become logits by how they fare on authors and batches that were left out."""
    fold = np.array([fold_of(row) for row in rows])
    y = np.array([label in row.labels for row in rows])
    importance = np.array([(label in row.judged) * by_source[row.source] for row in rows])
    fits = [design.fit(y, importance * (fold != left_out)) for left_out in range(FOLDS)]
    margins = np.zeros(len(rows))
    for left_out, (weights, bias) in enumerate(fits):
        margins[fold == left_out] = design.best(design.x @ weights + bias)[fold == left_out]
    held_out = (importance > 0) & (fold < FOLDS)
    penalty = PASSAGE_PENALTY * np.log(np.bincount(design.owner))
    slope, _ = calibrate(margins[held_out], y[held_out])
    slope, offset = calibrate((margins - penalty / slope)[held_out], y[held_out])
    fits.append(design.fit(y, importance))
    return [(slope * weights, slope * bias + offset) for weights, bias in fits]


def model_of(
    design: Design,
    fits: Sequence[Fit],
    labels: Sequence[str],
    max_features: int,
    extra: Mapping[str, float],
) -> LinearModel:
    table = np.column_stack([design.per_feature(weights) for weights, _ in fits])
    table[np.abs(table) < NEGLIGIBLE * np.abs(table).max(axis=0)] = 0
    return quantise(
        labels,
        design.vocabulary,
        table,
        [bias for _, bias in fits],
        damping=DAMPING,
        max_features=max_features,
        extra=extra,
    )


def run(data: Path) -> None:
    rows = training_rows(data, "train", "dev")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = train(rows)[-1]
    save(model, WEIGHTS)
    print(f"signals: {len(rows)} messages, {len(model.weights)} features, saved to {WEIGHTS}")
