"""Training the push-back model: first its words, then the weights of an attempt's facts."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from hermes_attune.formats.transcript import Transcript
from hermes_attune.signals.features import passages_of
from hermes_attune.signals.pushback import (
    AFTER_ATTEMPT,
    LANES,
    WEIGHTS,
    facts_of,
    margins,
    score_words,
)
from hermes_attune.text.linear import LinearModel
from hermes_attune.text.own_words import own_words

from ...linear import save
from .. import lexicon
from ..corpus import LANGUAGES, Row, records
from ..fit import FOLDS, Design, Fit, calibrated_fits, fold_of, model_of
from . import corpus
from .corpus import Case

IMPORTANCE = {"pushback": 1.5, "dialogue": 1.5, "conversation": 2.0, "calm": 0.15}
CLASS_SCALE, COST = 4.0, 0.18
"""With few real turns, weight that is learned on classes carries over best to other people."""
MAX_FEATURES = 21_800
"""A dict doubles its table at 21,846 entries."""
THRESHOLDS = {"persists": 0.0, "stop": -0.5, "confirmed": -0.5}
"""In logits."""
CALM_SHARES = {AFTER_ATTEMPT: 0.018, "ignored": 0.003}
"""These thresholds are set so that this share of calm real turns fires, by cross-validation."""
CLEAR = {"persists": 1, "~objecting": 1} | dict.fromkeys(
    ("~still_fine", "~world", "~agree", "~gone", "~asking_back", "~new"), -3
)
REAL_WEIGHT, DIALOGUE_WEIGHT, PAIRED_WEIGHT = 1.0, 0.35, 0.1


def train(data: Path, cases: Sequence[Case]) -> LinearModel:
    *without_fold, model = word_models(data, cases)
    # The second model and the thresholds learn from scores of messages that the first had not seen.
    real = _with_folds(cases, corpus.from_conversations(cases))
    groups = (
        (real, REAL_WEIGHT),
        (_with_folds(corpus.dialogues(), corpus.from_dialogues()), DIALOGUE_WEIGHT),
        (paired_cases(), PAIRED_WEIGHT),
    )
    unseen = [(case, without_fold[fold], weight) for each, weight in groups for case, fold in each]
    model.extra = {**THRESHOLDS, **dict.fromkeys(CALM_SHARES, 0), **fact_weights(unseen)}
    calm = [(case, without_fold[fold]) for case, fold in real if not case.labels | case.unsure]
    model.extra |= thresholds(model, calm)
    return model


def _with_folds(cases: Iterable[Case], rows: Iterable[Row]) -> list[tuple[Case, int]]:
    pairs = zip(cases, rows, strict=True)
    return [(case, fold_of(row)) for case, row in pairs if case.lang in LANGUAGES]


def word_models(data: Path, cases: Sequence[Case]) -> list[LinearModel]:
    rows = [*corpus.written(), *corpus.from_conversations(cases), *corpus.from_states(data, cases)]
    rows += corpus.from_dialogues()
    rows = [row for row in rows if row.lang in LANGUAGES]
    design = Design.of(rows, corpus.HERE / "lexicon", CLASS_SCALE, COST)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        by_lane = [calibrated_fits(design, rows, lane, IMPORTANCE) for lane in LANES[:-1]]
    by_lane.append([_clear_phrases(design)] * (FOLDS + 1))
    return [model_of(design, fits, LANES, MAX_FEATURES, {}) for fits in zip(*by_lane, strict=True)]


def _clear_phrases(design: Design) -> Fit:
    """Whole phrases of the lexicon alone. One that explains them away outweighs them."""
    weights = np.zeros(design.x.shape[1])
    classes = lexicon.classes(Counter(), corpus.HERE / "lexicon")
    for name, weight in CLEAR.items():
        for feature, share in classes[name].items():
            if share == 1 and feature in design.vocabulary:
                weights[design.vocabulary[feature]] = weight
    return weights, 0.0


def paired_cases() -> list[tuple[Case, int]]:
    """Written messages, each after a written exchange drawn by chance, and with its fold."""
    exchanges, generator, pairs = list(records(corpus.HERE / "exchanges.jsonl")), Random(0), []
    for row in corpus.written():
        before = generator.choice(exchanges)
        if (labels := _labels_after(row, before["attempt"])) is not None:
            history = corpus.exchange(before["user"], before["reply"], before["actions"])
            pairs.append((Case(row.text, history, labels, frozenset(), "", row.lang), fold_of(row)))
    return pairs


def _labels_after(row: Row, attempt: bool) -> frozenset[str] | None:
    """None when it depends on the subject, which a pair made by chance does not share."""
    depends = "trouble" in row.labels and ("persists" in row.labels) != attempt
    return None if depends else row.labels


def _read(case: Case, history: list[dict], model: LinearModel) -> tuple[dict, dict[str, float]]:
    words = own_words(case.text)
    scores = score_words(model, passages_of(words))
    return scores, facts_of(model, scores, case.text, words, Transcript(history))


def fact_weights(unseen: Sequence[tuple[Case, LinearModel, float]]) -> dict[str, float]:
    """Each case counts with its tool calls and without, as callers give histories both ways."""
    x, y, importance = [], [], []
    for case, model, weight in unseen:
        for history in (case.history, case.without_calls):
            if "persists" not in case.unsure and (facts := _read(case, history, model)[1]):
                x.append(facts)
                y.append("persists" in case.labels)
                importance.append(weight)
    fitted = LogisticRegression(C=1, fit_intercept=False, max_iter=500)
    fitted.fit(np.array([list(facts.values()) for facts in x], float), y, sample_weight=importance)
    weights = zip(x[0], fitted.coef_[0], strict=True)
    return {f"{AFTER_ATTEMPT}: {name}": round(float(weight), 3) for name, weight in weights}


def thresholds(model: LinearModel, calm: Sequence[tuple[Case, LinearModel]]) -> dict[str, float]:
    over = [margins(model, *_read(case, case.history, unseen)) for case, unseen in calm]
    kinds = {AFTER_ATTEMPT: "persists", "ignored": "ignored"}
    return {
        name: round(float(np.quantile([each[kinds[name]] for each in over], 1 - share)), 2)
        for name, share in CALM_SHARES.items()
    }


def run(data: Path) -> None:
    model = train(data, list(corpus.conversations(data)))
    save(model, WEIGHTS)
    print(f"push-back: {len(model.weights)} features, saved to {WEIGHTS}")
