"""Training the push-back model: first its words, then the weights of an attempt's facts."""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from hermes_attune.formats.transcript import Transcript
from hermes_attune.signals.features import passages_of
from hermes_attune.signals.pushback import AFTER_ATTEMPT, LANES, WEIGHTS, facts_of, score_words
from hermes_attune.text.linear import LinearModel
from hermes_attune.text.own_words import own_words

from ...linear import save
from .. import lexicon
from ..corpus import LANGUAGES, Row, records
from ..fit import FOLDS, Design, Fit, calibrated_fits, fold_of, model_of
from . import corpus
from .corpus import Case

IMPORTANCE = {"pushback": 1.5, "conversation": 1.0, "calm": 0.15}
CLASS_SCALE, COST = 6.0, 0.08
"""With few real turns, weight that is learned on classes carries over best to other people."""
MAX_FEATURES = 21_800
"""A dict doubles its table at 21,846 entries."""
THRESHOLDS = {"persists": 0.0, "ignored": -2.6, "stop": -0.5, "confirmed": -0.5, AFTER_ATTEMPT: 0.1}
"""In logits. Chosen by cross-validation, so that under 4% of calm turns get any nudge."""
CLEAR = {"persists": 1, "~objecting": 1} | dict.fromkeys(
    ("~still_fine", "~world", "~agree", "~gone", "~asking_back", "~new"), -3
)
PAIRED_WEIGHT = 0.3


def train(data: Path, cases: Sequence[Case]) -> LinearModel:
    *without_fold, model = word_models(data, cases)
    # The second model learns from scores of messages that the first had not seen.
    unseen = [(case, without_fold[fold]) for case, fold in second_stage_cases(cases)]
    model.extra = {**THRESHOLDS, **fact_weights(unseen)}
    return model


def word_models(data: Path, cases: Sequence[Case]) -> list[LinearModel]:
    rows = [*corpus.written(), *corpus.from_conversations(cases), *corpus.from_states(data, cases)]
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


def second_stage_cases(cases: Sequence[Case]) -> list[tuple[Case, int]]:
    """Real turns, and written messages after written exchanges; each with its fold."""
    folds = [
        (case, fold_of(row))
        for case, row in zip(cases, corpus.from_conversations(cases), strict=True)
    ]
    exchanges, generator = list(records(corpus.HERE / "exchanges.jsonl")), Random(0)
    for row in corpus.written():
        before = generator.choice(exchanges)
        if (labels := _labels_after(row, before["attempt"])) is not None:
            history = corpus.exchange(before["user"], before["reply"], before["actions"])
            folds.append(
                (Case(row.text, history, labels, frozenset(), "paired", row.lang), fold_of(row))
            )
    return [
        (case, fold % FOLDS)
        for case, fold in folds
        if "persists" not in case.unsure and case.lang in LANGUAGES
    ]


def _labels_after(row: Row, attempt: bool) -> frozenset[str] | None:
    """None when it depends on the subject, which a pair made by chance does not share."""
    depends = "trouble" in row.labels and ("persists" in row.labels) != attempt
    return None if depends else row.labels


def fact_weights(unseen: Sequence[tuple[Case, LinearModel]]) -> dict[str, float]:
    """Each case counts with its tool calls and without, as callers give histories both ways."""
    x, y, importance = [], [], []
    for case, model in unseen:
        words = own_words(case.text)
        scores = score_words(model, passages_of(words))
        for history in (case.history, case.without_calls):
            if facts := facts_of(scores, case.text, words, Transcript(history)):
                x.append(facts)
                y.append("persists" in case.labels)
                importance.append(PAIRED_WEIGHT if case.source == "paired" else 1)
    fitted = LogisticRegression(C=1, fit_intercept=False, max_iter=500)
    fitted.fit(np.array([list(facts.values()) for facts in x], float), y, sample_weight=importance)
    weights = zip(x[0], fitted.coef_[0], strict=True)
    return {f"{AFTER_ATTEMPT}: {name}": round(float(weight), 3) for name, weight in weights}


def run(data: Path) -> None:
    model = train(data, list(corpus.conversations(data)))
    save(model, WEIGHTS)
    print(f"push-back: {len(model.weights)} features, saved to {WEIGHTS}")
