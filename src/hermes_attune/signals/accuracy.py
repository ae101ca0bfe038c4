"""Counting a detector's hits and misses."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field


@dataclass
class Counts:
    hits: int = 0
    false_fires: int = 0
    misses: int = 0

    @property
    def positives(self) -> int:
        return self.hits + self.misses

    @property
    def precision(self) -> float | None:
        return _share(self.hits, self.hits + self.false_fires)

    @property
    def recall(self) -> float | None:
        return _share(self.hits, self.positives)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.hits, 2 * self.hits + self.false_fires + self.misses)

    @property
    def f1_interval(self) -> tuple[float, float]:
        """F1 is 2J / (1 + J), where J is a plain proportion, so J's interval carries over."""
        low, high = wilson(self.hits, self.hits + self.false_fires + self.misses)
        return 2 * low / (1 + low), 2 * high / (1 + high)


@dataclass
class Tally:
    by_label: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    calm: Counter[bool] = field(default_factory=Counter)
    """Messages with no label, by whether anything fired."""

    def add(self, expected: Collection[str], fired: Collection[str], judged: Iterable[str]) -> None:
        """Count one message. Labels outside `judged` are neither right nor wrong."""
        judged = set(judged)
        for label in judged:
            counts = self.by_label[label]
            counts.hits += label in expected and label in fired
            counts.misses += label in expected and label not in fired
            counts.false_fires += label in fired and label not in expected
        if judged and not expected:
            self.calm[not judged.isdisjoint(fired)] += 1

    @property
    def micro(self) -> Counts:
        each = self.by_label.values()
        return Counts(
            sum(counts.hits for counts in each),
            sum(counts.false_fires for counts in each),
            sum(counts.misses for counts in each),
        )

    @property
    def macro_f1(self) -> float | None:
        """Over the labels that some message has."""
        scores = [counts.f1 or 0.0 for counts in self.by_label.values() if counts.positives]
        return _share(sum(scores), len(scores))


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    if not trials:
        return 0.0, 1.0
    z = 1.96
    centre = successes + z * z / 2
    spread = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    return max(0.0, centre - spread) / (trials + z * z), (centre + spread) / (trials + z * z)


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
