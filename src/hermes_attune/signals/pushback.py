"""Whether a message pushes back on what the agent last did.

A model of its own scores the words. They decide `ignored` and `stop`, and `persists` too when
nothing was attempted. After an attempt, a plain report of trouble may be `persists` as well, so a
second, small model weighs the words' scores with the facts of that attempt.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from ..core.labels import PUSHBACK
from ..core.signals import Signals
from ..formats.transcript import Exchange
from ..text.linear import LinearModel, count_ngrams, each_ngram, probability
from ..text.own_words import own_words
from . import attempts
from .cues import cues_of
from .detector import LOGITS_PER_MISTAKE, MAX_LOGIT
from .features import marks_of, passages_of

WEIGHTS = Path(__file__).with_name("pushback.gz")
LANES = (*PUSHBACK, "trouble", "confirmed", "failed", "clear")
"""`trouble` is any report that something is wrong, a first one included. `failed` is learned on
answers to an attempt alone, so a bare symptom weighs more in it than in `persists`. `clear` is not
learned: it is above 0 where a listed phrase of failure stands, however long the passage."""
AFTER_ATTEMPT = "persists after an attempt"
"""Names the second model's threshold, and with a fact's name its weight, in the model's `extra`."""
NO_SIGN = -2.5
"""With `failed` below this and no other sign, the attempt is not read."""
REPORT_CHARS = 300
"""Of the message before, enough to tell whether it reported a fault."""
OPENING_PASSAGES, LATER_PENALTY = 4, 1.0
"""People push back first or last. What lies between is mostly detail and pasted output."""
NOTHING_ASKED_YET = 1.0
"""With no earlier request in sight, `ignored` takes this many logits more."""
MAX_IN_A_ROW = 30
_EVIDENCE = {"pasted": "a pasted error", "attempted": "an attempt in the last turn"}

Outcome = Literal["failed", "confirmed", "unknown"]


class Scored(NamedTuple):
    logit: float
    passage: list[str]


@cache
def shipped() -> LinearModel:
    return LinearModel.load(WEIGHTS)


def read_pushback(
    typed: str,
    words: str,
    earlier: Sequence[Exchange],
    marked_wrong: Mapping[str, int] = {},
    passages: list[list[str]] | None = None,
) -> Signals:
    """`words` is the prose of what was `typed`, and `earlier` the conversation before it.

    `passages` saves cutting the words up again.
    """
    model = shipped()
    scores = score_words(model, passages or passages_of(words))
    facts = facts_of(model, scores, typed, words, earlier)
    fired, cues = {}, {}
    for kind, margin in margins(model, scores, facts).items():
        margin -= NOTHING_ASKED_YET * (kind == "ignored" and not earlier)
        if (margin := min(margin, MAX_LOGIT)) >= LOGITS_PER_MISTAKE * marked_wrong.get(kind, 0):
            fired[kind] = probability(margin)
            lane = "failed" if kind == "persists" and scores[kind].logit < 0 else kind
            if scores[lane].logit > NO_SIGN:
                cues[kind] = cues_of(model, lane, words, scores[lane].passage)
    evidence = [text for fact, text in _EVIDENCE.items() if "persists" in fired and facts.get(fact)]
    return Signals(pushback=fired, cues=cues, evidence={"persists": evidence} if evidence else {})


def outcome_of(attempt: Exchange, answer: str) -> Outcome:
    """What the person's next message, as they typed it, says of an attempt."""
    model, words = shipped(), own_words(answer)
    scores = score_words(model, passages_of(words))
    facts = facts_of(model, scores, answer, words, [attempt])
    if margins(model, scores, facts)["persists"] >= 0:
        return "failed"
    return "confirmed" if scores["confirmed"].logit >= model.extra["confirmed"] else "unknown"


def failures_in_a_row(earlier: Sequence[Exchange]) -> int:
    """Counting the one that the message in hand reports."""
    answered = [each for each in earlier[-MAX_IN_A_ROW:] if each.answered]
    count = 1
    while count < len(answered):
        if outcome_of(answered[-count - 1], answered[-count].typed) != "failed":
            break
        count += 1
    return count


def score_words(model: LinearModel, passages: list[list[str]]) -> dict[str, Scored]:
    """Each lane's best passage."""
    read, rows = passages[:OPENING_PASSAGES] + passages[OPENING_PASSAGES:][-1:], []
    for passage in read:
        marks = marks_of(passage, [])
        sums = model.unpack(model.total(chain(each_ngram(passage), marks)))
        scale = (count_ngrams(passage) + len(marks)) ** -model.damping
        rows.append([total * scale for total in sums])
    best = {}
    for lane, bias, step, *totals in zip(LANES, model.bias, model.step, *rows, strict=True):
        logit, passage = bias + step * totals[0], read[0]
        if len(read) > 1:
            most = max(totals[1:])
            if (later := bias + step * most - LATER_PENALTY * (lane != "clear")) > logit:
                logit, passage = later, read[totals.index(most, 1)]
        best[lane] = Scored(logit, passage)
    return best


def margins(
    model: LinearModel, scores: Mapping[str, Scored], facts: Mapping[str, float]
) -> dict[str, float]:
    """By how many logits each kind clears its threshold."""
    over = {kind: scores[kind].logit - model.extra[kind] for kind in PUSHBACK}
    if facts:
        logit = sum(model.extra[f"{AFTER_ATTEMPT}: {name}"] * facts[name] for name in facts)
        over["persists"] = max(over["persists"], logit - model.extra[AFTER_ATTEMPT])
        if facts["clear after a fix"]:  # enough, however the rest of the message scores
            over["persists"] = max(over["persists"], 0)
    return over


def facts_of(
    model: LinearModel,
    scores: Mapping[str, Scored],
    typed: str,
    words: str,
    earlier: Sequence[Exchange],
) -> dict[str, float]:
    """The second model's inputs. Empty if nothing was attempted, or there is no sign of trouble."""
    if not earlier:
        return {}
    clear, shown = scores["clear"].logit > 0, attempts.pastes_mostly(typed, words)
    named, pasted = attempts.errors_in(typed, words)
    if not (clear or named or shown or (words and scores["failed"].logit > NO_SIGN)):
        return {}
    attempt = attempts.last_attempt(earlier) or earlier[-1]
    if not (clear or pasted) and attempts.asks_again(words, attempt):
        return {}
    fixed = attempts.claimed_fix(attempt)
    attempted = fixed or attempts.claimed(attempt) or attempts.acted(attempt)
    if not attempted and attempts.was_talk(attempt):
        # Whatever answers the report of a fault is an attempt all the same.
        before = score_words(model, passages_of(attempt.typed[:REPORT_CHARS]))
        if before["trouble"].logit < NO_SIGN:
            return {}
    return {
        "bias": 1,
        "failed": _within(scores["failed"].logit, 4) * bool(words),
        "trouble": _within(scores["trouble"].logit, 2.5),
        "confirmed": _within(scores["confirmed"].logit, 2),
        "clear": clear,
        "error": named,
        "pasted": pasted,
        "output after a fix": shown and fixed,
        "clear after a fix": clear and fixed and scores["confirmed"].logit < 0,
        "attempted": attempted,
        "was asked": attempt.reply.endswith(("?", "？")),
    }


def _within(logit: float, bound: float) -> float:
    return min(max(logit, -bound), bound)
