"""The trained model, applied to a message passage by passage."""

import math
from functools import cache
from pathlib import Path

from ..core.labels import STATES
from ..text.linear import LANE_BITS, LinearModel, count_ngrams, each_ngram, pack
from .clauses import doubtful_clauses
from .features import marks_of

WEIGHTS = Path(__file__).with_name("weights.gz")
PASSAGE_PENALTY = 1.3
"""Logits lost per e-fold of passages: a long message has more chances to look like something."""
DOUBT = 0.85
"""The share of a doubtful clause's weight that is taken back. A very strong cue survives it."""
_LANE_LIMIT = 16_000


class Scorer:
    """Most messages show nothing, and for those no label's score is ever worked out.

    Adding a lift to the packed sum sets the top bit of each lane that is over its threshold.
    """

    def __init__(self, model: LinearModel) -> None:
        self.model = model
        self.thresholds = model.extra
        self.bits = {
            label: 1 << (LANE_BITS * (lane + 1) - 1) for lane, label in enumerate(model.labels)
        }
        self.state_bits = sum(self.bits[state] for state in STATES)
        self._lifts: dict[int, int] = {}

    def scores(
        self, passages: list[list[str]], marks: list[str], wanted: int
    ) -> dict[str, tuple[float, list[str]]]:
        """The best logit and passage of each label in `wanted`, a sum of `bits`, that may fire."""
        best: dict[str, tuple[float, list[str]]] = {}
        for passage in passages:
            total, size = self.model.total(each_ngram(passage)), count_ngrams(passage)
            for mark in marks_of(passage, marks):
                total += self.model.weights.get(mark, 0)
                size += 1
            if over := (total + (self._lifts.get(size) or self._lift(size))) & wanted:
                penalty = PASSAGE_PENALTY * math.log(len(passages))
                for label, logit in self._logits(passage, total, size, over):
                    if label not in best or logit - penalty > best[label][0]:
                        best[label] = logit - penalty, passage
        return best

    def _logits(
        self, passage: list[str], total: int, size: int, over: int
    ) -> list[tuple[str, float]]:
        model = self.model
        sums, scale = model.unpack(total), size**-model.damping
        doubts = doubtful_clauses(passage) if over & self.state_bits else ()
        logits = []
        while over:
            top = over.bit_length()
            over ^= 1 << (top - 1)
            lane = top // LANE_BITS - 1
            label, weight = model.labels[lane], float(sums[lane])
            for clause, states in doubts:
                if label in states:
                    weight -= DOUBT * max(0, model.unpack(model.total(each_ngram(clause)))[lane])
            logits.append((label, model.bias[lane] + model.step[lane] * weight * scale))
        return logits[::-1]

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
