"""From the exchange that matches a question to the one that settled the matter."""

from collections.abc import Sequence
from typing import NamedTuple

from ..formats.transcript import Exchange
from ..text.keywords import fold
from .reading import OutcomeOf, says, subject, verdict

MAX_FOLLOWED = 12


class Answer(NamedTuple):
    asked: Exchange
    given: Exchange
    outcome: str = "unknown"
    """Also `agreed`, for a proposal, and `unclear`."""
    then: Exchange | None = None
    """In which the person gave that outcome."""
    failures: int = 0
    """Of the answers before it."""


def follow(exchanges: Sequence[Exchange], at: int, outcome_of: OutcomeOf, kind: str) -> Answer:
    """Past each answer that the person rejected, to the last word on the matter."""
    if (
        kind in ("fix", "unasked") and at
    ):  # "the 502s are gone" matches too, but the fix came before it
        at -= verdict(outcome_of, exchanges[at - 1], exchanges[at].typed) == "confirmed"
    answer, last_sure = Answer(exchanges[at], exchanges[at]), None
    for each in exchanges[at + 1 : at + MAX_FOLLOWED]:
        asked, given, _, then, failures = answer
        text, outcome = each.typed, verdict(outcome_of, then or given, each.typed)
        questioned, mends = given.reply.endswith(("?", "？")), kind in ("fix", "unasked")
        if not mends and says("revises", text) and not (then and _is_new(text, answer)):
            answer = Answer(each, each)
        elif outcome == "failed" and (not then or (mends and not _is_new(text, answer))):
            if not each.reply:
                return answer._replace(outcome=outcome, then=each)
            answer = Answer(asked, each, failures=failures + 1)
        elif then:
            break
        elif mends and (outcome == "confirmed" or says("glad", each.reply)):
            answer, last_sure = answer._replace(outcome="confirmed", then=each), None
        elif not mends:
            if not (outcome == "confirmed" or questioned or says("agrees", text)):
                break
            answer = answer._replace(outcome="agreed", then=each)
        elif says("moves on", text) and not questioned:
            break
        elif questioned or not _is_new(text, answer):
            answer = answer._replace(given=each)
        elif last_sure or kind == "unasked":
            break
        else:  # a remark that may be a rejection: only a confirmation after it would tell
            answer, last_sure = answer._replace(given=each), answer._replace(outcome="unclear")
    return last_sure or answer


def standing(answer: Answer, kind: str) -> int:
    """How well it answers a question of this kind. Below 0, it would mislead."""
    said = f"{answer.given.typed}\n{answer.given.reply}"
    if kind in ("fix", "unasked"):
        return {"confirmed": 2, "unknown": 1, "unclear": -1}.get(answer.outcome, 0)
    if kind != "decision":
        return 0
    if says("apology", answer.given.reply) or says("complaint", answer.given.typed):
        return 0 if says("settles", said) else -1
    agreed = answer.then is not None and says("settles", answer.then.typed)
    return int(agreed or says("settles", said) or says("proposes", said))


def _is_new(text: str, answer: Answer) -> bool:
    """It turns to another subject."""
    if says("goes on", text) or not (words := subject(text)):
        return False
    so_far = fold(
        "\n".join(each.typed[:600] + each.reply[:600] for each in {answer.asked, answer.given})
    )
    return not any(word in so_far for word in words if len(word) > 3 or not word.isascii())
