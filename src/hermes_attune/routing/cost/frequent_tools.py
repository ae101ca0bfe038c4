"""Tools that this install uses so often that folding them costs more than it saves."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...store import Store
from ..fold.toolbox import Toolbox
from . import records
from .pricing import CHARS_PER_TOKEN, Request, Sizes, Tariff, price, sizes_of

RECENT_REQUESTS = 1_500
"""Bounds the work, which is done once at the start of a conversation."""
MIN_CONVERSATIONS = 5
"""A tool that was used in fewer is no habit."""


@dataclass(frozen=True)
class Past:
    """A conversation as it would have gone without routing, and what it could have folded."""

    requests: Sequence[Request]
    tariff: Tariff
    list_chars: float
    foldable: Mapping[str, Sizes]

    def cost(self, whole: str = "") -> float:
        folded = {name: each for name, each in self.foldable.items() if name != whole}
        return price(self.requests, self.list_chars, folded, self.tariff).cost


def often_used(store: Store, toolbox: Toolbox) -> list[str]:
    sizes = sizes_of(toolbox.folds)
    recent = _recent_conversations(store)
    return cheaper_whole([Past(*each, toolbox.chars, sizes) for each in recent])


def cheaper_whole(conversations: Sequence[Past]) -> list[str]:
    """Price the conversations with each used tool left whole, and keep it so if that is cheaper."""
    uses = Counter(
        name
        for each in conversations
        for name in {call for request in each.requests for call in request.calls}
        if name in each.foldable
    )
    candidates = sorted(name for name, count in uses.items() if count >= MIN_CONVERSATIONS)
    all_folded = sum(each.cost() for each in conversations) if candidates else 0.0
    return [
        name for name in candidates if sum(each.cost(name) for each in conversations) < all_folded
    ]


def _recent_conversations(store: Store) -> list[tuple[list[Request], Tariff]]:
    sent_rows = records.requests(store, limit=RECENT_REQUESTS)
    if not sent_rows:
        return []
    called = defaultdict(list)
    for row, call in records.calls(store, sent_rows[0][0].at):
        if not call.held:
            called[row.turn_id, call.step].append(call.tool)
    sessions = defaultdict(list)
    for row, sent in sent_rows:
        if sent.prompt_tokens and not (sent.automated or sent.fork):
            sessions[row.session_id].append((sent, called[row.turn_id, sent.step]))
    return list(map(_without_routing, sessions.values()))


def _without_routing(
    steps: Sequence[tuple[records.Sent, list[str]]],
) -> tuple[list[Request], Tariff]:
    requests: list[Request] = []
    for sent, calls in steps:
        if sent.repeat and requests:
            first = requests.pop()
            requests.append(Request(first.chars, first.cold, [*first.calls, *calls]))
            continue
        chars = sent.prompt_tokens * CHARS_PER_TOKEN
        chars -= sent.list_chars - sent.saved_chars + sent.added_chars
        # Only a real compression may look like one, not the error in these estimates.
        if requests and chars > 0.7 * requests[-1].chars:
            chars = max(chars, int(requests[-1].chars))
        requests.append(Request(max(0, chars), not sent.read_tokens, calls))
    reads = sum(sent.read_tokens for sent, _ in steps)
    return requests, Tariff().seen(reads, sum(sent.write_tokens for sent, _ in steps))
