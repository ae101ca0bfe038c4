"""What rules forbid, how two of them relate, and which of them a call would break."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from .effects import Effects
from .matching import Deed, allows, falls_under, keys_for, keys_of
from .wording import ANY, Constraint, read, read_offer

__all__ = ["Constraint", "broken", "constraints_of", "contradict", "permits", "same"]


def constraints_of(quote: str) -> tuple[Constraint, ...]:
    """Empty if the rule can only be repeated."""
    return read(quote).forbidden


def same(quote: str, other: str) -> bool:
    """Both rules are checked, and forbid the same things."""
    return bool(found := {*constraints_of(quote)}) and found == {*constraints_of(other)}


def contradict(quote: str, other: str) -> bool:
    """One rule asks for what the other forbids."""
    return permits(quote, other) or permits(other, quote)


def permits(words: str, quote: str) -> bool:
    """A person's words ask for, or allow, something that the rule forbids."""
    return any(_is_asked_for(each, None, words, "") for each in constraints_of(quote))


def broken(effects: Effects, quotes: tuple[str, ...], words: str, reply: str) -> Iterator[str]:
    """The rules that forbid something the call does. `words` answer the agent's last `reply`."""
    index = _index(quotes)
    deeds: list[Deed] = [*effects.runs, *effects.changes]
    for deed in deeds:
        for key in keys_for(deed):
            for constraint, quote in index.get(key, ()):
                if falls_under(deed, constraint) and not _is_asked_for(
                    constraint, deed, words, reply
                ):
                    yield quote


def _is_asked_for(constraint: Constraint, deed: Deed | None, words: str, reply: str) -> bool:
    forbidden, wishes, agrees = read(words)
    if constraint[:3] in [each[:3] for each in forbidden]:
        # It is forbidden in the same breath, so only a file that is asked for by name is spared.
        named = (
            each for each in wishes if each.kind in ("change", "create") and "." in each.target
        )
        named = (each for each in named if each.target != constraint.target)
        whole = constraint.target == ANY
        wishes = tuple(each for each in named if not whole or each.target.endswith((".md", ".txt")))
    elif agrees:
        wishes += (*read_offer(reply), Constraint("change", ANY))
    return any(allows(wish, constraint, deed) for wish in wishes)


@lru_cache(maxsize=32)
def _index(quotes: tuple[str, ...]) -> dict[str, list[tuple[Constraint, str]]]:
    index = defaultdict(list)
    for quote in reversed(quotes):
        for constraint in constraints_of(quote):
            for key in keys_of(constraint):
                index[key].append((constraint, quote))
    return index
