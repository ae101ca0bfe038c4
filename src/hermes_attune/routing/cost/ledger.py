"""The ledger's totals: tokens saved or lost, and how often the router missed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from ...store import Store
from . import records
from .pricing import CACHED_PRICE
from .records import Called, Row, Sent
from .savings import Effect, effects


@dataclass(frozen=True)
class Day:
    day: str
    """YYYY-MM-DD."""
    requests: int
    net_tokens: int


@dataclass(frozen=True)
class Misses:
    toolset: str
    turns: int
    """Turns that had a prediction and used the toolset."""
    missed: int
    """Those of them whose prediction did not name it."""
    held: int
    """Requests in which one of its calls was held."""

    @property
    def rate(self) -> float:
        return self.missed / self.turns if self.turns else 0.0


@dataclass(frozen=True)
class Usage:
    """The provider's own counts."""

    requests: int
    requests_without_counts: int
    input_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Saving:
    """Estimates, over the requests that routing changed, in tokens at the price of plain input."""

    conversations: int
    dearer_conversations: int
    billed_tokens: int
    folding_tokens: int
    note_tokens: int
    held_call_tokens: int
    lost_cache_tokens: int
    net_tokens: int
    """The gain from folding less the three losses. Negative if routing cost more than it saved."""
    unweighted_net_tokens: int

    @property
    def share(self) -> float:
        """Of what would have been billed without routing."""
        without = self.billed_tokens + self.net_tokens
        return self.net_tokens / without if without > 0 else 0.0


@dataclass(frozen=True)
class Summary:
    usage: Usage
    saving: Saving
    days: tuple[Day, ...]
    misses: tuple[Misses, ...]
    folded_sessions: frozenset[str]
    folding_net_tokens: int
    """The net of the folded conversations alone, without what hints cost in others."""


def summary(
    store: Store, since: float, *, cached_price: float = CACHED_PRICE, zone: tzinfo | None = None
) -> Summary:
    """Days are in `zone`, or in the machine's own."""
    requests = records.requests(store, since)
    priced = list(effects(requests, cached_price))
    folded = frozenset(row.session_id for row, sent in requests if sent.saved_chars)
    return Summary(
        usage=_usage([sent for _, sent in requests]),
        saving=_saving(priced),
        days=_days(priced, zone),
        misses=_misses(records.calls(store, since)),
        folded_sessions=folded,
        folding_net_tokens=round(sum(e.net for row, _, e in priced if row.session_id in folded)),
    )


def _usage(requests: Sequence[Sent]) -> Usage:
    return Usage(
        requests=len(requests),
        requests_without_counts=sum(not each.prompt_tokens for each in requests),
        input_tokens=sum(each.fresh_tokens for each in requests),
        cache_read_tokens=sum(each.read_tokens for each in requests),
        cache_write_tokens=sum(each.write_tokens for each in requests),
        output_tokens=sum(each.output_tokens for each in requests),
    )


def _saving(priced: Iterable[tuple[Row, Sent, Effect]]) -> Saving:
    changed: list[Effect] = []
    by_conversation: defaultdict[str, float] = defaultdict(float)
    for row, sent, effect in priced:
        if sent.saved_chars or sent.added_chars or effect.cache:
            changed.append(effect)
            by_conversation[row.session_id] += effect.net
    return Saving(
        conversations=len(by_conversation),
        dearer_conversations=sum(net < 0 for net in by_conversation.values()),
        billed_tokens=round(sum(each.billed for each in changed)),
        folding_tokens=round(sum(each.folding for each in changed)),
        note_tokens=round(sum(each.notes for each in changed)),
        held_call_tokens=round(sum(each.holds for each in changed)),
        lost_cache_tokens=round(sum(each.cache for each in changed)),
        net_tokens=round(sum(by_conversation.values())),
        unweighted_net_tokens=round(sum(each.raw for each in changed)),
    )


def _days(priced: Iterable[tuple[Row, Sent, Effect]], zone: tzinfo | None) -> tuple[Day, ...]:
    nets = defaultdict(list)
    for row, _, effect in priced:
        nets[datetime.fromtimestamp(row.at, zone).date()].append(effect.net)
    return tuple(Day(str(day), len(nets[day]), round(sum(nets[day]))) for day in sorted(nets))


def _misses(calls: Iterable[tuple[Row, Called]]) -> tuple[Misses, ...]:
    predicted: dict[tuple[str, str], bool] = {}
    holds = set()
    for row, call in calls:
        if call.held:
            holds.add((call.toolset, row.turn_id, call.step))
        elif call.judged:
            key = call.toolset, row.turn_id
            predicted[key] = predicted.get(key, False) or call.predicted
    turns = Counter(toolset for toolset, _ in predicted)
    missed = Counter(toolset for (toolset, _), hit in predicted.items() if not hit)
    held = Counter(toolset for toolset, _, _ in holds)
    names = sorted(turns.keys() | held.keys(), key=lambda name: (-turns[name], name))
    return tuple(Misses(name, turns[name], missed[name], held[name]) for name in names)
