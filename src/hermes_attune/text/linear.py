"""A sparse linear model over n-grams, scored without numpy.

All of a feature's weights sit side by side in one integer, 16 bits to a label, so one addition
scores every label. `training/linear.py` writes the files that are read here.
"""

import gzip
import json
import math
import struct
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path

Feature = str | tuple[str, ...]
"""A word, or a run of stems. Any other string without a space may be used as well."""

STEM_LETTERS = 5
START, END = "^", "$"
LANE_BITS = 16
MAX_WEIGHT = 127
_FEATURES_PER_SUM = 256  # more weights than this could overflow a lane
_HALF_LANE = 1 << (LANE_BITS - 1)
_LANE_MASK = (1 << LANE_BITS) - 1

stem = itemgetter(slice(STEM_LETTERS))


def ngrams(words: Sequence[str]) -> list[Feature]:
    """Each word, each stem, and every run of two to four stems, the two ends included."""
    return list(each_ngram(words))


def each_ngram(words: Sequence[str]) -> Iterator[Feature]:
    """`ngrams` one by one, which is faster to score: `zip` reuses a tuple that nobody keeps."""
    one = [START, *map(stem, words), END]
    two, three = one[1:], one[2:]
    return chain(
        words,
        two,
        zip(one, two),  # noqa: B905 - the keyword would cost a tenth of the time
        zip(one, two, three),  # noqa: B905
        zip(one, two, three, one[3:]),  # noqa: B905
    )


def count_ngrams(words: Sequence[str]) -> int:
    return 5 * len(words) + 1 if words else 2


def pack(weights: Sequence[int]) -> int:
    return sum(weight << (LANE_BITS * lane) for lane, weight in enumerate(weights))


def probability(logit: float) -> float:
    return 1 / (1 + math.exp(min(-logit, 50)))


class LinearModel:
    """A label's logit is `bias + step * (sum of weights) / len(features) ** damping`.

    `extra` holds whatever else its trainer stored, such as thresholds.
    """

    def __init__(
        self,
        labels: Sequence[str],
        weights: Mapping[Feature, int],
        bias: Sequence[float],
        step: Sequence[float],
        damping: float,
        extra: Mapping[str, float],
    ) -> None:
        self.labels, self.weights, self.bias, self.step = tuple(labels), weights, bias, step
        self.damping, self.extra = damping, extra
        self.sign_bits = pack([_HALF_LANE] * len(labels))
        self._lanes = struct.Struct(f"<{len(labels)}h")

    @classmethod
    def load(cls, path: Path) -> "LinearModel":
        weights: dict[Feature, int] = {}
        with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
            header = json.loads(file.readline())
            for line in file:
                digits, *names = line[:-1].split("\t")
                packed = int(digits, 16)
                for name in names:
                    parts = tuple(map(sys.intern, name.split(" ")))
                    weights[parts if len(parts) > 1 else parts[0]] = packed
        return cls(weights=weights, **header)

    def logits(self, features: Sequence[Feature]) -> list[float]:
        """One per label, in the order of `labels`. Unknown features weigh nothing."""
        sums = self.unpack(self.total(features[:_FEATURES_PER_SUM]))
        for start in range(_FEATURES_PER_SUM, len(features), _FEATURES_PER_SUM):
            more = self.unpack(self.total(features[start : start + _FEATURES_PER_SUM]))
            sums = tuple(map(sum, zip(sums, more, strict=True)))
        scale = max(len(features), 1) ** -self.damping
        return [
            bias + step * scale * total
            for bias, step, total in zip(self.bias, self.step, sums, strict=True)
        ]

    def total(self, features: Iterable[Feature]) -> int:
        """The packed sum of up to 256 features."""
        return sum(filter(None, map(self.weights.get, features)))

    def unpack(self, packed: int) -> tuple[int, ...]:
        # Adding half a lane settles the borrows between lanes; the flip restores the signs.
        settled = (packed + self.sign_bits) ^ self.sign_bits
        return self._lanes.unpack(settled.to_bytes(self._lanes.size, "little"))

    def weight(self, feature: Feature, lane: int) -> int:
        """What one feature adds to the label at this position, in steps."""
        packed = self.weights.get(feature)
        if not packed:
            return 0
        return ((packed + self.sign_bits) >> (LANE_BITS * lane) & _LANE_MASK) - _HALF_LANE
