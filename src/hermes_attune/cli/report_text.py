"""The wording of `report`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..routing.cost.ledger import Misses, Summary
from ..routing.cost.recommendation import Recommendation
from ..routing.cost.replay import Replay
from ..settings.routing import RoutingSettings
from ..text.safe import quote_safe


@dataclass(frozen=True)
class Report:
    days: int
    cached_price: float
    settings: RoutingSettings
    ledger: Summary
    replay: Replay | None
    no_replay: str
    """Why there is none."""
    advice: Recommendation


def as_text(report: Report) -> Iterator[str]:
    settings = report.settings
    yield f"Routing mode: {settings.mode}, fallback: {settings.fallback}."
    yield ""
    yield from _usage_lines(report)
    yield from _miss_lines("Router misses", report.ledger.misses, with_holds=True)
    yield from _saving_lines(report.ledger)
    yield from _replay_lines(report)
    if report.ledger.saving.conversations or report.replay:
        yield ""
        yield (
            "Savings are in tokens at the price of plain input. "
            f"A cached token counts as {report.cached_price:g} (--cached-price)."
        )
    yield from _advice_lines(report)


def _usage_lines(report: Report) -> Iterator[str]:
    usage, period = report.ledger.usage, count(report.days, "day")
    if not usage.requests:
        yield f"No request was recorded in the last {period}."
        return
    requests = count(usage.requests, "request")
    yield f"Tokens in the last {period}, as the provider counted them ({requests}):"
    yield _figure("plain input", usage.input_tokens)
    yield _figure("read from the cache", usage.cache_read_tokens)
    yield _figure("written to the cache", usage.cache_write_tokens)
    yield _figure("output", usage.output_tokens)
    if uncounted := usage.requests_without_counts:
        yield f"  Left out, as the provider gave no counts: {count(uncounted, 'request')}."


def _miss_lines(title: str, misses: Sequence[Misses], *, with_holds: bool) -> Iterator[str]:
    if not misses:
        return
    yield ""
    yield f"{title} (turns that used a toolset which was not predicted):"
    for each in misses:
        rate = f"{each.rate:4.0%}" if each.turns else "   -"
        held = f", held {count(each.held, 'time')}" if with_holds and each.held else ""
        sample = f"{each.missed} of {count(each.turns, 'turn')}"
        yield f"  {quote_safe(each.toolset, 40):24} {rate}  {sample}{held}"


def _saving_lines(summary: Summary) -> Iterator[str]:
    saving = summary.saving
    if not saving.conversations:
        return
    yield ""
    yield f"Effect of routing on {count(saving.conversations, 'conversation')} (estimated):"
    yield _figure("shorter tool list", saving.folding_tokens, "+")
    yield _figure("manuals and hints", -saving.note_tokens, "+")
    yield _figure("held calls", -saving.held_call_tokens, "+")
    yield _figure("cache misses", -saving.lost_cache_tokens, "+")
    verdict = "net saved" if saving.net_tokens >= 0 else "net lost"
    yield f"{_figure(verdict, saving.net_tokens, '+')}  ({saving.share:+.1%} of their cost)"
    yield _figure("net, ignoring prices", saving.unweighted_net_tokens, "+")
    yield f"  Dearer than without routing: {count(saving.dearer_conversations, 'conversation')}."
    if summary.folding_net_tokens < 0:
        yield "  Folding is losing on this install."


def _replay_lines(report: Report) -> Iterator[str]:
    yield ""
    if report.replay is None:
        yield f"No replay: {report.no_replay}."
        return
    past = count(report.replay.conversations, "earlier conversation")
    yield f"What narrow would have saved on {past} (estimated):"
    for each in report.replay.outcomes:
        yield (
            f"{_figure(f'fallback: {each.fallback}', each.net_tokens, '+')}  "
            f"({each.share:+.1%} of input cost; {each.dearer_conversations} dearer, "
            f"{count(each.held_requests, 'extra request')})"
        )
    if often := report.replay.often_used:
        yield f"  Cheaper left whole, so worth adding to routing.pinned: {', '.join(often)}."
    yield from _miss_lines("Misses in that replay", report.replay.misses, with_holds=False)


def _advice_lines(report: Report) -> Iterator[str]:
    advice, settings = report.advice, report.settings
    yield ""
    yield f"Recommended: mode {advice.mode}, fallback {advice.fallback}; {advice.reason}."
    if advice.mode != settings.mode:
        yield f"  hermes attune set routing.mode {advice.mode}"
    if advice.mode == "narrow" and advice.fallback != settings.fallback:
        yield f"  hermes attune set routing.fallback {advice.fallback}"


def _figure(label: str, tokens: int, sign: str = "") -> str:
    return f"  {label:24} {tokens:>{sign}13,}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
