"""The ledger's totals: tokens and money saved or lost, and how often the router missed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from ...store import Store
from . import records
from .pricing import Tariff, Tariffs
from .records import Called
from .savings import Priced, effects


@dataclass(frozen=True)
class Day:
    day: str
    """YYYY-MM-DD."""
    requests: int
    net_tokens: int
    net_usd: float | None = None


@dataclass(frozen=True)
class Misses:
    toolset: str
    turns: int
    """Turns that had a prediction and used the toolset."""
    missed: int
    """Those of them whose prediction did not name it."""
    held: int
    """Requests in which one of its calls was held."""


@dataclass(frozen=True)
class Usage:
    """The provider's own counts."""

    requests: int
    requests_without_counts: int
    input_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    output_tokens: int
    cost_usd: float | None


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
    share: float
    """Of what would have been billed without routing."""
    net_usd: float | None


@dataclass(frozen=True)
class Summary:
    usage: Usage
    saving: Saving
    days: tuple[Day, ...]
    misses: tuple[Misses, ...]
    folded_sessions: frozenset[str]
    folding_net_tokens: int
    """The net of the folded conversations alone, without what hints cost in others."""
    unpriced_models: frozenset[str]


def summary(
    store: Store,
    since: float,
    tariffs: Tariffs = lambda session_id, model: Tariff(),
    folds: Callable[[str], bool] = lambda tool: True,
    zone: tzinfo | None = None,
) -> Summary:
    """Misses are of the tools that `folds`. Days are in `zone`, or in the machine's own."""
    requests = records.requests(store, since)
    priced = list(effects(requests, tariffs))
    folded = frozenset(row.session_id for row, sent in requests if sent.saved_chars)
    by_day = defaultdict(list)
    for each in priced:
        by_day[str(datetime.fromtimestamp(each[0].at, zone).date())].append(each)
    calls = records.calls(store, since)
    return Summary(
        usage=Usage(
            requests=len(requests),
            requests_without_counts=len(requests) - len(priced),
            input_tokens=sum(sent.fresh_tokens for _, sent in requests),
            cache_read_tokens=sum(sent.read_tokens for _, sent in requests),
            cache_write_tokens=sum(sent.write_tokens for _, sent in requests),
            output_tokens=sum(sent.output_tokens for _, sent in requests),
            cost_usd=in_usd((effect.billed, tariff) for _, _, effect, tariff in priced),
        ),
        saving=_saving(priced),
        days=tuple(Day(day, len(each), *_net(each)) for day, each in sorted(by_day.items())),
        misses=misses_of((row.turn_id, c) for row, c in calls if c.held or folds(c.tool)),
        folded_sessions=folded,
        folding_net_tokens=_net([each for each in priced if each[0].session_id in folded])[0],
        unpriced_models=frozenset(sent.model for _, sent, _, t in priced if t.usd is None),
    )


def in_usd(amounts: Iterable[tuple[float, Tariff]]) -> float | None:
    """The sum of those that have a price. None if none has."""
    known = [tokens * tariff.usd for tokens, tariff in amounts if tariff.usd is not None]
    return round(sum(known), 6) if known else None


def _net(priced: Sequence[Priced]) -> tuple[int, float | None]:
    nets = [(effect.net, tariff) for _, _, effect, tariff in priced]
    return round(sum(net for net, _ in nets)), in_usd(nets)


def _saving(priced: Iterable[Priced]) -> Saving:
    changed = [p for p in priced if p[1].saved_chars or p[1].added_chars or p[2].cache]
    by_conversation: defaultdict[str, float] = defaultdict(float)
    for row, _, effect, _ in changed:
        by_conversation[row.session_id] += effect.net

    def total(part: str) -> int:
        return round(float(sum(getattr(effect, part) for _, _, effect, _ in changed)))

    (net, net_usd), billed = _net(changed), total("billed")
    return Saving(
        conversations=len(by_conversation),
        dearer_conversations=sum(each < 0 for each in by_conversation.values()),
        billed_tokens=billed,
        folding_tokens=total("folding"),
        note_tokens=total("notes"),
        held_call_tokens=total("holds"),
        lost_cache_tokens=total("cache"),
        net_tokens=net,
        unweighted_net_tokens=total("raw"),
        share=net / (billed + net) if billed + net > 0 else 0.0,
        net_usd=net_usd,
    )


def misses_of(calls: Iterable[tuple[str, Called]]) -> tuple[Misses, ...]:
    """Each call comes with its turn's id."""
    predicted: dict[tuple[str, str], bool] = {}
    holds = set()
    for turn, call in calls:
        if call.held:
            holds.add((call.toolset, turn, call.step))
        elif call.judged:
            predicted[call.toolset, turn] = predicted.get((call.toolset, turn)) or call.predicted
    turns = Counter(toolset for toolset, _ in predicted)
    missed = Counter(toolset for (toolset, _), hit in predicted.items() if not hit)
    held = Counter(toolset for toolset, _, _ in holds)
    names = sorted(turns.keys() | held.keys(), key=lambda name: (-turns[name], name))
    return tuple(Misses(name, turns[name], missed[name], held[name]) for name in names)
