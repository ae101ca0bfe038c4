"""Fitting the shipped toolset classifier."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression

from hermes_attune.routing.predict import classifier
from hermes_attune.routing.predict.classifier import LABELS, SIGNS, WEIGHTS, leaning_signs
from hermes_attune.routing.predict.features import features_of
from hermes_attune.text.linear import Feature, LinearModel

from .. import linear
from . import corpus
from .corpus import Request
from .sharing import sharing_matrix

FOLDS = 5
DAMPING = 0.5
COST = 3.0
BAYES_SHARE = 0.1
MAX_FEATURES = 21_500
PUBLIC_ROWS_PER_GROUP = 400
PUBLIC_WEIGHT = 0.05
SMALL_TALK_ROWS = 2_000
SOURCE_WEIGHTS = {
    "written": 1.0,
    "context": 1.0,
    "cue": 0.35,
    "chat": 0.8,
    "coding": 0.4,
    "talk": 0.05,
    "buried": 0.15,
}
LANES_OF_A_WORD, LANES_OF_A_RUN = 4, 2
WEIGHT_GRAIN = 0.8


def run(data: Path) -> None:
    topic, follow_up = fit(corpus.written("train"), background(data))
    linear.save(topic, WEIGHTS / "toolsets.gz")
    linear.save(follow_up, WEIGHTS / "follow_up.gz")
    print(f"routing: {len(topic.weights):,} and {len(follow_up.weights):,} features")


def background(data: Path) -> list[Request]:
    """Cue words, and a sample of the public rows, whose few large groups would drown the rest."""
    groups = defaultdict(list)
    for row in corpus.public(data, train_ok=True):
        if row.language in corpus.LANGUAGES:
            groups[row.source, row.toolsets, row.language].append(row)
    chance = random.Random(linear.SEED)
    sampled = (chance.sample(g, min(len(g), PUBLIC_ROWS_PER_GROUP)) for g in groups.values())
    real = corpus.real_prompts(data, "train")
    public = [row for group in sampled for row in group]
    return [*corpus.cues(), *real, *public, *_with_small_talk(corpus.small_talk(data), chance)]


def _with_small_talk(remarks: Sequence[str], chance: random.Random) -> list[Request]:
    """Remarks alone, and before requests: chat needs no tool, but must not drown a request."""
    talk = [Request(text, (), source="talk") for text in chance.sample(remarks, SMALL_TALK_ROWS)]
    buried = [
        Request(f"{chance.choice(remarks)} {row.text}", row.toolsets, source="buried")
        for row in corpus.written("train")
        if row.toolsets and not row.assistant and row.language == "en"
    ]
    return [*talk, *buried]


def fit(written: Sequence[Request], others: Sequence[Request]) -> tuple[LinearModel, LinearModel]:
    alone = _standing_alone(written)
    topic, held_out = _fit_topic(alone, others)
    shares = {row.text: list(each) for row, each in zip(alone, held_out, strict=True)}
    return topic, _fit_follow_up(written, topic, shares)


def _standing_alone(rows: Sequence[Request]) -> list[Request]:
    """Each text that shows its subject unaided. For a follow-up, that is what it follows."""
    found = []
    for row in rows:
        if not row.assistant:
            found.append(row)
        elif not row.toolsets:
            found.append(replace(row, assistant="", earlier=""))
        else:
            found.append(
                Request(row.earlier or row.assistant, row.toolsets, row.language, source="context")
            )
    return found


def _fit_topic(
    written: Sequence[Request], others: Sequence[Request]
) -> tuple[LinearModel, np.ndarray]:
    """The model, and each written row's shares from a model that did not see it."""
    rows = [*written, *others]
    bags = [features_of(row.text) for row in rows]
    vocabulary, sharing = sharing_matrix(linear.vocabulary_of(bags))
    y = np.array([[label in (row.toolsets or ("none",)) for label in LABELS] for row in rows])
    weight = np.array([SOURCE_WEIGHTS.get(row.source, PUBLIC_WEIGHT) for row in rows])
    counts = linear.matrix(bags, vocabulary, damping=DAMPING)
    sharing = sharing @ sparse.diags(_rarity(counts @ sharing, weight))
    x = (counts @ sharing).tocsr()

    count = len(written)
    fold = np.full(len(rows), -1)
    fold[:count] = np.random.default_rng(linear.SEED).integers(FOLDS, size=count)
    margins = np.zeros((count, len(LABELS)))
    for held in range(FOLDS):
        weights, bias = _fit_labels(x[fold != held], y[fold != held], weight[fold != held])
        margins[fold[:count] == held] = x[fold == held] @ weights + bias
    sharpness, offsets = _fit_softmax(margins, y[:count])
    held_out = softmax(sharpness * margins + offsets, axis=1)

    weights, bias = _fit_labels(x, y, weight)
    model = linear.quantise(
        LABELS,
        vocabulary,
        _compact(sharpness * (sharing @ weights), vocabulary, (counts > 0).T @ weight),
        sharpness * bias + offsets,
        damping=DAMPING,
        max_features=MAX_FEATURES,
        extra=_fit_confidence(held_out, y[:count]),
    )
    return model, held_out


