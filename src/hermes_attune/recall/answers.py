"""From the exchange that matches a question to the one that settled the matter."""

from collections.abc import Sequence
from typing import NamedTuple

from ..formats.transcript import Exchange
from .reading import OutcomeOf, says, subject, verdict

MAX_FOLLOWED = 12


class Answer(NamedTuple):
    asked: Exchange
    given: Exchange
    outcome: str = "unknown"
    """Also `agreed`, for a proposal."""
    then: Exchange | None = None
    """In which the person gave that outcome."""
    failures: int = 0
    """Of the answers before it."""


def follow(exchanges: Sequence[Exchange], at: int, outcome_of: OutcomeOf, kind: str) -> Answer:
    """Past each answer that the person rejected, to the last word on the matter."""
    if kind == "fix" and at:  # "the 502s are gone" matches too, but the fix came before it
        at -= verdict(outcome_of, exchanges[at - 1], exchanges[at].typed) == "confirmed"
    answer = Answer(exchanges[at], exchanges[at])
    for each in exchanges[at + 1 : at + MAX_FOLLOWED]:
        asked, given, before, then, failures = answer
        text, outcome = each.typed, verdict(outcome_of, then or given, each.typed)
        if kind != "fix" and says("revises", text) and (not then or _shares(text, asked, given)):
            answer = Answer(each, each)
        elif outcome == "failed" and (not then or (kind == "fix" and not _is_new(text, answer))):
            if not each.reply:
                return answer._replace(outcome=outcome, then=each)
            answer = Answer(asked, each, failures=failures + 1)
        elif before != "unknown":
            break
        elif outcome == "confirmed" or (kind != "fix" and says("agrees", text)):
            answer = answer._replace(outcome="confirmed" if kind == "fix" else "agreed", then=each)
        elif kind == "fix" and says("thanks", text):
            break
        elif given.reply.endswith(("?", "？")) and kind == "decision":
            answer = answer._replace(outcome="agreed", then=each)
        elif kind == "fix" and (not _is_new(text, answer) or given.reply.endswith(("?", "？"))):
            answer = answer._replace(given=each)
        else:
            break
    return answer


def standing(answer: Answer, kind: str) -> int:
    """How well it answers a question of this kind. Below 0, it would mislead."""
    said = f"{answer.given.typed}\n{answer.given.reply}"
    if kind == "fix":
        return {"confirmed": 2, "unknown": 1}.get(answer.outcome, 0)
    if kind != "decision":
        return 0
    if says("apology", answer.given.reply) or says("complaint", answer.given.typed):
        return 0 if says("settles", said) else -1
    agreed = answer.then is not None and says("settles", answer.then.typed)
    return int(agreed or says("settles", said) or says("proposes", said))


def _shares(text: str, *exchanges: Exchange) -> bool:
    words = set(subject(text))
    return any(words.intersection(subject(f"{one.typed}\n{one.reply}")) for one in exchanges)


def _is_new(text: str, answer: Answer) -> bool:
    related = says("goes on", text) or _shares(text, answer.asked, answer.given)
    return bool(subject(text)) and not related
