"""The trained model, applied to a message passage by passage."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..text.linear import LANE_BITS, LinearModel, ngrams, pack
from .doubt import doubtful_clauses
from .features import features_of
from .labels import STATES

WEIGHTS = Path(__file__).with_name("weights.gz")
PASSAGE_PENALTY = 1.3
"""Logits lost per e-fold of passages: a long message has more chances to look like something."""
DOUBT = 0.85
"""The share that is taken back. The rules are sometimes wrong, so a very strong cue survives."""
_LANE_LIMIT = 16_000


class Score(NamedTuple):
    logit: float
    passage: list[str]


class Scorer:
    def __init__(self, model: LinearModel) -> None:
        self.model = model
        self.thresholds = model.extra
        self._lifts: dict[int, int] = {}

    def scores(
        self, passages: list[list[str]], marks: list[str], always: str = ""
    ) -> dict[str, Score]:
        """The best passage of each label that may reach its threshold, and of `always`."""
        model, best = self.model, dict[str, Score]()
        penalty = PASSAGE_PENALTY * math.log(len(passages))
        for passage in passages:
            features = features_of(passage, marks)
            total, size = model.total(features), len(features)
            # One addition carries every label that is over its threshold into its lane's top bit.
            over = (total + (self._lifts.get(size) or self._lift(size))) & model.sign_bits
            lanes = [model.labels.index(always)] if always else []
            while over:
                top = over.bit_length()
                lanes.append(top // LANE_BITS - 1)
                over ^= 1 << top - 1
            sums = self._credible(passage, total, lanes) if lanes else ()
            for lane in lanes:
                label = model.labels[lane]
                logit = model.bias[lane] + model.step[lane] * sums[lane] * size**-model.damping
                if label not in best or logit - penalty > best[label].logit:
                    best[label] = Score(logit - penalty, passage)
        return best

    def _credible(self, passage: list[str], total: int, lanes: list[int]) -> Sequence[float]:
        """The sums by lane, less most of what doubtful clauses added to them."""
        model = self.model
        sums: list[float] = list(model.unpack(total))
        if min(lanes) >= len(STATES):
            return sums
        for clause, states in doubtful_clauses(passage):
            added = model.unpack(model.total(ngrams(clause)))
            for lane in set(lanes):
                if model.labels[lane] in states and added[lane] > 0:
                    sums[lane] -= DOUBT * added[lane]
        return sums

    def _lift(self, size: int) -> int:
        model = self.model
        needed = (
            math.floor((self.thresholds[label] - bias) / step * size**model.damping)
            for label, bias, step in zip(model.labels, model.bias, model.step, strict=True)
        )
        lift = model.sign_bits - pack([max(-_LANE_LIMIT, min(n, _LANE_LIMIT)) for n in needed])
        self._lifts[size] = lift
        return lift


@cache
def shipped() -> Scorer:
    return Scorer(LinearModel.load(WEIGHTS))
