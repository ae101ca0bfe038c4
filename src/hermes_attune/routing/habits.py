"""Tools that this install uses so often that folding them costs more than it saves."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..store import Store
from . import records
from .pricing import CHARS_PER_TOKEN, Request, Tariff, price, sizes_of
from .toolbox import Toolbox

RECENT_REQUESTS = 1_500
"""Bounds the work, which is done once at the start of a conversation."""
MIN_CONVERSATIONS = 5
"""A tool that was used in fewer is no habit."""

Priced = tuple[Sequence[Request], Tariff]


def often_used(store: Store, toolbox: Toolbox) -> list[str]:
    return cheaper_whole(_recent_conversations(store), toolbox)


def cheaper_whole(conversations: Sequence[Priced], toolbox: Toolbox) -> list[str]:
    """Price the conversations with each used tool left whole, and keep it so if that is cheaper."""
    uses = Counter(
        name
        for requests, _ in conversations
        for name in {call for request in requests for call in request.calls}
    )
    sizes = sizes_of(toolbox.folds)

    def total(without: str) -> float:
        folded = {name: each for name, each in sizes.items() if name != without}
        return sum(
            price(each, toolbox.chars, folded, tariff).cost for each, tariff in conversations
        )

    candidates = [name for name in sizes if uses[name] >= MIN_CONVERSATIONS]
    all_folded = total("") if candidates else 0.0
    return [name for name in candidates if total(name) < all_folded]


def _recent_conversations(store: Store) -> list[Priced]:
    """The ledger's conversations as they would have gone without routing."""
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


def _without_routing(steps: Sequence[tuple[records.Sent, list[str]]]) -> Priced:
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
    return requests, Tariff.seen_in(reads, sum(sent.write_tokens for sent, _ in steps))
