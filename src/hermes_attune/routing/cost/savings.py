"""What each request was billed, beside what it would have been billed without routing.

The bill is the provider's own count. The other side was never sent, so it is an estimate: our
sizes in characters, at the rate of characters to tokens that this model's counts have shown.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from .pricing import CHARS_PER_TOKEN, Tariff, Tariffs
from .records import Row, Sent

# Outside this range the request held an image, or the provider's count is not of tokens.
_CHARS_PER_TOKEN_RANGE = (2, 6)


@dataclass(frozen=True)
class Effect:
    """In tokens at the price of plain input, unless said otherwise."""

    billed: float
    folding: float = 0.0
    """The gain from the shorter list. The next three are losses."""
    notes: float = 0.0
    holds: float = 0.0
    cache: float = 0.0
    raw: float = 0.0
    """Net tokens saved, whatever their price."""

    @property
    def net(self) -> float:
        return self.folding - self.notes - self.holds - self.cache


Priced = tuple[Row, Sent, Effect, Tariff]


def effects(requests: Sequence[tuple[Row, Sent]], tariffs: Tariffs) -> Iterator[Priced]:
    """For each request that has token counts."""
    counted = [(row, sent) for row, sent in requests if sent.prompt_tokens]
    rates = _tokens_per_char([sent for _, sent in counted])
    caching = {sent.model for _, sent in counted if sent.read_tokens or sent.write_tokens}
    before: dict[tuple[str, bool], tuple[Row, Sent]] = {}
    same_list: dict[tuple[str, str], tuple[Row, Sent]] = {}
    seen = functools.cache(Tariff.seen)
    for row, sent in counted:
        listed = tariffs(row.session_id, sent.model)
        tariff = seen(listed, sent.model in caching, bool(sent.write_tokens))
        rate = rates.get(sent.model, 1 / CHARS_PER_TOKEN)
        earlier = before.get((row.session_id, sent.fork)) or before.get((row.session_id, False))
        neighbour = same_list.get((sent.model, sent.full_list))
        lost = _lost_from_cache(row, sent, earlier, neighbour, rate, tariff.life_s)
        effect = _effect(sent, earlier[1] if earlier else Sent(), lost, rate, tariff)
        yield row, sent, effect, tariff
        before[row.session_id, sent.fork] = same_list[sent.model, sent.full_list] = row, sent


def _effect(sent: Sent, earlier: Sent, lost: float, rate: float, tariff: Tariff) -> Effect:
    billed = sent.fresh_tokens + sent.write_tokens * tariff.fresh + sent.read_tokens * tariff.cached
    billed += sent.output_tokens * tariff.output
    if sent.repeat:
        # What a sibling call that did run has added would have been paid for in any case.
        added = (sent.added_chars - earlier.added_chars) * rate
        others = sent.prompt_tokens - earlier.prompt_tokens - added if earlier.prompt_tokens else 0
        uncached = sent.prompt_tokens - sent.read_tokens
        wasted = billed - min(uncached, max(0, others)) * (tariff.fresh - tariff.cached)
        return Effect(billed, holds=wasted, raw=-sent.prompt_tokens - sent.output_tokens)

    # The tool list opens the prompt, so it is the first thing that a cache holds.
    list_tokens = max(1, (sent.list_chars - sent.saved_chars) * rate)
    list_cached = min(1, (sent.read_tokens + lost) / list_tokens)
    list_price = list_cached * tariff.cached + (1 - list_cached) * tariff.fresh
    warm = sent.read_tokens + lost >= 0.9 * earlier.prompt_tokens

    def cost_of(chars: int, earlier_chars: int) -> float:
        old = min(chars, earlier_chars) if warm else 0
        return (old * tariff.cached + (chars - old) * tariff.fresh) * rate

    return Effect(
        billed,
        folding=sent.saved_chars * rate * list_price,
        notes=cost_of(sent.note_chars, earlier.note_chars),
        holds=cost_of(sent.held_chars, earlier.held_chars),
        cache=lost * (tariff.fresh - tariff.cached),
        raw=(sent.saved_chars - sent.added_chars) * rate,
    )


def _lost_from_cache(
    row: Row,
    sent: Sent,
    earlier: tuple[Row, Sent] | None,
    neighbour: tuple[Row, Sent] | None,
    rate: float,
    life_s: float,
) -> float:
    """Tokens that missed the cache only because another request had folded the list otherwise."""

    def displaced(other: tuple[Row, Sent]) -> bool:
        alike = (other[1].model, other[1].full_list) == (sent.model, sent.full_list)
        recent = 0 <= row.at - other[0].at <= life_s
        return alike and recent and other[1].sent_list != sent.sent_list

    if earlier and displaced(earlier):
        reusable = earlier[1].prompt_tokens + (earlier[1].saved_chars - sent.saved_chars) * rate
    elif neighbour and displaced(neighbour):
        reusable = (sent.list_chars - sent.saved_chars) * rate
    else:
        return 0.0
    return max(0.0, min(reusable, sent.prompt_tokens) - sent.read_tokens)


def _tokens_per_char(requests: Sequence[Sent]) -> dict[str, float]:
    samples = defaultdict(list)
    least, most = _CHARS_PER_TOKEN_RANGE
    for sent in requests:
        if least <= sent.total_chars / sent.prompt_tokens <= most:
            samples[sent.model].append(sent.prompt_tokens / sent.total_chars)
    return {model: median(rates) for model, rates in samples.items()}
