"""Which toolsets and tools a message is likely to need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core.tool import Tool
from ...formats.transcript import Exchange
from ..learn import learned as learned_models
from ..learn.learned import Learned
from .classifier import LABELS, NO_TOOL_SHARE, Classification, shipped
from .tool_choice import MAX_TOOLS, ToolIndex, index_of, tools_of_toolsets

MAX_TOOLSETS = 3
_LEAST_SHARE = 0.002
_WEAK_MATCH = 0.2
_TOOLSET_LANES = range(1, len(LABELS))


@dataclass(frozen=True)
class Prediction:
    toolsets: tuple[str, ...]
    """Up to three, best first. Empty when no built-in toolset is likely."""
    confidence: float
    """That the first toolset is needed or, if there is none, that no tool is."""
    tools: tuple[str, ...]
    """Up to ten names, best first."""
    scores: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The probability of each of `toolsets`. The second and third are often long shots."""


def predict(
    words: str, history: Sequence[Exchange], *, home: Path | None = None, tools: Sequence[Tool] = ()
) -> Prediction:
    """Give all that the person typed as `words`, since addresses and commands are evidence too.

    What `train` has learned is read from `home`. With `tools`, only their names are returned.
    """
    if not words.strip():
        return Prediction((), 0.0, ())
    learned = learned_models.in_use(home) if home else None
    return decide(shipped().read(words, history), learned, index_of(tools) if tools else None)


def decide(reading: Classification, learned: Learned | None, index: ToolIndex | None) -> Prediction:
    shares, habitual = learned.adjust(reading) if learned else (reading.shares, {})
    scores = _likely_toolsets(shares, learned)
    confidence = next(iter(scores.values())) if scores else _confidence(shares[0], "none", learned)
    ranked = tools_of_toolsets(scores, reading.features, index)
    others = _other_tools(reading, habitual, index)
    if not scores:
        if max(others.values(), default=0.0) < _WEAK_MATCH:
            others = {}
        # The shipped model knows nothing of these tools, so a good match casts doubt on "no tool".
        confidence *= 1 - max(others.values(), default=0.0)
    ranked |= others
    names = sorted(ranked, key=ranked.__getitem__, reverse=True)[:MAX_TOOLS]
    return Prediction(tuple(scores), confidence, tuple(names), scores)


def _likely_toolsets(shares: list[float], learned: Learned | None) -> dict[str, float]:
    if shares[0] >= NO_TOOL_SHARE:
        return {}
    first, *rest = sorted(_TOOLSET_LANES, key=shares.__getitem__, reverse=True)[:MAX_TOOLSETS]
    confidence = _confidence(shares[first], "tool", learned)
    scores = {LABELS[first]: confidence}
    for lane in rest:
        if shares[lane] >= _LEAST_SHARE:
            scores[LABELS[lane]] = min(shares[lane], confidence)
    return scores


def _confidence(share: float, kind: str, learned: Learned | None) -> float:
    return shipped().confidence(share, kind, learned.doubt.get(kind, 0.0) if learned else 0.0)


def _other_tools(
    reading: Classification, habitual: Mapping[str, float], index: ToolIndex | None
) -> dict[str, float]:
    """Tools that are not built in: by their descriptions, and by this install's use of them."""
    found = dict(index.catalog.rank(reading)) if index and index.catalog else {}
    for name, share in habitual.items():
        if share >= _LEAST_SHARE and (index is None or name in index.others):
            found[name] = 1 - (1 - found.get(name, 0.0)) * (1 - share)
    return found
