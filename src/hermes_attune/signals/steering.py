"""From a message's states and push-back to its nudges."""

from collections.abc import Mapping, Sequence

from ..core.briefing import Contribution, Item, Priority
from ..core.labels import PUSHBACK, STATES
from ..core.signals import Signals
from ..formats.transcript import Exchange
from ..services.context import TurnContext
from ..settings.patterns import first_match
from ..settings.signals import SignalSettings
from ..text.note import for_this_message
from ..text.safe import quote_safe
from . import detector, mood
from .choice import choose
from .feedback import NUDGE_PREFIX, marked_wrong
from .nudges import FAILED_IN_A_ROW, NUDGES
from .pushback import failures_in_a_row, read_pushback

MAX_CUE_CHARS = 40
LONG_OPENING_CHARS, LONG_REPLY_CHARS = 200, 80
"""A longer message spells out what it wants, so the states that cost least get no nudge."""
_MERELY_NICE = ("learning", "exploration", "celebration")
STRONG_STATE = 0.85
"""A capable model reads a mood for itself, so a nudge for one is not worth a doubtful guess."""


def steer(context: TurnContext) -> Contribution:
    """Topics are read even when nudges are off."""
    settings, part = context.settings.signals, Contribution()
    habit, mistakes = mood.shout_habit(context), marked_wrong(context.store, context.speaker)
    # In a shared conversation the earlier turns may be somebody else's.
    earlier = () if context.speaker.shared else context.transcript
    reading = detector.read(context.words, shout_habit=habit, marked_wrong=mistakes)
    pushed = read_pushback(context.typed, context.words, earlier, mistakes, reading.passages)
    fired, topics = {**reading.states, **pushed.pushback}, dict(reading.topics)
    cues, evidence = {**reading.cues, **pushed.cues}, {**reading.evidence, **pushed.evidence}
    own_states = {name: own.patterns for name, own in settings.custom.items() if own.nudge}
    for found, own in ((fired, own_states), (topics, settings.topics)):
        for name, patterns in own.items():
            if (cue := first_match(patterns, context.words)) is not None:
                found[name], cues[name] = 1.0, [cue]
    shown: dict[str, float] = {}
    if settings.enabled and "all" not in settings.disabled:
        shown = {name: p for name, p in fired.items() if name not in settings.disabled}
        long = len(context.words) > (LONG_REPLY_CHARS if earlier else LONG_OPENING_CHARS)
        chosen, passed_over = choose(shown, _withheld(shown, settings, long))
        passed_over |= dict.fromkeys(fired.keys() - shown, "turned off in signals.disabled")
        part.dropped = {NUDGE_PREFIX + name: why for name, why in sorted(passed_over.items())}
        part.items = [_nudge(name, settings, earlier) for name in chosen]
        mood.remember(context, habit, reading.shouted)
    part.signals = Signals(
        states={name: p for name, p in shown.items() if name not in PUSHBACK},
        topics=topics,
        pushback={name: p for name, p in shown.items() if name in PUSHBACK},
        cues={
            name: [quote_safe(cue, MAX_CUE_CHARS) for cue in quotes]
            for name, quotes in cues.items()
            if name in shown or name in topics
        },
        evidence={name: facts for name, facts in evidence.items() if name in shown},
    )
    return part


def _withheld(fired: Mapping[str, float], settings: SignalSettings, long: bool) -> dict[str, str]:
    """The states that are reported but get no nudge, each with the reason."""
    reasons = {}
    for state, score in fired.items():
        own = settings.custom.get(state)
        if state == "exploration" and not (own and own.nudge):  # each wording lost the blind trial
            reasons[state] = "no nudge unless signals.custom words one"
        elif long and state in _MERELY_NICE:
            reasons[state] = "the message says for itself what it wants"
        elif state in STATES and score < STRONG_STATE:
            reasons[state] = "too faint to steer by"
    return reasons


def _nudge(name: str, settings: SignalSettings, earlier: Sequence[Exchange]) -> Item:
    own = settings.custom.get(name)
    text = own.nudge if own and own.nudge else NUDGES[name]
    if name == "persists" and (count := failures_in_a_row(earlier)) > 1:
        text += " " + FAILED_IN_A_ROW.format(count=count)
    return Item(NUDGE_PREFIX + name, for_this_message(text), Priority.NUDGE)
