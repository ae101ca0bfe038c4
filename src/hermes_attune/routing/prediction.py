"""Which toolsets and tools a message is likely to need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..text.history import Message
from .classifier import LABELS, shipped
from .context import context_of
from .features import features_of
from .tool import Tool
from .toolsets import TOOLSETS


@dataclass(frozen=True)
class Prediction:
    toolsets: tuple[str, ...]
    """Up to three, best first. Empty when no tool is likely."""
    confidence: float
    """That the first toolset is needed or, if there is none, that no tool is."""
    tools: tuple[str, ...]
    """Up to ten names, best first."""
    scores: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The probability of each of `toolsets`. The second and third are often long shots."""


def predict(
    words: str, history: Sequence[Message], *, home: Path | None = None, tools: Sequence[Tool] = ()
) -> Prediction:
    """Give what the person typed, since addresses and commands are evidence too."""
    shares, _ = shipped().shares(features_of(words), context_of(history))
    if shares[0] > 0.5:
        return Prediction((), shares[0], ())
    best = sorted(zip(shares[1:], LABELS[1:], strict=True), reverse=True)[:3]
    scores = {label: share for share, label in best if share > 0.02}
    names = tuple(name for toolset in scores for name in TOOLSETS[toolset])[:10]
    return Prediction(tuple(scores), best[0][0], names, scores)
