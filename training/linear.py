"""Fitting sparse linear models, and exporting them for `hermes_attune.text.linear`.

    vocabulary = vocabulary_of(bags, min_count=2)
    x = matrix(bags, vocabulary, damping=0.5)
    weights, bias = fit_label(x, y)                       # once per label
    save(quantise(labels, vocabulary, all_weights, biases, damping=0.5), path)

A bag is one text's list of features, usually `ngrams(words_of(text))`.
"""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from hermes_attune.text.linear import MAX_WEIGHT, Feature, LinearModel, pack

SEED = 0


def vocabulary_of(bags: Iterable[Sequence[Feature]], *, min_count: int = 1) -> dict[Feature, int]:
    """Each feature that is in at least `min_count` bags, with its column."""
    counts = Counter(feature for bag in bags for feature in dict.fromkeys(bag))
    kept = (feature for feature, count in counts.items() if count >= min_count)
    return {feature: column for column, feature in enumerate(kept)}


def matrix(
    bags: Iterable[Sequence[Feature]], vocabulary: Mapping[Feature, int], *, damping: float
) -> sparse.csr_matrix:
    """Feature counts, scaled down by each bag's length exactly as the scorer does."""
    columns: list[int] = []
    ends, scales = [0], []
    for bag in bags:
        columns += [column for column in map(vocabulary.get, bag) if column is not None]
        ends.append(len(columns))
        scales.append(max(len(bag), 1) ** -damping)
    values = np.repeat(scales, np.diff(ends))
    x = sparse.csr_matrix((values, columns, ends), shape=(len(scales), len(vocabulary)))
    x.sum_duplicates()
    return x


def fit_label(
    x: sparse.csr_matrix,
    y: np.ndarray,
    *,
    cost: float = 2.0,
    row_weights: np.ndarray | None = None,
) -> tuple[np.ndarray, float]:
    """A linear SVM's weights and bias. Its margins become logits through `calibrate`."""
    svm = LinearSVC(C=cost, dual=True, tol=0.02, max_iter=300, random_state=SEED)
    svm.fit(x, y, sample_weight=row_weights)
    return svm.coef_[0], float(svm.intercept_[0])


def calibrate(
    margins: np.ndarray, y: np.ndarray, row_weights: np.ndarray | None = None
) -> tuple[float, float]:
    """The slope and offset that turn held-out margins into logits."""
    fitted = LogisticRegression(C=100).fit(margins[:, None], y, sample_weight=row_weights)
    return float(fitted.coef_[0, 0]), float(fitted.intercept_[0])


def quantise(
    labels: Sequence[str],
    vocabulary: Mapping[Feature, int],
    weights: np.ndarray,
    bias: Sequence[float],
    *,
    damping: float,
    max_features: int = 30_000,
    extra: Mapping[str, float] = {},
) -> LinearModel:
    """The model as it will run. `weights` has a row per feature and a column per label."""
    step = np.maximum(np.abs(weights).max(axis=0), 1e-9) / MAX_WEIGHT
    strongest = np.argsort(-np.linalg.norm(weights, axis=1), kind="stable")[:max_features]
    features = list(vocabulary)
    steps = np.rint(weights[strongest] / step).astype(int).tolist()
    packed = {features[at]: pack(row) for at, row in zip(strongest, steps, strict=True) if any(row)}
    return LinearModel(labels, packed, _rounded(bias), _rounded(step), damping, dict(extra))


def save(model: LinearModel, path: Path) -> None:
    """A line of JSON, then a line per packed weight with its features. Same model, same bytes."""
    header = {name: getattr(model, name) for name in ("labels", "bias", "step", "damping", "extra")}
    sharing = defaultdict(list)
    for feature, packed in model.weights.items():
        parts = (feature,) if isinstance(feature, str) else feature
        if any(len(part.split()) != 1 for part in parts):
            raise ValueError(f"the feature {feature!r} is empty or holds white space")
        sharing[packed].append(" ".join(parts))
    lines = ["\t".join([f"{packed:x}", *sorted(sharing[packed])]) for packed in sorted(sharing)]
    text = "\n".join([json.dumps(header), *lines, ""])
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def _rounded(values: Iterable[float]) -> list[float]:
    return [float(f"{value:.5g}") for value in values]