def _rarity(x: sparse.csr_matrix, weight: np.ndarray) -> np.ndarray:
    """With few rows to a toolset, common words would otherwise decide too much."""
    return (np.log((weight.sum() + 1) / ((x > 0).T @ weight + 1)) / 7) ** 2


def _fit_labels(
    x: sparse.csr_matrix, y: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An SVM per label, with some naive Bayes, which also credits words that the SVM can spare."""
    fitted = [linear.fit_label(x, column, cost=COST, row_weights=weight) for column in y.T]
    mass = x.T @ (y * weight[:, None])
    prior = mass.sum(axis=0) / mass.sum()
    bayes = np.log((mass + 0.5 * prior) / (mass.sum(axis=1, keepdims=True) + 0.5) / prior)
    weights = np.array([each[0] for each in fitted]).T + BAYES_SHARE * bayes
    return weights, np.array([each[1] for each in fitted])


def _compact(weights: np.ndarray, vocabulary: Collection[Feature], seen: np.ndarray) -> np.ndarray:
    """Few and coarse weights, since features with equal weights share them in memory."""
    weights = weights - np.median(weights, axis=1, keepdims=True)  # softmax ignores a shift
    is_word = np.array([isinstance(feature, str) for feature in vocabulary])
    lanes = np.where(seen > 5, len(LABELS), np.where(is_word, LANES_OF_A_WORD, LANES_OF_A_RUN))
    rank = np.argsort(np.argsort(-abs(weights), axis=1, kind="stable"), axis=1)
    weights = np.where(rank < lanes[:, None], weights, 0)
    # A run of words seen once will seldom be seen again, whatever its weight.
    worth = np.linalg.norm(weights, axis=1) * np.sqrt(seen + np.where(is_word, 3, 0.5))
    weights[np.argsort(-worth, kind="stable")[MAX_FEATURES:]] = 0
    return np.rint(weights / WEIGHT_GRAIN) * WEIGHT_GRAIN


def _fit_softmax(margins: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """The factor and the offsets that turn held-out margins into logits."""
    target = y / y.sum(axis=1, keepdims=True)

    def loss(values: np.ndarray) -> float:
        logs = log_softmax(values[0] * margins + values[1:], axis=1)
        return float(-(target * logs).sum() + 5 * (values[1:] ** 2).sum())

    best = minimize(loss, np.r_[4.0, np.zeros(len(LABELS))], method="L-BFGS-B").x
    return float(best[0]), best[1:]


def _fit_confidence(shares: np.ndarray, y: np.ndarray) -> dict[str, float]:
    """A request may need two toolsets, so a share understates the chance that one is needed."""
    silent = shares[:, 0] >= classifier.NO_TOOL_SHARE
    best = np.where(silent, 0, shares[:, 1:].argmax(axis=1) + 1)
    each = np.arange(len(best))
    logits = np.array([classifier.logit(share) for share in shares[each, best]])
    extra = {}
    for kind, chosen in (("none", silent), ("tool", ~silent)):
        slope, offset = linear.calibrate(logits[chosen], y[each, best][chosen])
        extra |= {f"{kind}_slope": round(slope, 4), f"{kind}_offset": round(offset, 4)}
    return extra


def _fit_follow_up(
    written: Sequence[Request], topic: LinearModel, held_out: dict[str, list[float]]
) -> LinearModel:
    """Tell a message that takes up the context from one that declines it or starts afresh."""
    chance = random.Random(linear.SEED)
    replies = [row for row in written if row.assistant]
    fresh = [
        replace(row, assistant=chance.choice(replies).assistant)
        for row in written
        if not row.assistant
    ]
    answers = dict(corpus.stock_replies())
    stock = [Request(text, (), assistant=chance.choice(replies).assistant) for text in answers]
    # A "yes" leans on the context even when what was offered needs no tool.
    leans = [bool(row.toolsets) or answers.get(row.text, False) for row in replies]
    leans += answers.values()
    rows, y = [*replies, *stock, *fresh], np.array(leans + [False] * len(fresh))
    weight = np.r_[np.ones(len(leans)), np.full(len(fresh), 0.4)]
    bags = [features_of(row.text) for row in rows]
    vocabulary = linear.vocabulary_of(bags)
    x = linear.matrix(bags, vocabulary, damping=DAMPING)

    fold = np.random.default_rng(linear.SEED).integers(FOLDS, size=len(rows))
    wording = np.zeros(len(rows))
    for held in range(FOLDS):
        kept = fold != held
        weights, bias = linear.fit_label(x[kept], y[kept], row_weights=weight[kept])
        wording[~kept] = x[~kept] @ weights + bias
    signs = [
        leaning_signs(margin, held_out.get(row.text) or classifier.softmax(topic.logits(bag)))
        for row, bag, margin in zip(rows, bags, wording, strict=True)
    ]
    gate = LogisticRegression(C=10, fit_intercept=False, max_iter=1000)
    gate.fit(signs, y, sample_weight=weight)
    extra = {name: round(float(value), 4) for name, value in zip(SIGNS, gate.coef_[0], strict=True)}
    weights, bias = linear.fit_label(x, y, row_weights=weight)
    return linear.quantise(
        ["follow_up"],
        vocabulary,
        weights[:, None],
        [bias],
        damping=DAMPING,
        max_features=1_500,
        extra=extra,
    )
