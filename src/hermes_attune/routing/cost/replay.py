"""What `narrow` would have done to the conversations in Hermes' history. All of it an estimate."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ...formats.state_db import Conversation
from ...settings.routing import RoutingSettings
from ..fold import plan as plans
from ..fold.toolbox import Toolbox, group_of, was_predicted
from ..predict.prediction import Prediction, predict
from .frequent_tools import Past, cheaper_whole
from .ledger import Misses
from .pricing import CACHE_LIFE_S, CHARS_PER_TOKEN, Request, Tariff, price, sizes_of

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


@dataclass(frozen=True)
class Replay:
    conversations: int
    outcomes: tuple[Outcome, ...]
    misses: tuple[Misses, ...]
    often_used: tuple[str, ...]
    """Tools that would have been cheaper left whole."""


@dataclass(frozen=True)
class _Case:
    toolbox: Toolbox
    opening: Prediction | None
    requests: list[Request]
    tariff: Tariff


def replay(
    conversations: Iterable[Conversation],
    toolbox_of: Callable[[str], Toolbox | None],
    settings: RoutingSettings,
    home: Path,
    cached_price: float,
) -> Replay:
    """`toolbox_of` gives a platform's tool list. Conversations without one are left out."""
    cases: list[_Case] = []
    turns: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    for conversation in conversations:
        if (toolbox := toolbox_of(conversation.platform)) is None:
            continue
        predictions = _predictions(conversation, toolbox, home)
        for exchange, prediction in zip(conversation.exchanges, predictions, strict=True):
            if prediction:
                used = set(map(group_of, exchange.tools))
                named = prediction.toolsets, prediction.tools
                turns.update(used)
                missed.update(
                    used - {group_of(n) for n in exchange.tools if was_predicted(n, *named)}
                )
        requests = _requests(conversation, predictions, toolbox, settings)
        cases.append(_Case(toolbox, predictions[0], requests, _tariff(conversation, cached_price)))
    return Replay(
        conversations=len(cases),
        outcomes=tuple(_outcome(cases, replace(settings, fallback=each)) for each in FALLBACKS),
        misses=tuple(Misses(name, count, missed[name], 0) for name, count in turns.most_common()),
        often_used=_often_used(cases, settings),
    )


def _predictions(
    conversation: Conversation, toolbox: Toolbox, home: Path
) -> list[Prediction | None]:
    return [
        predict(each.typed, conversation.exchanges[:position], home=home, tools=toolbox.tools)
        if each.typed
        else None
        for position, each in enumerate(conversation.exchanges)
    ]


def _requests(
    conversation: Conversation,
    predictions: list[Prediction | None],
    toolbox: Toolbox,
    settings: RoutingSettings,
) -> list[Request]:
    requests = []
    last_at = float("-inf")
    for exchange, prediction in zip(conversation.exchanges, predictions, strict=True):
        expected = plans.expected_tools(prediction, toolbox, settings) if prediction else []
        for step in exchange.steps:
            chars = len(conversation.session.get("system_prompt") or "") + step.context_chars
            calls = [toolbox.listed_name(name) for name in step.tools]
            requests.append(Request(chars, step.at - last_at > CACHE_LIFE_S, calls, expected))
            last_at, expected = step.at, []
    return requests


def _tariff(conversation: Conversation, cached_price: float) -> Tariff:
    reads, writes = (conversation.session.get(f"cache_{way}_tokens") for way in ("read", "write"))
    return Tariff.seen_in(reads or 0, writes or 0, cached_price)


def _outcome(cases: list[_Case], settings: RoutingSettings) -> Outcome:
    full = net = 0.0
    dearer = holds = 0
    for case in cases:
        folds = plans.choose(case.opening, case.toolbox, settings).folds(case.toolbox)
        whole = price(case.requests, case.toolbox.chars, {}, case.tariff)
        folded = price(case.requests, case.toolbox.chars, sizes_of(folds), case.tariff)
        full, net = full + whole.cost, net + whole.cost - folded.cost
        dearer, holds = dearer + (folded.cost > whole.cost), holds + folded.holds
    share = net / full if full else 0.0
    return Outcome(settings.fallback, round(net / CHARS_PER_TOKEN), share, dearer, holds)


def _often_used(cases: list[_Case], settings: RoutingSettings) -> tuple[str, ...]:
    def as_past(case: _Case) -> Past:
        foldable = sizes_of(case.toolbox.folds_except(settings.pinned))
        return Past(case.requests, case.tariff, case.toolbox.chars, foldable)

    return tuple(cheaper_whole(list(map(as_past, cases))))
