"""What a conversation would cost with some tools folded. A simulation, in characters."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..fold.folding import Fold
from ..fold.holding import with_companions

CHARS_PER_TOKEN = 4

_HELD_CALL_CHARS = 200
_HELD_FRAME_CHARS = 280
_NOTE_FRAME_CHARS = 150


@dataclass(frozen=True)
class Tariff:
    """Multiples of a plain input token's price. The defaults stand in for an unknown model."""

    cached: float = 0.1
    fresh: float = 1.25
    output: float = 5.0
    life_s: float = 300
    usd: float | None = None
    """For a plain input token."""
    cache_priced: bool = False

    def seen(self, reads: float, writes: float) -> "Tariff":
        """As it applies where the provider reported so many cache reads and writes."""
        if not (reads or writes):
            return replace(self, cached=1.0, fresh=1.0)
        usd = self.usd if self.cache_priced else None
        return replace(self, fresh=self.fresh if writes else 1.0, usd=usd)


Tariffs = Callable[[str, str], Tariff]
"""By session id and model."""


@dataclass(frozen=True)
class Request:
    chars: float
    """System prompt and messages, without anything of routing's."""
    cold: bool = False
    """The cache has expired."""
    calls: Sequence[str] = ()
    """The tools that the answer calls."""
    predicted: Sequence[str] = ()
    """Tools whose manuals go into this request's note."""


@dataclass(frozen=True)
class Sizes:
    saved: float
    manual: float


@dataclass(frozen=True)
class Bill:
    cost: float
    holds: int


def sizes_of(folds: Mapping[str, Fold]) -> dict[str, Sizes]:
    return {name: Sizes(each.saved_chars, len(each.manual.text)) for name, each in folds.items()}


def price(
    requests: Iterable[Request], list_chars: float, folded: Mapping[str, Sizes], tariff: Tariff
) -> Bill:
    listed = list_chars - sum(each.saved for each in folded.values())
    unread: dict[str, float] = {}
    cost = cached = added = 0.0
    holds, previous = 0, float("inf")
    for request in requests:
        if request.chars < previous:  # the start, or a compression, which removes the manuals
            unread = {name: each.manual for name, each in folded.items()}
            cached = added = 0.0
        previous = request.chars
        if noted := sum(unread.pop(name, 0) for name in request.predicted):
            added += noted + _NOTE_FRAME_CHARS
        length = listed + request.chars + added
        hit = 0 if request.cold else cached
        cost += hit * tariff.cached + (length - hit) * tariff.fresh
        cached = length
        if held := [name for name in request.calls if name in unread]:
            grown = _hand_over(held, unread)
            cost += length * tariff.cached + grown * tariff.fresh
            cost += len(held) * _HELD_CALL_CHARS * tariff.output
            added, cached, holds = added + grown, cached + grown, holds + 1
    return Bill(cost, holds)


def _hand_over(held: Sequence[str], unread: dict[str, float]) -> float:
    """Take the manuals out of `unread`. Returns by how much the conversation grows."""
    grown = float(len(held) * (_HELD_CALL_CHARS + _HELD_FRAME_CHARS))
    for tool in held:
        if tool in unread:
            grown += sum(unread.pop(name) for name in with_companions(tool, unread))
    return grown
