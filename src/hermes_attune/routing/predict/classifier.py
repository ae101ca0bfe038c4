"""From a message and its context to a probability for each toolset."""

import math
import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice
from operator import mul
from pathlib import Path
from typing import NamedTuple

from ...formats.toolsets import TOOLSETS, toolset_of
from ...formats.transcript import Exchange
from ...text.linear import Feature, LinearModel, probability
from .features import clauses_of, features_of

_EXCHANGES_READ = 8
_REQUESTS_READ = 3
_CLOSING_CHARS = 280
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
WEIGHTS = Path(__file__).parent / "weights"
LABELS = ("none", *TOOLSETS)
"""The order of every list of shares. The first stands for "no tool"."""

NO_TOOL_SHARE = 0.4
"""From this share on, "no tool" is the answer."""
SIGNS = ("always", "wording", "names_a_tool", "is_talk")

_LANE_OF = {label: lane for lane, label in enumerate(LABELS)}
_SUREST = 0.99  # the held-out rows are too few to support more
_SURELY_ALONE = 0.06
_CLAUSE_SHARE = 0.6
_CALLED_WEIGHT = 0.7
_REQUEST_WEIGHT = 0.8
_REPORT_WEIGHT = 0.5
_TALK_WEIGHT = 0.25


class Context:
    """The end of a history, read only as far as it is asked for."""

    def __init__(self, history: Sequence[Exchange]) -> None:
        self._recent = history[-_EXCHANGES_READ:]

    @cached_property
    def closing(self) -> str:
        """The end of the assistant's last message, where its offer or question is."""
        return self._recent[-1].reply[-_CLOSING_CHARS:] if self._recent else ""

    @property
    def asked(self) -> bool:
        return _has_question(self.closing)

    @cached_property
    def last_sentence(self) -> str:
        """The last question if there is one, since pleasantries often follow it."""
        sentences = [each for each in _SENTENCE_END.split(self.closing) if each]
        questions = [each for each in sentences if _has_question(each)]
        return (questions or sentences or [""])[-1]

    @cached_property
    def requests(self) -> list[str]:
        """The user's last messages, newest first."""
        typed = filter(None, (each.typed for each in reversed(self._recent)))
        return list(islice(typed, _REQUESTS_READ))

    @property
    def called(self) -> Sequence[str]:
        """The tools that ran since the last of those."""
        return self._recent[-1].tools if self._recent else ()


def _has_question(text: str) -> bool:
    return "?" in text or "？" in text


class Classification(NamedTuple):
    text: str
    features: list[Feature]
    context: Context
    shares: list[float]
    """One for each of `LABELS`, adding up to 1."""
    leaning: float
    """The probability that the message takes up what came before it."""


class Classifier:
    """`topic` tells which toolset a text is about; `follow_up`, whether it leans on the context."""

    def __init__(self, topic: LinearModel, follow_up: LinearModel) -> None:
        self.topic, self.follow_up = topic, follow_up
        self._sign_weights = [follow_up.extra[name] for name in SIGNS]

    def read(self, text: str, history: Sequence[Exchange]) -> Classification:
        features = features_of(text)
        shares = self._topic_by_clause(text, features)
        context = Context(history)
        leaning = self._leaning(features, shares) if history else 0.0
        if leaning < _SURELY_ALONE or not (context.closing or context.requests):
            return Classification(text, features, context, shares, 0.0)
        inherited = self._inherited(context)
        mixed = [a + leaning * (b - a) for a, b in zip(shares, inherited, strict=True)]
        return Classification(text, features, context, mixed, leaning)

    def confidence(self, share: float, kind: str, doubt: float = 0.0) -> float:
        """How often an answer of this kind, `tool` or `none`, is right at this share."""
        slope, offset = self.topic.extra[f"{kind}_slope"], self.topic.extra[f"{kind}_offset"]
        return min(probability(slope * logit(share) + offset - doubt), _SUREST)

    def _topic_of(self, features: Sequence[Feature]) -> list[float]:
        return softmax(self.topic.logits(features))

    def _topic_by_clause(self, text: str, features: Sequence[Feature]) -> list[float]:
        """One clause may ask for a tool while the others only chat, so that one counts extra."""
        whole = self.topic.logits(features)
        clauses = [self.topic.logits(features_of(clause)) for clause in clauses_of(text)]
        if not clauses:
            return softmax(whole)
        keenest = max(clauses, key=lambda logits: max(logits[1:]) - logits[0])
        return softmax([a + _CLAUSE_SHARE * (b - a) for a, b in zip(whole, keenest, strict=True)])

    def _leaning(self, features: Sequence[Feature], own: list[float]) -> float:
        wording = self.follow_up.logits(features)[0]
        return probability(sum(map(mul, self._sign_weights, leaning_signs(wording, own))))

    def _inherited(self, context: Context) -> list[float]:
        """Pool the offer, the request behind it, and the tools just used."""
        pooled = [0.0] * len(LABELS)
        said = [text for text in dict.fromkeys((context.last_sentence, context.closing)) if text]
        # After tools have run, words that ask nothing are a report rather than an offer.
        say = _REPORT_WEIGHT if context.called and not context.asked else 1.0
        for text in said:
            _pool(pooled, self._topic_of(features_of(text)), say / len(said))
        weight = _REQUEST_WEIGHT
        for age, request in enumerate(context.requests, 1):
            features = features_of(request)
            own = self._topic_of(features)
            # The oldest request has nothing before it to lean on.
            leaning = self._leaning(features, own) if age < len(context.requests) else 0.0
            _pool(pooled, own, weight * (1 - leaning))
            weight *= leaning  # an earlier "yes" or "Leeds" passes its say further back
            if weight < _SURELY_ALONE:
                break
        used = {toolset for name in context.called if (toolset := toolset_of(name))} - {"clarify"}
        for toolset in used:
            pooled[_LANE_OF[toolset]] += _CALLED_WEIGHT / len(used)
        total = sum(pooled)
        return [share / total for share in pooled] if total else [1.0, *pooled[1:]]


def _pool(pooled: list[float], shares: list[float], weight: float) -> None:
    # "Where?" names no tool, which says little against the request that it answers.
    shares[0] *= _TALK_WEIGHT
    # A text that is sure of its subject has more say than one that is not.
    weight *= max(shares)
    pooled[:] = [total + weight * share for total, share in zip(pooled, shares, strict=True)]


def leaning_signs(wording: float, own: Sequence[float]) -> tuple[float, ...]:
    """The evidence that a message continues the last one, in the order of `SIGNS`."""
    return 1.0, wording, max(own[1:]), own[0]


def softmax(logits: Sequence[float]) -> list[float]:
    highest = max(logits)
    odds = [math.exp(each - highest) for each in logits]
    total = sum(odds)
    return [each / total for each in odds]


def logit(share: float) -> float:
    share = min(max(share, 1e-4), 1 - 1e-4)
    return math.log(share / (1 - share))


@cache
def shipped() -> Classifier:
    return Classifier(
        LinearModel.load(WEIGHTS / "toolsets.gz"), LinearModel.load(WEIGHTS / "follow_up.gz")
    )
