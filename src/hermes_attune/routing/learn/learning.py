"""Fitting corrections to an install's own history, and judging them on its later part."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from ...formats.state_db import Conversation
from ...formats.toolsets import BRIDGE, toolset_of
from ...text.linear import MAX_WEIGHT, probability
from ..predict.classifier import LABELS, Classification, logit, shipped, softmax
from ..predict.prediction import Prediction, decide
from ..predict.tool_choice import ToolIndex
from .learned import DAMPING, STEP, Learned, keys_of, prior_logits

MIN_EARLIER, MIN_LATER = 60, 20
MAX_MESSAGES = 8_000
PASSES = 6
_LATER_SHARE = 0.25
_MAX_KEYS = 2_000
_MAX_OWN_TOOLS = 24
_MIN_USES = 3
_RATE, _BIAS_RATE, _DECAY = 1.2, 0.05, 0.002


@dataclass(frozen=True)
class Example:
    conversation: str
    reading: Classification
    used: frozenset[str]
    """Built-in toolsets, and the names of other tools."""


@dataclass(frozen=True)
class Score:
    credits: list[float]
    """Per message: the share of what it used that was predicted, or 1 for a right "no tool"."""
    found: int
    used: int
    false_alarms: int
    toolless: int

    def beats(self, other: "Score") -> bool:
        """By more than chance would give, 19 times in 20."""
        gains = [ours - theirs for ours, theirs in zip(self.credits, other.credits, strict=True)]
        return fmean(gains) > 1.65 * stdev(gains) / math.sqrt(len(gains))


def examples_of(conversation: Conversation) -> Iterator[Example]:
    for position, exchange in enumerate(conversation.exchanges):
        if exchange.typed.strip():
            reading = shipped().read(
                exchange.typed, conversation.exchanges[max(0, position - 3) : position]
            )
            used = frozenset(toolset_of(name) or name for name in exchange.tools)
            yield Example(conversation.session_id, reading, used - BRIDGE)


def split(examples: Sequence[Example]) -> tuple[Sequence[Example], Sequence[Example]]:
    """The earlier and the later messages, cut between two conversations."""
    starts = [
        at
        for at in range(1, len(examples))
        if examples[at].conversation != examples[at - 1].conversation
    ]
    wanted = len(examples) - max(MIN_LATER, _LATER_SHARE * len(examples))
    enough = [at for at in starts if at >= MIN_EARLIER and len(examples) - at >= MIN_LATER]
    cut = min(enough or starts, key=lambda at: abs(at - wanted), default=len(examples))
    return examples[:cut], examples[cut:]


def fit(examples: Sequence[Example], after_pass: Callable[[], None] = lambda: None) -> Learned:
    """Softmax regression by stochastic descent, starting from the shipped model's answers."""
    labels = _labels_of(examples)
    keys = [keys_of(example.reading) for example in examples]
    weights = {key: [0.0] * len(labels) for key in _common_keys(examples, keys)}
    bias = [0.0] * len(labels)
    cases = [
        (example, [weights[key] for key in own if key in weights], len(own) ** -DAMPING)
        for example, own in zip(examples, keys, strict=True)
    ]
    chance = random.Random(0)
    for done in range(PASSES):
        chance.shuffle(cases)
        slowing = 1 / (1 + done)
        for example, rows, scale in cases:
            errors = _errors(example, labels, bias, rows, scale)
            bias = [b + _BIAS_RATE * slowing * e for b, e in zip(bias, errors, strict=True)]
            moves = [_RATE * slowing * scale * error for error in errors]
            for row in rows:
                row[:] = [w - _DECAY * w + move for w, move in zip(row, moves, strict=True)]
        after_pass()
    rounded = {key: [_in_steps(each) for each in row] for key, row in weights.items()}
    kept = {key: row for key, row in rounded.items() if any(row)}
    return Learned(labels, [round(each, 3) for each in bias], kept)


def _labels_of(examples: Sequence[Example]) -> list[str]:
    uses = Counter(label for example in examples for label in sorted(example.used))
    common = [label for label, count in uses.most_common() if count >= _MIN_USES]
    own_tools = [label for label in common if label not in LABELS][:_MAX_OWN_TOOLS]
    return [LABELS[0], *(label for label in LABELS[1:] if label in common), *own_tools]


def _common_keys(examples: Sequence[Example], keys: Sequence[Sequence[str]]) -> list[str]:
    """What only one conversation says would not carry over, and might be a secret."""
    seen_in = defaultdict(set)
    for example, own in zip(examples, keys, strict=True):
        for key in own:
            seen_in[key].add(example.conversation)
    shared = [key for key, conversations in seen_in.items() if len(conversations) > 1]
    return sorted(shared, key=lambda key: -len(seen_in[key]))[:_MAX_KEYS]


def _errors(
    example: Example, labels: list[str], bias: list[float], rows: list[list[float]], scale: float
) -> list[float]:
    """For each label, the share that it should have had, less the share that it got."""
    logits = prior_logits(example.reading, labels)
    sums = map(sum, zip([0.0] * len(labels), *rows, strict=True))
    for label, constant, total in zip(labels, bias, sums, strict=True):
        logits[label] += constant + scale * total
    shares = dict(zip(logits, softmax(list(logits.values())), strict=True))
    right = [label for label in example.used if label in logits] or [LABELS[0]]
    return [(label in right) / len(right) - shares[label] for label in labels]


def _in_steps(weight: float) -> int:
    return max(-MAX_WEIGHT, min(MAX_WEIGHT, round(weight / STEP)))


def score(examples: Sequence[Example], learned: Learned | None, index: ToolIndex | None) -> Score:
    credits, found, false_alarms = [], 0, 0
    for example in examples:
        prediction = decide(example.reading, learned, index)
        if example.used:
            hits = len(example.used & _named(prediction))
            credits.append(hits / len(example.used))
            found += hits
        else:
            credits.append(float(not prediction.toolsets))
            false_alarms += bool(prediction.toolsets)
    used = sum(len(example.used) for example in examples)
    return Score(credits, found, used, false_alarms, sum(not each.used for each in examples))


def _named(prediction: Prediction) -> set[str]:
    return {*prediction.toolsets, *(name for name in prediction.tools[:3] if not toolset_of(name))}


def calibrated(learned: Learned, later: Sequence[Example], index: ToolIndex | None) -> Learned:
    """The model with its confidence shifted to match how often it was right. No answer changes."""
    outcomes = defaultdict(list)
    for example in later:
        answer = decide(example.reading, learned, index)
        right = answer.toolsets[0] in example.used if answer.toolsets else not example.used
        outcomes["tool" if answer.toolsets else "none"].append((logit(answer.confidence), right))
    return replace(learned, doubt={kind: _doubt(each) for kind, each in outcomes.items()})


def _doubt(outcomes: Sequence[tuple[float, bool]]) -> float:
    def surplus(doubt: float) -> float:
        # Subtracting the doubt itself keeps it small while there are few outcomes.
        return sum(probability(sure - doubt) - right for sure, right in outcomes) - doubt

    return min((tenths / 10 for tenths in range(-30, 31)), key=lambda each: abs(surplus(each)))
