"""What `narrow` would have done to the conversations in Hermes' history. All of it an estimate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...formats.state_db import Conversation
from ...settings.routing import RoutingSettings
from ..fold import plan as plans
from ..fold.toolbox import Toolbox, group_of, was_predicted
from ..predict.prediction import predict
from .frequent_tools import Past, cheaper_whole
from .ledger import Misses, in_usd, misses_of
from .pricing import CHARS_PER_TOKEN, Bill, Request, Tariffs, price, sizes_of
from .records import Called

MAX_CONVERSATIONS = 500
FALLBACKS = ("full_surface", "fold")


@dataclass(frozen=True)
class Outcome:
    """Of one `fallback`, in tokens at the price of plain input."""

    fallback: str
    net_tokens: int
    share: float
    """Of the input cost with the full list."""
    dearer_conversations: int
    held_requests: int
    net_usd: float | None


@dataclass(frozen=True)
class Replay:
    conversations: int
    outcomes: tuple[Outcome, ...]
    misses: tuple[Misses, ...]
    often_used: tuple[str, ...]
    """Tools that would have been cheaper left whole."""
    unpriced_models: tuple[str, ...]


def replay(
    conversations: Iterable[tuple[Conversation, Toolbox]],
    settings: RoutingSettings,
    home: Path,
    tariffs: Tariffs,
) -> Replay:
    pasts: list[Past] = []
    calls, unpriced = [], set()
    bills: dict[str, list[Bill]] = {fallback: [] for fallback in FALLBACKS}
    for conversation, toolbox in conversations:
        session, exchanges = conversation.session, conversation.exchanges
        model, foldable = session.get("model") or "", toolbox.folds_except(settings.pinned)
        counts = (session.get(f"cache_{way}_tokens") or 0 for way in ("read", "write"))
        tariff = tariffs(conversation.session_id, model).seen(*counts)
        if tariff.usd is None:
            unpriced.add(model)
        predictions = [
            predict(each.typed, exchanges[:position], home=home, tools=toolbox.tools)
            if each.typed
            else None
            for position, each in enumerate(exchanges)
        ]
        requests: list[Request] = []
        last_at = float("-inf")
        for exchange, prediction in zip(exchanges, predictions, strict=True):
            turn = f"{len(pasts)}:{len(requests)}"
            expected = plans.expected_tools(prediction, toolbox, settings) if prediction else []
            for step in exchange.steps:
                chars = len(session.get("system_prompt") or "") + step.context_chars
                names = [toolbox.listed_name(name) for name in step.tools]
                requests.append(Request(chars, step.at - last_at > tariff.life_s, names, expected))
                last_at, expected = step.at, []
            if prediction:
                for name in foldable.keys() & map(toolbox.listed_name, exchange.tools):
                    hit = was_predicted(name, prediction.toolsets, prediction.tools)
                    calls.append((turn, Called(name, group_of(name), judged=True, predicted=hit)))
        pasts.append(Past(requests, tariff, toolbox.chars, sizes_of(foldable)))
        for fallback, found in bills.items():
            plan = plans.choose(predictions[0], toolbox, replace(settings, fallback=fallback))
            found.append(price(requests, toolbox.chars, sizes_of(plan.folds(toolbox)), tariff))
    outcomes = tuple(_outcome(fallback, pasts, found) for fallback, found in bills.items())
    often_used = tuple(cheaper_whole(pasts))
    return Replay(len(pasts), outcomes, misses_of(calls), often_used, tuple(sorted(unpriced)))


def _outcome(fallback: str, pasts: Sequence[Past], bills: Sequence[Bill]) -> Outcome:
    full = [price(each.requests, each.list_chars, {}, each.tariff).cost for each in pasts]
    nets = [(whole - bill.cost) / CHARS_PER_TOKEN for whole, bill in zip(full, bills, strict=True)]
    return Outcome(
        fallback,
        net_tokens=round(sum(nets)),
        share=sum(nets) * CHARS_PER_TOKEN / (sum(full) or 1),
        dearer_conversations=sum(net < 0 for net in nets),
        held_requests=sum(bill.holds for bill in bills),
        net_usd=in_usd(zip(nets, (each.tariff for each in pasts), strict=True)),
    )
